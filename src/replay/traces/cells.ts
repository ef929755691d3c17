import { type DecimalMark, plainDigits, readNumeral } from '../../importers/numbers.ts';
import { type DateOrder, readDate } from '../../importers/tables/dates.ts';
import { ParseError } from '../../model/refusal.ts';
import { parseDuration } from '../../model/time/durations.ts';
import { quote } from '../../model/values/quoting.ts';

/**
 * A time of at least this many seconds, which falls in 1973, is a date. A smaller one counts from the start
 * of the trace.
 */
const FIRST_DATE = 1e8;
const LAST_DATE = 1e10;
/** The years 1982 to 2064, as a spreadsheet counts days. */
const SERIAL_DAYS = [30_000, 60_000] as const;
const MILLISECONDS = /^\d{13}$/;
const PLAIN_NUMBER = /^\d{1,15}$/;
const SIZE = /^(.{1,30}?)([KMGTP])i?B?$/i;
/** Matches a length as Slurm writes it, such as `1-12:00:00`. */
const CLOCK = /^(?:(\d{1,4})-)?(\d{1,5}):([0-5]\d):([0-5]\d)$/;

export interface Notation {
  readonly timeZone: string;
  readonly decimalMark: DecimalMark | undefined;
  readonly dateOrder: DateOrder | undefined;
}

export function isDate(seconds: number): boolean {
  return seconds >= FIRST_DATE;
}

export function mayBeSerialDay(time: number): boolean {
  return time >= SERIAL_DAYS[0] && time <= SERIAL_DAYS[1];
}

function numberIn(text: string, { decimalMark }: Notation): number | undefined {
  if (PLAIN_NUMBER.test(text)) return Number(text);
  const numeral = readNumeral(text);
  if (numeral?.unit !== '') return undefined;
  const digits = plainDigits(numeral, decimalMark);
  if (digits !== undefined) return Number(digits);
  throw new ParseError(`${quote(text)} can be read in two ways; write it with no thousands separator`);
}

export function readCount(text: string, notation: Notation): number {
  const count = numberIn(text, notation);
  if (count !== undefined && Number.isInteger(count) && count >= 0) return count;
  throw new ParseError(`${quote(text)} is not a count; write a whole number such as 4`);
}

export function readNumber(text: string, notation: Notation): number {
  const number = numberIn(text, notation);
  if (number !== undefined && number >= 0) return number;
  throw new ParseError(`${quote(text)} is not an amount; write a number such as 4`);
}

/**
 * Reads a size in bytes. Every prefix is a power of 1,024, as Slurm means it. A bare number is in `unitBytes`,
 * and is not known without that.
 */
export function readBytes(text: string, notation: Notation, unitBytes: number | null): number | null {
  const [, digits = text, prefix] = SIZE.exec(text) ?? [];
  const number = numberIn(digits.trim(), notation);
  if (number === undefined || number < 0)
    throw new ParseError(`${quote(text)} is not a size; write it like 64G`);
  const unit = prefix === undefined ? unitBytes : 1024 ** ('KMGTP'.indexOf(prefix.toUpperCase()) + 1);
  return number === 0 ? 0 : unit && Math.round(number * unit);
}

/** Reads a length in whole seconds. A bare number is in the column's unit, and is not known if negative. */
export function readLength(text: string, notation: Notation, unitSeconds: number): number {
  const [, days = 0, hours, minutes, seconds] = CLOCK.exec(text) ?? [];
  if (hours) return ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds);
  const number = numberIn(text, notation);
  const length = number === undefined ? parseDuration(text) : number * unitSeconds;
  if (length < FIRST_DATE) return Math.round(length);
  throw new ParseError(`${quote(text)} is more than three years; give a length in seconds`);
}

export function readTime(text: string, notation: Notation): number {
  if (MILLISECONDS.test(text)) return Math.round(Number(text) / 1000);
  const time = readDate(text, notation.timeZone, notation.dateOrder) ?? numberIn(text, notation);
  if (time !== undefined && time >= 0 && time < LAST_DATE) return Math.round(time);
  throw new ParseError(`${quote(text)} is not a time; write it like "2027-03-01 09:00:00", or in seconds`);
}
