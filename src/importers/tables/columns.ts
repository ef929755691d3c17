// Finds which column of a table gives what, from its headers and a person's mappings.

import { quote } from '../../model/values/quoting.ts';
import type { Mapping } from '../inventory/columns.ts';
import { durationUnit } from '../inventory/roles.ts';
import { type Problem, refuse } from '../problems.ts';
import { readTable } from './read-table.ts';
import { isEmpty, type Row, type SkippedRow, type Table, tidy } from './table.ts';

/** For each column that a reader knows, the headers that name it, best first. The first is its target in `--map`. */
export type Headers<Key extends string> = Readonly<Record<Key, readonly string[]>>;

interface FoundColumn {
  readonly index: number;
  /** The unit of its bare numbers if it holds lengths: `s`, `m`, `h` or `d`. */
  readonly unit: string;
}

/** How a file was read, for a person to check. */
export interface Reading {
  readonly rows: number;
  /** The format, the encoding, and the like. */
  readonly manner: readonly string[];
  readonly skipped: readonly SkippedRow[];
  readonly columns: readonly {
    readonly header: string;
    readonly readAs: string;
    readonly byHand: boolean;
    readonly example: string | null;
  }[];
  readonly warnings: readonly Problem[];
}

const NO_VALUE =
  /^(?:|-|null|none|n\/?a|nan|nat|undefined|unknown|unlimited|infinite|partition_limit|invalid|\\N)$/i;
