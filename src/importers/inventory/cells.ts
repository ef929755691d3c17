import { BOUNDS } from '../../model/bounds.ts';
import { GPU, type NumaCell, type Provider } from '../../model/provider.ts';
import { ParseError } from '../../model/refusal.ts';
import { formatDuration, parseDuration } from '../../model/time/durations.ts';
import { isByteClass, parseAmount } from '../../model/values/amounts.ts';
import { quote } from '../../model/values/quoting.ts';
import { parseSelector } from '../../model/values/selectors.ts';
import { itemNames, numaCells } from '../../model/wire/fields.ts';
import { type DecimalMark, type Numeral, plainDigits, readNumeral } from '../numbers.ts';
import { parseWithSchema, UnclearCell } from '../problems.ts';
import { type Cell, type Table, tidy } from '../tables/table.ts';
import { amountUnit, durationUnit } from './roles.ts';

const NONE = /^(?:[-–—]*|n\/?a|none|null|\(null\)|nil|no)$/i;
/**
 * Matches the units that nobody writes with three decimals, so that `262,144` MiB is read as a whole number.
 */
const FINE_UNIT = /^(?:m|(?:[KM]i?)?B)$/;
/** Below this, a number with no unit could as well be a real host's memory in KiB or MiB. */
const SMALLEST_BARE_BYTES = 2 ** 32;

/** How a file writes its numbers. */
export interface Notation {
  readonly format: Table['format'];
  /** The mark that the person chose, or that the file's own cells prove. */
  readonly decimalMark: DecimalMark | undefined;
}

interface AmountColumn {
  readonly header: string;
  readonly key: string;
  readonly unit?: string | undefined;
  readonly cells: readonly Cell[];
}

export function saysNone(text: string): boolean {
  return NONE.test(text);
}

/** Returns the most likely decimal mark for `1,024` or `1.024`, when nothing else in the file shows it. */
function likelyMark(text: string, unit: string, format: Table['format']): DecimalMark | undefined {
  if (!FINE_UNIT.test(unit)) {
    return text.includes('.') && /^(?:comma|JSON)/.test(format) ? '.' : undefined;
  }
  if (text.includes(',')) return '.';
  return format === 'semicolon-separated' ? ',' : undefined;
}

function digitsOf(text: string, numeral: Numeral, mark: DecimalMark | undefined): string {
  const digits = plainDigits(numeral, mark);
  if (digits !== undefined) return digits;
  throw new UnclearCell(
    `${quote(text)} is ${numeral.readings.get('.')} with a decimal point and ${numeral.readings.get(',')} with a decimal comma; say which the file uses`,
    { option: 'decimal', value: 'point|comma' },
  );
}

/** The largest number in each column, kept because every wrong cell asks for it. */
const largestByColumn = new WeakMap<readonly Cell[], number>();

