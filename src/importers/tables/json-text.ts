import { quote } from '../../model/values/quoting.ts';
import { refuse } from '../problems.ts';

const KEY_OR_BRACE = /("[^"]*")(\s*:)?|[{}]/g;

function lineAt(text: string, position: number, firstLine: number): string {
  return `line ${firstLine + text.slice(0, position).split('\n').length - 1}`;
}

/** JSON.parse keeps the last of two equal keys, which would drop a provider without a word. */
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