const UNIT = /(?<![ _([])[ _([]+(s|secs?|seconds|mins?|minutes|h|hrs?|hours|days|utc)[)\]]?$/i;
const LENGTHS = ['run', 'requested', 'duration'];

/** Normalises a header, so that `Job Start-Date` and `job_start_date` are equal. A unit at its end is dropped. */
export function plainHeader(header: string): string {
  return header
    .toLowerCase()
    .replace(UNIT, '')
    .replace(/[^\p{L}\d]|seconds$/gu, '');
}

export function namesColumn({ column }: Mapping, header: string, index: number): boolean {
  return tidy(column).toLowerCase() === header.toLowerCase() || column === String(index + 1);
}

/** Returns the key that a mapping's target names, or undefined if this kind of table has none. */
export function keyOfTarget<Key extends string>(
  known: Headers<Key>,
  target: string,
): Key | 'ignore' | undefined {
  const [word = '', unit] = target.split(':');
  if (word === 'ignore') return word;
  const key = (Object.keys(known) as Key[]).find((each) =>
    known[each].map(plainHeader).includes(plainHeader(word)),
  );
  return unit === undefined || (key && LENGTHS.includes(key) && durationUnit(unit)) ? key : undefined;
}

/** Returns the column of each key that the table has, and the indexes of the columns that were mapped by hand. */
function findColumns<Key extends string>(
  { headers, headerPlace }: Table,
  known: Headers<Key>,
  mappings: readonly Mapping[],
): { columns: Map<Key, FoundColumn>; byHand: Set<number> } {
  const columns = new Map<Key, FoundColumn>();
  const byHand = new Set<number>();
  const unitOf = (header = ''): string => durationUnit(UNIT.exec(header)?.[1] ?? '') ?? 's';
  for (const mapping of mappings) {
    const key = keyOfTarget(known, mapping.target);
    const index = headers.findIndex((header, at) => namesColumn(mapping, header, at));
    if (key === undefined || index < 0) continue;
    if (byHand.has(index) || columns.has(key as Key))
      refuse(`--map names ${quote(headers[index])} or ${quote(mapping.target)} twice; keep one`);
    byHand.add(index);
    const unit = durationUnit(mapping.target.split(':')[1] ?? '') ?? unitOf(headers[index]);
    if (key !== 'ignore') columns.set(key, { index, unit });
  }
  const plain = headers.map((header, index) => (byHand.has(index) ? '' : plainHeader(header)));
  for (const key of Object.keys(known) as Key[]) {
    // Only a length can be in another unit than seconds.
    const names = plain.map((name, at) => (LENGTHS.includes(key) || unitOf(headers[at]) === 's' ? name : ''));
    const name = known[key].map(plainHeader).find((each) => names.includes(each));
    if (name === undefined || columns.has(key)) continue;
    const index = names.indexOf(name);
    if (names.lastIndexOf(name) !== index)
      refuse(`two columns are named ${quote(headers[index])}; remove one`, headerPlace);
    columns.set(key, { index, unit: unitOf(headers[index]) });
  }
  return { columns, byHand };
}

/** A table whose columns are found by their usual names. */
export class NamedColumns<Key extends string> {
  readonly table: Table;
  private readonly known: Headers<Key>;
  private readonly columns: ReadonlyMap<Key, FoundColumn>;
  private readonly byHand: ReadonlySet<number>;

  constructor(text: string, known: Headers<Key>, mappings: readonly Mapping[] = []) {
    const names = [
      ...Object.values<readonly string[]>(known).flat(),
      ...mappings.map(({ column }) => column),
    ];
    const plainNames = new Set(names.map(plainHeader).filter((name) => /\D/.test(name)));
    this.table = readTable(text, (header) => plainNames.has(plainHeader(header)));
    this.known = known;
    ({ columns: this.columns, byHand: this.byHand } = findColumns(this.table, known, mappings));
  }

  keys(): Key[] {
    return [...this.columns.keys()];
  }

  has(key: Key): boolean {
    return this.columns.has(key);
  }

  private indexOf(key: Key): number {
    return this.columns.get(key)?.index ?? -1;
  }

  isByHand(key: Key): boolean {
    return this.byHand.has(this.indexOf(key));
  }

  headerOf(key: Key): string {
    return this.table.headers[this.indexOf(key)] ?? key;
  }

  unitOf(key: Key): string {
    return this.columns.get(key)?.unit ?? 's';
  }

  /** Returns a cell's text, or null if the cell is empty or the column is missing. */
  text({ cells }: Row, key: Key): string | null {
    const text = String(cells[this.indexOf(key)] ?? '');
    return NO_VALUE.test(text) ? null : text;
  }

  /** Returns every cell of a column that has a value. */
  texts(key: Key): string[] {
    return this.table.rows.flatMap((row) => this.text(row, key) ?? []);
  }

  private headerList(): string {
    return this.table.headers.slice(0, 20).map(quote).join(', ');
  }

  /** Refuses a table that has none of these columns. */
  require(what: string, ...keys: readonly Key[]): void {
    if (keys.some((key) => this.columns.has(key))) return;
    const names = keys.map((key) => quote(this.known[key][0])).join(' or ');
    refuse(
      `no column gives ${what}; name one ${names}, or use --map (the columns are ${this.headerList()})`,
      this.table.headerPlace,
    );
  }

  /** Refuses a mapping that has no effect on this table. */
  requireTargets(mappings: readonly Mapping[] = []): void {
    for (const mapping of mappings) {
      if (!this.table.headers.some((header, at) => namesColumn(mapping, header, at)))
        refuse(`there is no column ${quote(mapping.column)}; the columns are ${this.headerList()}`);
      if (keyOfTarget(this.known, mapping.target) !== undefined) continue;
      const targets = Object.values<readonly string[]>(this.known).map(([first]) => first);
      refuse(`a column cannot be read as ${quote(mapping.target)}; choose ${targets.join(', ')} or ignore`);
    }
  }

  reading(): Reading {
    const { format, headers, rows, skipped } = this.table;
    const uses = new Map(
      [...this.columns].map(([key, { index, unit }]) => {
        const target = this.known[key][0] ?? key;
        return [index, unit === 's' ? target : `${target} in ${unit === 'm' ? 'min' : unit}`];
      }),
    );
    const columns = headers.map((header, index) => ({
      header: header || String(index + 1),
      readAs: uses.get(index) ?? 'ignored',
      byHand: this.byHand.has(index),
      example: rows.find(({ cells }) => !isEmpty(cells[index]))?.cells[index]?.toString() ?? null,
    }));
    return { rows: rows.length, manner: [format], skipped, columns, warnings: [] };
  }
}
