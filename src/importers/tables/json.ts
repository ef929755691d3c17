import { quote } from '../../model/values/quoting.ts';
import { checkCellCount, checkRowCount, IMPORT_BOUNDS } from '../bounds.ts';
import { refuse } from '../problems.ts';
import { parseShallow } from './parse-json.ts';
import { type Cell, type KnowsHeader, type Table, tidy } from './table.ts';

type JsonObject = Readonly<Record<string, unknown>>;

/** Matches text that is unchanged after it is joined with commas and split again. */
const WORD = /^[^\d\s[,][^,]*(?<!\s)$/;

interface Item {
  readonly place: string;
  readonly value: unknown;
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function listed(values: readonly unknown[]): Item[] {
  checkRowCount(values);
  return values.map((value, index) => ({ place: `item ${index + 1}`, value }));
}

function isRecords(value: unknown): value is Readonly<Record<string, JsonObject>> {
  return isObject(value) && Object.values(value).every(isObject);
}

function isByName(value: unknown, knows: KnowsHeader): value is Readonly<Record<string, JsonObject>> {
  const hasKnownField = (record: JsonObject): boolean =>
    flatten(record, '').some(([header]) => knows(header));
  return isRecords(value) && Object.values(value).some(hasKnownField);
}

function named(records: Readonly<Record<string, JsonObject>>): Item[] {
  return Object.entries(records).map(([name, fields]) => ({
    place: `entry ${quote(name)}`,
    value: { name, ...fields },
  }));
}

/**
 * Finds the records in a document, which may be:
 * - an array of records;
 * - an object that maps names to records;
 * - either of those under one key, such as `items`;
 * - a single record.
 */
function itemsOf(document: unknown, knows: KnowsHeader): Item[] {
  if (Array.isArray(document)) return listed(document);
  if (isByName(document, knows)) return named(document);
  const lists = Object.entries(document as JsonObject).filter(([key, value]) =>
    Array.isArray(value)
      ? key === 'items' || (key !== 'numa' && value.some(isObject))
      : isByName(value, knows),
  );
  if (lists.length > 1) {
    refuse(`there are several lists (${lists.map(([key]) => quote(key)).join(', ')}); keep one in the file`);
  }
  if (lists[0]) return itemsOf(lists[0][1], knows);
  return isRecords(document) ? named(document) : listed([document]);
}

/**
 * Turns a value into a cell. A list of words is joined with commas. Any other list keeps its brackets, so
 * that it is never read as a number.
 */
function toCell(value: unknown): Cell {
  if (typeof value === 'number' || typeof value === 'boolean' || typeof value === 'string') return value;
  if (!Array.isArray(value)) return '';
  const isWords = value.every((entry) => typeof entry === 'string' && WORD.test(entry));
  return isWords ? value.join(',') : JSON.stringify(value);
}

function flatten(record: JsonObject, prefix: string): [header: string, cell: Cell][] {
  return Object.entries(record).flatMap(([key, value]) =>
    isObject(value) ? flatten(value, `${prefix}${tidy(key)}.`) : [[prefix + tidy(key), toCell(value)]],
  );
}

/** Spells each field as it was first spelt, so that `CPUs` and `cpus` are one column. Nested keys keep their case. */
function respell(header: string, spellings: Map<string, string>): string {
  const key = header.includes('.') ? header : header.toLowerCase();
  if (!spellings.has(key)) spellings.set(key, header);
  if (spellings.size > IMPORT_BOUNDS.columns) {
    refuse(`the records have at most ${IMPORT_BOUNDS.columns} different fields; remove some`);
  }
  return spellings.get(key) ?? header;
}

function fieldsOf({ place, value }: Item, spellings: Map<string, string>): Map<string, Cell> {
  if (typeof value === 'string') return new Map([[respell('name', spellings), value]]);
  if (!isObject(value)) refuse('this is not an object; write it like {"name": "n1", "cpu": 8}', place);
  const fields = flatten(value, '');
  const byHeader = new Map(fields.map(([header, cell]) => [respell(header, spellings), cell]));
  if (byHeader.size < fields.length) refuse('a field is given twice; keep one', place);
  return byHeader;
}

function tabulate(format: Table['format'], items: readonly Item[]): Table {
  checkRowCount(items);
  const spellings = new Map<string, string>();
  const records = items.map((item) => fieldsOf(item, spellings));
  const headers = [...spellings.values()];
  checkCellCount(records, headers);
  const rows = items.map(({ place }, index) => ({
    place,
    cells: headers.map((header) => records[index]?.get(header)),
  }));
  return { format, headerPlace: '', headers, rows, skipped: [] };
}

/** Reads JSON or JSON lines as a table. Nested fields get dotted headers: `resources.cpu`. */
export function readJson(text: string, knows: KnowsHeader): Table {
  if (!/^\s*\{.*\}[ \t]*\n\s*\{/.test(text)) return tabulate('JSON', itemsOf(parseShallow(text, 1), knows));
  const lines = text.split('\n');
  checkRowCount(lines.filter((line) => line.trim() !== ''));
  const items = lines.flatMap((line, index) =>
    line.trim() === '' ? [] : [{ place: `line ${index + 1}`, value: parseShallow(line, index + 1) }],
  );
  return tabulate('JSON lines', items);
}
