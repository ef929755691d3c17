import { sumBy } from '../../model/values/lists.ts';
import { IMPORT_BOUNDS } from '../bounds.ts';
import { refuse } from '../problems.ts';
import { parseJson } from './json-text.ts';
import { checkRowCount } from './table.ts';

/** A key is repeated in the dotted header of each field below it. Together they may be this many times the text. */
const MOST_GROWTH = 32;
const REMEDY = 'list each record flat, like {"name": "n1", "cpu": 8}';

/** The characters in all the dotted headers of a value. Refuses what is too deep or too wide, or overflowed as it was read. */
function headerCharacters(value: unknown, prefix: number, depth: number): number {
  if (value === Infinity || value === -Infinity)
    refuse('a number is too large; correct it, or put it in quotes');
  if (typeof value !== 'object' || value === null) return prefix;
  if (depth === 0) refuse(`JSON nests at most ${IMPORT_BOUNDS.jsonDepth} deep; ${REMEDY}`);
  if (Array.isArray(value)) return prefix + sumBy(value, (item) => headerCharacters(item, 0, depth - 1));
  const keys = Object.keys(value);
  checkRowCount(keys);
  return sumBy(keys, (key) => headerCharacters(Reflect.get(value, key), prefix + key.length, depth - 1));
}

/** Parses JSON that can be flattened into a table. */
export function parseShallow(text: string, firstLine: number): unknown {
  const value = parseJson(text, firstLine);
  if (headerCharacters(value, 0, IMPORT_BOUNDS.jsonDepth) <= MOST_GROWTH * text.length) return value;
  refuse(`many fields stand under a very long key; shorten it, or ${REMEDY}`);
}
