import { readSlurmJson } from '../slurm/listings.ts';
import { isSlurm, readSlurm } from '../slurm/read-slurm.ts';
import { readDelimited } from './delimited.ts';
import { readJson } from './json.ts';
import { isNodeList, readNodeList } from './kubernetes.ts';
import type { KnowsHeader, Table } from './table.ts';

/**
 * Matches the start of JSON. A bracket alone is not enough, since a title such as `[Draft] Hosts` starts with
 * one too.
 */
const JSON_START = /^\s*(?:\{|\[\s*(?:[{["\]/]|\d+\s*,|$))/;
/**
 * Matches the colour codes and Markdown fences that come along when a table is copied from a terminal or a
 * chat.
 */
const COLOUR_OR_FENCE = /(?!\s)\p{Cc}\[[\d;]{0,32}m|^```\w*$/gmu;
const COMMENT_LINE = /^[ \t]*(?:#|\/\/).*/gm;

/** Reads decoded text as a table. The content decides the format, since a file's name is often wrong. */
export function readTable(text: string, knows: KnowsHeader): Table {
  const plain = text.replace(COLOUR_OR_FENCE, '');
  if (isSlurm(plain)) return readSlurm(plain);
  const uncommented = plain.replace(COMMENT_LINE, '');
  if (isNodeList(uncommented)) return readNodeList(uncommented);
  if (!JSON_START.test(uncommented)) return readDelimited(plain, knows);
  return readSlurmJson(uncommented) ?? readJson(uncommented, knows);
}
