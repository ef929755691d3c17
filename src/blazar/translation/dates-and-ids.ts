import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { z } from 'zod';
import type { Provider } from '../../model/provider.ts';
import { formatInstant, type Moment } from '../../model/time/instants.ts';

/** Blazar's leases always have an end, so a lease that lasts until released shows this time. */
export const NEVER = Date.UTC(9999, 11, 31, 23, 59) / 1000;

const DATE = /^\d{4}-\d\d-\d\d \d\d:\d\d$/;
const LONGEST_DATE = 16;
const FORMAT = 'write a date in UTC as "2027-03-01 10:00"';

/** Writes when a record was made or changed, such as `2027-03-01 10:00:07`. */
export function formatStamp(seconds: number): string {
  return formatInstant(seconds).slice(0, -1).replace('T', ' ');
}

/** Writes a time of a lease's window or events, such as `2027-03-01T10:00:00.000000`. */
export function formatDate(seconds: number): string {
  return formatInstant(seconds).replace('Z', '.000000');
}

export interface Stamps {
  readonly created_at: string;
  readonly updated_at: string | null;
}

export function stamps(createdAt: number, updatedAt: number | null, format = formatStamp): Stamps {
  return { created_at: format(createdAt), updated_at: updatedAt === null ? null : format(updatedAt) };
}

/** Blazar and its clients read dates with `strptime`, which takes `2027-3-1 9:00` too. */
function padded(text: string): string {
  return text.length > LONGEST_DATE ? text : text.replace(/\b\d\b/g, '0$&');
}

function secondsOf(text: string): number {
  return Date.parse(`${text.replace(' ', 'T')}:00Z`) / 1000;
}

/** `Date` rolls 30 February over into March, so the date must also read back the same. */
function isDate(text: string): boolean {
  return DATE.test(text) && secondsOf(text) >= 0 && formatStamp(secondsOf(text)).startsWith(text);
}

export const date = z.string().overwrite(padded).refine(isDate, FORMAT).transform(secondsOf);

export const dateOrNow = z
  .string()
  .overwrite(padded)
  .refine((text) => text === 'now' || isDate(text), `${FORMAT}, or "now"`)
  .transform((text): Moment => (text === 'now' ? text : secondsOf(text)));

/** Ids below this are left to hosts that bring their own from Blazar, so the two kinds never collide. */
export const FIRST_HOST_ID = 1_000_000;

/** Returns a host's Blazar id. It is all digits, because the clients take anything else for a name. */
export function hostIdOf({ blazar, serial }: Provider): string {
  return blazar?.hostId ?? String(FIRST_HOST_ID + serial);
}

/**
 * Returns a UUID (version 8) for something that has no record of its own. The same parts always give the same
 * UUID.
 */
export function derivedId(...parts: readonly string[]): string {
  const hex = bytesToHex(sha256(utf8ToBytes(JSON.stringify(parts))));
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}
