import type { NumaCell } from '../../model/provider.ts';
import { ParseError } from '../../model/refusal.ts';
import { quote } from '../../model/values/quoting.ts';
import { parseSelector } from '../../model/values/selectors.ts';
import { itemNames, numaCells } from '../../model/wire/fields.ts';
import { checked } from '../checked.ts';
import { saysNone } from './amount-cells.ts';

function parsedList(text: string, remedy: string): unknown[] {
  try {
    const value: unknown = JSON.parse(text);
    if (Array.isArray(value)) return value;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  throw new ParseError(`${quote(text)} is not a list; ${remedy}`);
}

/** Names with commas between them, or a JSON list. Null is none. */
export function readItems(text: string): string[] | null {
  if (text === '' || text === '-') return null;
  const remedy = 'write names like a,b or ["a", "b"]';
  const names = text.startsWith('[')
    ? parsedList(text, remedy).map((name) => (typeof name === 'number' ? String(name) : name))
    : text.split(',').map((name) => name.trim());
  return names.length > 0 ? checked(itemNames, names, remedy) : null;
}

export function readNumaCells(text: string): NumaCell[] {
  const remedy = 'write cells like [{"cpus": [0, 1], "memory": "64Gi"}]';
  return saysNone(text) ? [] : checked(numaCells, parsedList(text, remedy), remedy);
}

export function readAttachedTo(text: string): string | null {
  if (saysNone(text)) return null;
  parseSelector(text);
  return text;
}
