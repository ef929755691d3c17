// The pieces of text that all notices share.

import { Temporal } from 'temporal-polyfill';
import type { Allocation } from '../../model/allocation.ts';
import type { Holding } from '../../model/holding.ts';
import { formatResources } from '../../model/values/amounts.ts';

export const MOST_LINES = 50;
const MOST_ITEMS = 16;
const WEEKDAYS = 'Mon Tue Wed Thu Fri Sat Sun'.split(' ');
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

/** Puts a user's text on one line, so that it can forge neither a header nor a paragraph of ours. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, ' ');
}

/**
 * Formats a time like `Mon 1 Mar 2027, 09:00 UTC+01:00`. The offset is clear where a name such as `CST`, or
 * an hour that repeats, is not.
 */
export function timeIn(timeZone: string, seconds: number): string {
  const at = Temporal.Instant.fromEpochMilliseconds(seconds * 1000).toZonedDateTimeISO(timeZone);
  const clock = at.toPlainTime().toString({ smallestUnit: at.second === 0 ? 'minute' : 'second' });
  const zone = at.offsetNanoseconds === 0 ? 'UTC' : `UTC${at.offset}`;
  return `${WEEKDAYS[at.dayOfWeek - 1]} ${at.day} ${MONTHS[at.month - 1]} ${at.year}, ${clock} ${zone}`;
}

export function truncateList(texts: readonly string[], most: number): string[] {
  return texts.length > most ? [...texts.slice(0, most), `and ${texts.length - most} more`] : [...texts];
}

function lineOf({ provider, resources, items = {}, whole, role, broken }: Allocation): string {
  const named = Object.entries(items).map(
    ([name, own]) => `${name} ${truncateList(own, MOST_ITEMS).join(', ')}`,
  );
  const share = whole ? ['whole host'] : [formatResources(resources), ...named];
  return oneLine(`${provider}: ${[...share, role ?? [], broken ? 'BROKEN' : []].flat().join('; ')}`);
}

/** Returns a line for each allocation, with the broken ones first. */
export function allocationLines(allocations: readonly Allocation[]): string[] {
  const ordered = allocations.toSorted((a, b) => Number(b.broken ?? false) - Number(a.broken ?? false));
  return truncateList(ordered.map(lineOf), MOST_LINES).map((line) => `  ${line}`);
}

/** Names a lease, a job or an entry, as in `Lease "train"`. */
export function titleOf(noun: string, { id, name }: Pick<Holding, 'id' | 'name'>): string {
  return `${noun} ${name === null ? id.slice(0, 8) : `"${oneLine(name)}"`}`;
}

/** Formats a time in the reader's zone. */
export type TimeFormat = (seconds: number) => string;

/** What a notice says, by mail and in the list alike. */
export interface Wording {
  readonly subject: string;
  readonly facts: readonly string[];
  /** The route of the page on which to see it or act on it, such as `leases/ID`. */
  readonly path: string;
}
