import { sumBy } from '../../model/values/lists.ts';
import { quote } from '../../model/values/quoting.ts';
import { checkRowCount, IMPORT_BOUNDS } from '../bounds.ts';
import { refuse } from '../problems.ts';

const KEY_OR_BRACE = /("[^"]*")(\s*:)?|[{}]/g;

function lineAt(text: string, position: number, firstLine: number): string {
  return `line ${firstLine + text.slice(0, position).split('\n').length - 1}`;
}

/** Refuses a repeated key. JSON.parse keeps only the last, which would drop a provider silently. */
function refuseRepeatedKeys(text: string, firstLine: number): void {
  const open: Set<string>[] = [];
  // Blanking each escape, at its own length, leaves only the quotes that bound a string.
  const unescaped = text.replace(/\\./g, '__');
  for (const { 0: token, 1: literal = '', 2: colon, index } of unescaped.matchAll(KEY_OR_BRACE)) {
    if (token === '{') open.push(new Set());
    if (token === '}') open.pop();
    if (colon === undefined) continue;
    const key: string = JSON.parse(text.slice(index, index + literal.length));
    if (open.at(-1)?.has(key))
      refuse(`${quote(key)} is given twice; keep one`, lineAt(text, index, firstLine));
    open.at(-1)?.add(key);
  }
}

/** Parses JSON that starts on a given line of its file, and says on which line it goes wrong. */
export function parseJson(text: string, firstLine: number): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const cause = (error as SyntaxError).message.replace(/\s+/g, ' ');
    const position = /at position (\d+)/.exec(cause)?.[1] ?? (text.includes('\n') ? undefined : 0);
    refuse(
      `this is not valid JSON (${cause}); look for a stray comma, or a missing quote or bracket`,
      position === undefined ? undefined : lineAt(text, Number(position), firstLine),
    );
  }
  refuseRepeatedKeys(text, firstLine);
  return value;
}

/**
 * A key is repeated in the dotted header of each field below it. All the headers together may be this many
 * times as long as the file.
 */
const MOST_GROWTH = 32;
const REMEDY = 'list each record flat, like {"name": "n1", "cpu": 8}';

/**
 * Counts the characters in all the dotted headers of a value. It refuses a value that is too deep or too
 * wide, or a number that overflowed.
 */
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
