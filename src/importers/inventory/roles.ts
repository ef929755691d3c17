import { ParseError } from '../../model/refusal.ts';
import { isByteClass } from '../../model/values/amounts.ts';
import { quote } from '../../model/values/quoting.ts';
import { LABEL_KEY } from '../../model/values/selectors.ts';
import { className } from '../../model/wire/names.ts';

/** What a column is read as. A `unit` applies to the cells that name none. */
export type Role =
  | { readonly as: 'name' | 'kind' | 'status' | 'numa' | 'attachedTo' | 'owner' | 'driver' | 'ignore' }
  | {
      readonly as: 'cleaningTime' | 'reclaimMargin' | 'openWithin' | 'confirmWithin' | 'downGrace';
      readonly unit?: string | undefined;
    }
  | { readonly as: 'class'; readonly key: string; readonly unit?: string | undefined }
  /** With `isModel`, the column gives the label `model` as well as its own. */
  | { readonly as: 'label'; readonly key: string; readonly isModel?: true }
  | { readonly as: 'items' | 'downItems'; readonly key: string };

export const IGNORE: Role = { as: 'ignore' };

const TARGETS =
  'name, kind, status, owner, cleaningTime, reclaimMargin, label, label:KEY, ignore, or a class';

/** Turns text into a label key: in lower case, and in a form that a selector can name. */
export function labelKeyOf(text: string): string {
  const lower = text.toLowerCase();
  return LABEL_KEY.test(lower) ? lower : (lower.match(/[\p{L}\p{N}]+/gu) ?? []).join('_');
}

export function labelRole(header: string): Role {
  return { as: 'label', key: labelKeyOf(header) };
}

function checkedUnit(
  text: string | undefined,
  unit: string | undefined,
  examples: string,
): string | undefined {
  if (text === undefined || unit !== undefined) return unit;
  throw new ParseError(`${quote(text)} is not a unit for this column; use one such as ${examples}`);
}

function parseClass(key: string, unit: string | undefined): Role {
  if (!className.safeParse(key).success)
    throw new ParseError(`cannot read it as ${quote(key)}; choose ${TARGETS}`);
  const examples = isByteClass(key) ? 'MiB, GiB, GB or TB' : 'milli';
  return { as: 'class', key, unit: checkedUnit(unit, amountUnit(key, unit ?? '?'), examples) };
}

/** Reads what a person maps a column to: `name`, `memory:GiB`, `label:rack`, `ignore`. */
export function parseRole(target: string, header: string): Role {
  const [word = '', detail] = target.split(/:(.*)/s).map((part) => part.trim());
  const as = word.toLowerCase();
  if (as === 'label') return labelRole(detail ?? header);
  if (as === 'name' || as === 'kind' || as === 'status' || as === 'owner' || as === 'ignore') {
    if (detail !== undefined) throw new ParseError(`${as} takes no unit; leave out ${quote(`:${detail}`)}`);
    return { as };
  }
  const field = /^cleaning-?time$/.test(as)
    ? 'cleaningTime'
    : /^reclaim-?margin$/.test(as) && 'reclaimMargin';
  if (!field) return parseClass(as, detail);
  return { as: field, unit: checkedUnit(detail, durationUnit(detail ?? ''), 's, min or h') };
}

/** Names the field that a role fills. No two columns may fill the same field. */
export function targetOf(role: Role): string {
  if (role.as === 'class') return role.key;
  return 'key' in role ? `${role.as} ${role.key}` : role.as;
}

const BYTES = /^(?:([kmgtp])(i)?[bo]?|(kilo|mega|giga|tera|peta)bytes?|(ki|me|gi|te|pe)bibytes?|b|bytes?)$/;
const THOUSANDTHS = /^(?:m|milli(?:cores?|cpus?|s)?)$/;
const COUNTED = /^(?:x|v?cpus?|v?cores?|threads?|gpus?|cards?|units?|pcs)$/;
const DURATIONS = [
  ['s', /^(?:s|secs?|seconds?)$/],
  ['m', /^(?:m|mins?|minutes?)$/],
  ['h', /^(?:h|hrs?|hours?)$/],
  ['d', /^(?:d|days?)$/],
] as const;

/**
 * Translates a typed unit into the model's spelling, such as `GiB`, `MB` or `m`. It is empty for a plain
 * count, and undefined if unknown.
 */
export function amountUnit(className: string, text: string): string | undefined {
  const lower = text.toLowerCase();
  if (!isByteClass(className)) return THOUSANDTHS.test(lower) ? 'm' : COUNTED.test(lower) ? '' : undefined;
  const match = BYTES.exec(lower);
  if (!match) return undefined;
  const [, letter, i, decimalWord, binaryWord] = match;
  const prefix = (letter ?? decimalWord ?? binaryWord ?? '').charAt(0).toUpperCase();
  return `${prefix}${i || binaryWord ? 'i' : ''}B`;
}

export function durationUnit(text: string): string | undefined {
  return DURATIONS.find(([, pattern]) => pattern.test(text.toLowerCase()))?.[0];
}
