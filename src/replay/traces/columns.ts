// Finds which column of a trace gives what, from its headers and a person's mappings.
import type { Mapping } from '../../importers/inventory/columns.ts';
import { durationUnit } from '../../importers/inventory/roles.ts';
import { refuse } from '../../importers/problems.ts';
import { type Table, tidy } from '../../importers/tables/table.ts';
import { quote } from '../../model/values/quoting.ts';

/** For each column that a reader knows, the headers that name it, best first. The first is its target in `--map`. */
export type Headers<Key extends string> = Readonly<Record<Key, readonly string[]>>;

export interface TraceColumn {
  readonly index: number;
  /** The unit of its bare numbers if it holds lengths: `s`, `m`, `h` or `d`. */
  readonly unit: string;
}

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

/** Returns the key that a mapping's target names, or undefined if this kind of trace has none. */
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
export function findColumns<Key extends string>(
  { headers, headerPlace }: Table,
  known: Headers<Key>,
  mappings: readonly Mapping[],
): { columns: Map<Key, TraceColumn>; byHand: Set<number> } {
  const columns = new Map<Key, TraceColumn>();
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
