import { ParseError } from '../../model/refusal.ts';
import { quote } from '../../model/values/quoting.ts';

/** Slurm's `Key=value` pairs, by their keys in lower case. */
export type SlurmFields = ReadonlyMap<string, string>;

/** What a file says of one node or partition. */
export interface SlurmRecord {
  readonly name: string;
  readonly place: string;
  readonly fields: SlurmFields;
}

const PAIR = /(?<!\S)([\w/]+)=(?:"([^"]*)"|(\S*))/g;
const NONE = /^(?:\(null\)|n\/a)?$/i;

export function pairsIn(text: string): [key: string, value: string][] {
  return Array.from(text.matchAll(PAIR), ([, key = '', quoted, plain = '']) => [
    key.toLowerCase(),
    quoted ?? plain,
  ]);
}

/**
 * Reads the fields that `scontrol show` prints for one object. If a key repeats, the first counts, because
 * free text such as a reason comes last.
 */
export function shownFields(text: string): SlurmFields {
  return new Map(pairsIn(text).reverse());
}

export function textAt(fields: SlurmFields, key: string): string | undefined {
  const value = fields.get(key.toLowerCase()) ?? '';
  return NONE.test(value) ? undefined : value;
}

export function listAt(fields: SlurmFields, key: string): string[] {
  return textAt(fields, key)?.split(',').filter(Boolean) ?? [];
}

export function countAt(fields: SlurmFields, key: string): number | undefined {
  const value = fields.get(key.toLowerCase());
  if (value === undefined || /^\d{1,15}$/.test(value)) return value === undefined ? value : Number(value);
  throw new ParseError(`${key} is ${quote(value)}; write a whole number, with no unit`);
}

const NODE_START = /^\s*NodeName=/i;

/** Reads what `scontrol show nodes` prints, with or without `-o`. Indents mean nothing. */
export function readNodeListing(text: string): SlurmRecord[] {
  const blocks: { place: string; lines: string[] }[] = [];
  for (const [index, line] of text.split('\n').entries()) {
    if (NODE_START.test(line)) blocks.push({ place: `line ${index + 1}`, lines: [] });
    blocks.at(-1)?.lines.push(line);
  }
  return blocks.map(({ place, lines }) => {
    const fields = shownFields(lines.join('\n'));
    return { name: fields.get('nodename') ?? '', place, fields };
  });
}