/** Returns the largest number that starts a cell, or -1 if no cell starts with a number. */
function largestIn(cells: readonly Cell[]): number {
  const numberIn = (cell: Cell): number => {
    const numeral = readNumeral(/^[\d.,' ]*/.exec(`${cell}`)?.[0].trim() ?? '');
    return numeral ? Math.max(...[...numeral.readings.values()].map(Number)) : -1;
  };
  const largest =
    largestByColumn.get(cells) ?? cells.reduce<number>((most, cell) => Math.max(most, numberIn(cell)), -1);
  largestByColumn.set(cells, largest);
  return largest;
}

/** Suggests a label only for a column with no numbers, since a label would lose the amounts of any other. */
function notAnAmount(text: string, { header, key, cells }: AmountColumn): ParseError {
  const example = isByteClass(key) ? '64 GiB or 512 GB' : key === GPU ? '8 or 8x A100' : '8 or 0.5';
  const message = `${quote(text)} is not an amount of ${key}; write it like ${example}`;
  if (largestIn(cells) >= 0 || key === GPU) return new ParseError(message);
  return new UnclearCell(`${message}, or read the column as a label, which gives no ${key}`, {
    option: 'map',
    value: `${header}=label`,
  });
}

/** For memory, the unit in which a column's largest number is the size of a real host. The gaps are unclear. */
const LIKELY_UNITS = [
  { unit: 'GiB', least: 4, most: 3072 },
  { unit: 'MiB', least: 7000, most: 4e6 },
  { unit: 'KiB', least: 15e6, most: SMALLEST_BARE_BYTES },
];

function checkBareBytes(digits: string, { header, key, cells }: AmountColumn): void {
  const isApiField = header === `resources.${key}`;
  if (isApiField || Number(digits) <= 0 || Number(digits) >= SMALLEST_BARE_BYTES) return;
  const largest = largestIn(cells);
  const unit =
    key === 'memory' && LIKELY_UNITS.find(({ least, most }) => largest >= least && largest <= most)?.unit;
  const message = `${digits} has no unit; put one in the cell, or in the header as in "${key} (${unit || 'UNIT'})", or map the column to ${key}:${unit || 'UNIT'}`;
  throw unit
    ? new UnclearCell(message, { option: 'map', value: `${header}=${key}:${unit}` })
    : new ParseError(message);
}

/** The ways to write a count with a model: `4x A100`, `A100 x4`, `4 (A100)`, `A100 (4)` and `gpu:a100:4`. */
const GPUS_OF_A_MODEL = [
  /^(?<count>\d{1,3}) ?(?:[x×*]|X ) ?(?<model>(?:\p{L}|\d{4}).*)$/u,
  /^(?<model>\p{L}.*?)(?: x| ?[×*]) ?(?<count>\d{1,3})$/u,
  /^(?<count>\d{1,3}) \((?<model>\p{L}[^()]*)\)$/u,
  /^(?<count>\d{1,2}) (?<model>\p{L}[\p{L} -]*\d.*)$/u,
  /^(?<model>\p{L}[^()]*?) ?\(x?(?<count>[1-8])x?\)$/u,
  /^gpu:(?:(?<model>[\w.-]+):)?(?<count>\d{1,3})$/,
];
/** Matches a model that holds another count, or a choice, so that the total is unclear. */
const UNCLEAR_MODEL = /\b\d+ ?[x×*] ?\p{L}|[ ×*]x? ?\d{1,2}$|\b(?:or|of|out|per)\b/u;
const LONGEST_GPU_TEXT = 200;

/** Reads GPUs that are written with their model. Several kinds add up, as in `2x A100 + 2x V100`. */
export function readGpus(text: string): { count: number; model: string } | undefined {
  if (text.length > LONGEST_GPU_TEXT || readNumeral(text)) return undefined;
  let count = 0;
  const models = new Set<string>();
  for (const part of text.split(/ ?[,;+&] ?| and /)) {
    const { count: digits, model = '' } =
      GPUS_OF_A_MODEL.map((form) => form.exec(part)).find(Boolean)?.groups ?? {};
    if (digits === undefined || UNCLEAR_MODEL.test(model)) return undefined;
    count += Number(digits);
    if (model) models.add(model);
  }
  return { count, model: [...models].join('+') };
}

/** Returns a cell's amount in integer form, or 0 for none. A unit in the cell overrides the column's unit. */
export function readAmount(cell: Cell, column: AmountColumn, notation: Notation): number {
  const text = tidy(String(cell));
  if (saysNone(text)) return 0;
  const numeral = readNumeral(text);
  const unit = numeral?.unit ? amountUnit(column.key, numeral.unit) : (column.unit ?? '');
  if (numeral === undefined || unit === undefined) throw notAnAmount(text, column);
  // Kubernetes means thousandths of a byte by this, and people mean megabytes.
  if (numeral.unit === 'm' && isByteClass(column.key)) throw notAnAmount(text, column);
  const mark = typeof cell === 'number' ? '.' : notation.decimalMark;
  const digits = digitsOf(text, numeral, mark ?? likelyMark(text, unit, notation.format));
  if (unit === '' && isByteClass(column.key)) checkBareBytes(digits, column);
  return parseAmount(column.key, digits + unit);
}

const KINDS: Record<Provider['kind'], RegExp> = { host: /^(?:host|node|server)$/i, pool: /^pool$/i };
const STATUSES: Record<Provider['status'], RegExp> = {
  up: /^(?:up|active|online|ready|available|ok|idle|alloc|allocated|mix|mixed)$/i,
  draining: /^(?:drain(?:ing|ed)?|drng)$/i,
  down: /^(?:down|offline|not ?ready|(?:down|drain(?:ed)?|idle)\*)$/i,
  unreachable: /^unreachable$/i,
  quarantined: /^quarantined$/i,
};

const CELLS_SAMPLED = 200;

type ChoiceColumn = Pick<AmountColumn, 'header' | 'cells'>;

function readChoice<T extends string>(
  choices: Record<T, RegExp>,
  text: string,
  { header, cells }: ChoiceColumn,
): T {
  const words = Object.keys(choices) as T[];
  const choice = words.find((word) => choices[word].test(text));
  if (choice) return choice;
  const message = `${quote(text)} is none of ${words.join(', ')}; change it`;
  // If other cells are understood, a label would lose them, and hosts that are down would be imported as up.
  if (cells.slice(0, CELLS_SAMPLED).some((cell) => words.some((word) => choices[word].test(`${cell}`))))
    throw new ParseError(message);
  throw new UnclearCell(`${message}, or read the column as a label`, {
    option: 'map',
    value: `${header}=label`,
  });
}

export function readKind(text: string, column: ChoiceColumn): Provider['kind'] {
  return readChoice(KINDS, text, column);
}

export function readStatus(text: string, column: ChoiceColumn): Provider['status'] {
  return readChoice(STATUSES, text, column);
}

interface DurationColumn {
  readonly header: string;
  readonly as: 'cleaningTime' | 'reclaimMargin' | 'openWithin' | 'confirmWithin' | 'downGrace';
  readonly unit?: string | undefined;
}

function spellDuration(text: string, column: DurationColumn, mark: DecimalMark | undefined): string {
  const numeral = readNumeral(text);
  if (!numeral) return /^p/i.test(text) ? text : text.toLowerCase();
  const digits = digitsOf(text, numeral, mark);
  if (numeral.unit) return digits + (durationUnit(numeral.unit) ?? numeral.unit);
  if (column.unit || digits === '0') return digits + (column.unit ?? '');
  throw new UnclearCell(`${digits} has no unit; write it like ${digits}m, or give the column's unit`, {
    option: 'map',
    value: `${column.header}=${column.as}:min`,
  });
}

export function readSeconds(text: string, column: DurationColumn, mark: DecimalMark | undefined): number {
  const seconds = parseDuration(spellDuration(text, column, mark));
  const most = column.as === 'openWithin' ? BOUNDS.horizonSeconds : BOUNDS[`${column.as}Seconds`];
  if (seconds > most) throw new ParseError(`${quote(text)} is too long; the most is ${formatDuration(most)}`);
  return seconds;
}

function parsedList(text: string, remedy: string): unknown[] {
  try {
    const value: unknown = JSON.parse(text);
    if (Array.isArray(value)) return value;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  throw new ParseError(`${quote(text)} is not a list; ${remedy}`);
}

/** Reads item names from a comma-separated or JSON list. Returns null if there are none. */
export function readItems(text: string): string[] | null {
  if (text === '' || text === '-') return null;
  const remedy = 'write names like a,b or ["a", "b"]';
  const names = text.startsWith('[')
    ? parsedList(text, remedy).map((name) => (typeof name === 'number' ? String(name) : name))
    : text.split(',').map((name) => name.trim());
  return names.length > 0 ? parseWithSchema(itemNames, names, remedy) : null;
}

export function readNumaCells(text: string): NumaCell[] {
  const remedy = 'write cells like [{"cpus": [0, 1], "memory": "64Gi"}]';
  return saysNone(text) ? [] : parseWithSchema(numaCells, parsedList(text, remedy), remedy);
}

export function readAttachedTo(text: string): string | null {
  if (saysNone(text)) return null;
  parseSelector(text);
  return text;
}
