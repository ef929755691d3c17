import { isByteClass, parseAmount } from '../../model/values/amounts.ts';
import { quote } from '../../model/values/quoting.ts';
import { type DecimalMark, type Numeral, plainDigits, readNumeral } from '../numbers.ts';
import { UnclearCell } from '../problems.ts';
import { type Cell, type Table, tidy } from '../tables/table.ts';
import { amountUnit } from './units.ts';

const NONE = /^(?:[-–—]*|n\/?a|none|null|nil|no)$/i;
/** Nobody writes three decimals of these, so `262,144` MiB is a whole number. */
const FINE_UNIT = /^(?:m|(?:[KM]i?)?B)$/;
/** Below this, a number with no unit could as well be a real host's memory in KiB or MiB. */
const SMALLEST_BARE_BYTES = 2 ** 32;

/** How a file writes its numbers. */
export interface Notation {
  readonly format: Table['format'];
  /** As the person said, or as the file's own cells prove. */
  readonly decimalMark: DecimalMark | undefined;
}

interface AmountColumn {
  readonly header: string;
  readonly key: string;
  readonly unit?: string | undefined;
}

export function saysNone(text: string): boolean {
  return NONE.test(text);
}

/** What `1,024` or `1.024` most plainly means when nothing else in the file tells. */
function likelyMark(text: string, unit: string, format: Table['format']): DecimalMark | undefined {
  if (!FINE_UNIT.test(unit)) {
    return text.includes('.') && /^(?:comma|JSON)/.test(format) ? '.' : undefined;
  }
  if (text.includes(',')) return '.';
  return format === 'semicolon-separated' ? ',' : undefined;
}

export function digitsOf(text: string, numeral: Numeral, mark: DecimalMark | undefined): string {
  const digits = plainDigits(numeral, mark);
  if (digits !== undefined) return digits;
  throw new UnclearCell(
    `${quote(text)} is ${numeral.readings.get('.')} with a decimal point and ${numeral.readings.get(',')} with a decimal comma; say which the file uses`,
    { option: 'decimal', value: 'point|comma' },
  );
}

function notAnAmount(text: string, { header, key }: AmountColumn): UnclearCell {
  const example = isByteClass(key) ? '64 GiB or 512 GB' : '8 or 0.5';
  return new UnclearCell(
    `${quote(text)} is not an amount of ${key}; write it like ${example}, or read the column as a label`,
    { option: 'map', value: `${header}=label` },
  );
}

function checkBareBytes(digits: string, { header, key }: AmountColumn): void {
  const isApiField = header === `resources.${key}`;
  if (isApiField || Number(digits) <= 0 || Number(digits) >= SMALLEST_BARE_BYTES) return;
  throw new UnclearCell(
    `${digits} has no unit; put one in the cell, or in the header as in "${key} (GiB)", or give the column's unit`,
    { option: 'map', value: `${header}=${key}:GiB` },
  );
}

/** A cell's amount in its integer form, or 0 for none. A unit in the cell comes before the column's. */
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
