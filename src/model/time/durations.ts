import { ParseError } from '../refusal.ts';
import { quote } from '../values/quoting.ts';

// All times and durations inside Leasehold are in seconds.
export const MINUTE = 60;
export const HOUR = 3600;
export const DAY = 86_400;

const SECONDS_PER_PART = [604_800, 86_400, 3600, 60, 1];
const NUMBER = String.raw`(\d{1,10}(?:\.\d{1,6})?)`;
const ISO = new RegExp(
  `^P(?:${NUMBER}W)?(?:${NUMBER}D)?(?:T(?=.)(?:${NUMBER}H)?(?:${NUMBER}M)?(?:${NUMBER}S)?)?$`,
  'i',
);
const SHORT = new RegExp(
  `^${['w', 'd', 'h', 'm', 's'].map((unit) => `(?:${NUMBER} ?${unit} ?)?`).join('')}$`,
);

/** Reads `PT90M`, `90m`, `1h30m`, `2d` or `0` as seconds. A day is 24 hours. */
export function parseDuration(text: string): number {
  const trimmed = text.trim();
  if (trimmed === '0') return 0;
  const parts = (ISO.exec(trimmed) ?? SHORT.exec(trimmed))?.slice(1) ?? [];
  if (parts.every((part) => part === undefined)) {
    throw new ParseError(
      `${quote(text)} is not a duration; write it like "90m", "1h30m", "2d" or "PT90M" (months and years have no fixed length)`,
    );
  }
  const seconds = SECONDS_PER_PART.reduce(
    (total, size, index) => total + size * Number(parts[index] ?? 0),
    0,
  );
  if (Math.abs(seconds - Math.round(seconds)) > 1e-6) {
    throw new ParseError(`${quote(text)} is not a whole number of seconds; round it`);
  }
  return Math.round(seconds);
}

function part(count: number, unit: string): string {
  return count >= 1 ? `${Math.floor(count)}${unit}` : '';
}

function clockParts(seconds: number): string {
  return part(seconds / 3600, 'h') + part((seconds % 3600) / 60, 'm') + part(seconds % 60, 's');
}

/**
 * Writes a duration in ISO 8601, such as `PT49H30M`. It uses no days, because a calendar day is not always 24
 * hours.
 */
export function isoDuration(seconds: number): string {
  return `PT${(clockParts(seconds) || '0s').toUpperCase()}`;
}

/** Writes a duration for people, such as `2d1h30m`. */
export function formatDuration(seconds: number): string {
  return part(seconds / 86_400, 'd') + clockParts(seconds % 86_400) || '0s';
}
