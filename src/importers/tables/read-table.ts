import { readDelimited } from './delimited.ts';
import { readJson } from './json.ts';
import type { KnowsHeader, Table } from './table.ts';

/** A title such as `[Draft] Hosts` starts with a bracket too. */
const JSON_START = /^\s*(?:\{|\[\s*(?:[{["\]/]|\d+\s*,|$))/;

/** Reads decoded text as a table. The content decides the format, since a file's name often lies. */
export function readTable(text: string, knows: KnowsHeader): Table {
  return JSON_START.test(text) ? readJson(text, knows) : readDelimited(text, knows);
}
