import { ParseError } from '../refusal.ts';
import { clipped, quote } from './quoting.ts';

/**
 * Amounts by class, in integer form: bytes for memory, disk and storage, and thousandths for other classes.
 * So half a cpu is 500.
 */
export type Resources = Readonly<Record<string, number>>;

/** One whole unit of a class that is not counted in bytes. */
export const UNIT = 1000;

const BYTE_CLASSES = new Set(['memory', 'disk', 'storage']);
const PREFIXES = 'kmgtp';
const QUANTITY = /^(-?)(\d{0,20})(?:\.(\d{1,20}))?\s*([a-z]{0,3})$/i;
const SMALLEST_BARE_BYTES = 2 ** 20;

interface Quantity {
  readonly numerator: bigint;
  readonly denominator: bigint;
  readonly unit: string;
}

export function isByteClass(name: string): boolean {
  return BYTE_CLASSES.has(name);
}

function multiplierOf(unit: string): bigint | null {
  const [, prefix, binary] = /^(?:([kmgtp])(i)?)?b?$/.exec(unit.toLowerCase()) ?? [null, null];
  if (prefix === null) return null;
  return prefix === undefined ? 1n : (binary ? 1024n : 1000n) ** BigInt(PREFIXES.indexOf(prefix) + 1);
}

function readQuantity(text: string): Quantity | null {
  const match = QUANTITY.exec(text.trim());
  if (!match) return null;
  const [, sign = '', whole = '', fraction = '', unit = ''] = match;
  if (whole + fraction === '') return null;
  const digits = BigInt(sign + whole + fraction);
  const denominator = 10n ** BigInt(fraction.length);
  if (unit === 'm') return { numerator: digits, denominator: denominator * 1000n, unit };
  const multiplier = multiplierOf(unit);
  return multiplier === null ? null : { numerator: digits * multiplier, denominator, unit };
}

/** Returns the value of text such as `40`, `500m` or `64Gi`, or null if the text is no quantity. */
export function parseQuantity(text: string): number | null {
  const quantity = readQuantity(text);
  return quantity && Number(quantity.numerator) / Number(quantity.denominator);
}

/** Reads an amount of a class into its integer form. */
export function parseAmount(className: string, value: number | string): number {
  const quantity = readQuantity(String(value));
  if (!quantity) {
    const example = isByteClass(className) ? '"64Gi" or "512 GB"' : '8, 0.5 or "500m"';
    throw new ParseError(
      `${quote(value)} is not an amount of ${clipped(className)}; write it like ${example}`,
    );
  }
  if (quantity.numerator < 0n) throw new ParseError(`${clipped(value)} is negative; an amount is 0 or more`);
  const amount = isByteClass(className) ? toBytes(quantity, value) : toThousandths(quantity, value);
  if (amount > Number.MAX_SAFE_INTEGER) {
    const most = formatAmount(className, Number.MAX_SAFE_INTEGER);
    throw new ParseError(
      `${clipped(value)} is too large; an amount of ${clipped(className)} must be below ${most}`,
    );
  }
  return Number(amount);
}

function toBytes({ numerator, denominator, unit }: Quantity, value: number | string): bigint {
  if (unit === 'm')
    throw new ParseError(`${clipped(value)} means thousandths of a byte; write "M" or "Mi" as the unit`);
  if (unit === '' && numerator > 0n && numerator < BigInt(SMALLEST_BARE_BYTES) * denominator) {
    throw new ParseError(
      `${clipped(value)} would be read as bytes; add a unit, such as "${clipped(value)}Gi" or "${clipped(value)}Mi"`,
    );
  }
  return (numerator + denominator - 1n) / denominator;
}

function toThousandths({ numerator, denominator }: Quantity, value: number | string): bigint {
  const scaled = numerator * BigInt(UNIT);
  if (scaled % denominator !== 0n)
    throw new ParseError(`${clipped(value)} has more than three decimals; round it`);
  return scaled / denominator;
}

/**
 * Converts an amount from its integer form to the number that replies show. For example, 500 of cpu becomes
 * 0.5.
 */
export function plainAmount(className: string, amount: number): number {
  return isByteClass(className) ? amount : amount / UNIT;
}

export function plainResources(resources: Resources): Record<string, number> {
  const plain: Record<string, number> = {};
  for (const name in resources) plain[name] = plainAmount(name, resources[name] as number);
  return plain;
}

/** Writes an amount for people, such as `0.5` or `64Gi`. It takes the integer form. */
export function formatAmount(className: string, amount: number): string {
  if (!isByteClass(className)) return String(amount / UNIT);
  const power = Math.min(PREFIXES.length, Math.floor(Math.log2(Math.max(1, amount)) / 10));
  const unit = power === 0 ? 'B' : `${PREFIXES.charAt(power - 1).toUpperCase()}i`;
  return amount === 0 ? '0' : `${Number((amount / 1024 ** power).toFixed(2))}${unit}`;
}

export function formatResources(resources: Resources): string {
  return Object.entries(resources)
    .map(([name, amount]) => `${formatAmount(name, amount)} ${name}`)
    .join(', ');
}
