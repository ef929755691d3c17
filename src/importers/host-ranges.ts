import { BOUNDS } from '../model/bounds.ts';
import { ParseError } from '../model/refusal.ts';
import { sumBy } from '../model/values/lists.ts';
import { quote } from '../model/values/quoting.ts';

const LONGEST_LIST = 10_000;
const SPAN = /^(\d{1,15})(?: ?[-–] ?(\d{1,15}))?$/;
/** Matches up to the next comma outside brackets. */
const PATTERN = /((?:\[[^[\]]*\]|[^,])*),/g;

/** Consecutive numbers, padded with zeros to a width. */
interface Span {
  readonly first: number;
  readonly count: number;
  readonly width: number;
}

/** Literal text, or what one pair of brackets holds. */
type Part = string | readonly Span[];

function readSpan(text: string): Span {
  const [, first, last = first] = SPAN.exec(text.trim()) ?? [];
  if (first === undefined) {
    throw new ParseError(`${quote(`[${text}]`)} is not a range; write it like gpu[01-16] or gpu[1-4,7]`);
  }
  const count = Number(last) - Number(first) + 1;
  if (count < 1) throw new ParseError(`[${first}-${last}] runs backwards; write [${last}-${first}]`);
  return { first: Number(first), count, width: first.length };
}

function readParts(pattern: string): Part[] {
  return pattern.split(/\[([^[\]]*)\]/).map((piece, index) => {
    if (index % 2 === 1) return piece.split(',').map(readSpan);
    if (/[[\]]/.test(piece)) {
      throw new ParseError(`${quote(pattern)} has an unmatched bracket; write a range like gpu[01-16]`);
    }
    return piece;
  });
}

function countNames(parts: readonly Part[]): number {
  return parts.reduce(
    (product, part) => (typeof part === 'string' ? product : product * sumBy(part, ({ count }) => count)),
    1,
  );
}

function shortestOf(part: Part): number {
  return typeof part === 'string' ? part.length : Math.min(...part.map(({ width }) => width));
}

function spell(part: Part): string[] {
  if (typeof part === 'string') return [part];
  return part.flatMap(({ first, count, width }) =>
    Array.from({ length: count }, (_, offset) => String(first + offset).padStart(width, '0')),
  );
}

/**
 * Returns every name that the parts make. It works by halves, so that a name of many parts is not copied once
 * for each part.
 */
function combine(parts: readonly Part[]): string[] {
  if (parts.length === 1) return spell(parts[0] as Part);
  const middle = parts.length >> 1;
  const tails = combine(parts.slice(middle));
  return combine(parts.slice(0, middle)).flatMap((head) => tails.map((tail) => head + tail));
}

/**
 * Returns the names in a host list as Slurm and pdsh write it, such as `gpu[01-16]`, `r[1-2]n[1-4,7]` or
 * `login,n[1-3]`. The names are counted before any is made, and more than `limit` are refused.
 */
export function expandHostRanges(list: string, limit: number): string[] {
  if (list.length > LONGEST_LIST) {
    throw new ParseError(`a list of names has at most ${LONGEST_LIST} characters; split it`);
  }
  const patterns = Array.from(`${list},`.matchAll(PATTERN), ([, pattern = '']) => readParts(pattern.trim()));
  const count = sumBy(patterns, countNames);
  if (count > limit) {
    const many = Number.isSafeInteger(count) ? count : 'far too many';
    throw new ParseError(`${quote(list)} makes ${many} names, and the most is ${limit}; check the range`);
  }
  if (patterns.some((parts) => sumBy(parts, shortestOf) > BOUNDS.nameLength)) {
    throw new ParseError(`${quote(list)} makes a name of over ${BOUNDS.nameLength} characters; shorten it`);
  }
  return patterns.flatMap(combine);
}

/** Match a range as people and other tools write it: `n01-n04`, `n01..04`, `n1 to n4`, `n{01..04}`, `n[01:04]`. */
const OTHER_RANGES = [
  /^(.*\D)(\d+) ?(?:[-–—:~]|\.\.\.?|to) ?(?:\1)?(\d+)$/,
  /^(.*)[{[(](\d+)(?:\.\.|:)(\d+)[}\])]$/,
  /^(.*)[{(](\d+)-(\d+)[})]$/,
];
const LONGEST_OTHER_RANGE = 80;

/** Returns text that may be meant as a range in the form that is read as one, or undefined if it is not like one. */
export function bracketedRange(text: string): string | undefined {
  if (text.length > LONGEST_OTHER_RANGE) return undefined;
  const [, prefix, first, last] = OTHER_RANGES.map((form) => form.exec(text)).find(Boolean) ?? [];
  return Number(first) < Number(last) ? `${prefix}[${first}-${last}]` : undefined;
}
