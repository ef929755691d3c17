import { isByteClass } from '../../model/values/amounts.ts';

const BYTES = /^(?:([kmgtp])(i)?[bo]?|(kilo|mega|giga|tera|peta)bytes?|(ki|me|gi|te|pe)bibytes?|b|bytes?)$/;
const THOUSANDTHS = /^(?:m|milli(?:cores?|cpus?|s)?)$/;
const COUNTED = /^(?:x|v?cpus?|v?cores?|threads?|gpus?|cards?|units?|pcs)$/;
const DURATIONS = [
  ['s', /^(?:s|secs?|seconds?)$/],
  ['m', /^(?:m|mins?|minutes?)$/],
  ['h', /^(?:h|hrs?|hours?)$/],
  ['d', /^(?:d|days?)$/],
] as const;

/** A unit as people spell it, in the model's spelling: `GiB`, `MB`, `m`, or empty for a plain count. */
export function amountUnit(className: string, text: string): string | undefined {
  const lower = text.toLowerCase();
  if (!isByteClass(className)) return THOUSANDTHS.test(lower) ? 'm' : COUNTED.test(lower) ? '' : undefined;
  const match = BYTES.exec(lower);
  if (!match) return undefined;
  const [, letter, i, decimalWord, binaryWord] = match;
  const prefix = (letter ?? decimalWord ?? binaryWord ?? '').charAt(0).toUpperCase();
  return `${prefix}${i || binaryWord ? 'i' : ''}B`;
}

export function durationUnit(text: string): string | undefined {
  return DURATIONS.find(([, pattern]) => pattern.test(text.toLowerCase()))?.[0];
}
