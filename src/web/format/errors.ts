import { LeaseholdError, UnreachableError } from '../../client/index.ts';
import type { Zone } from './zone.ts';

const INSTANT = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g;

/** A sentence of the server's, with its times in the reader's zone. */
export function sentence(detail: string, zone: Zone): string {
  const local = detail.replace(INSTANT, (instant) =>
    Number.isNaN(Date.parse(instant)) ? instant : zone.dayAndTime(instant),
  );
  return /[.?!]$/.test(local) ? local : `${local}.`;
}

/** What went wrong, and what to do about it. */
export function errorText(error: unknown, zone: Zone): string {
  if (error instanceof UnreachableError)
    return 'The server did not answer. Check your connection, then try again.';
  if (error instanceof LeaseholdError) return sentence(error.detail, zone);
  return sentence(error instanceof Error ? error.message : String(error), zone);
}

export function isNotFound(error: unknown): boolean {
  return error instanceof LeaseholdError && error.code === 'not-found';
}
