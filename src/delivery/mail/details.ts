import { Temporal } from 'temporal-polyfill';
import type { Allocation } from '../../model/allocation.ts';
import { formatResources } from '../../model/values/amounts.ts';

const MOST_LINES = 50;
const MOST_ITEMS = 16;
const WEEKDAYS = 'Mon Tue Wed Thu Fri Sat Sun'.split(' ');
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

/** A user's text on one line, so that it can forge neither a header nor a paragraph of ours. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, ' ');
}

/** `Mon 1 Mar 2027, 09:00 UTC+01:00`. An offset leaves no doubt, where `CST` or a repeated hour would. */
export function timeIn(timeZone: string, seconds: number): string {
  const at = Temporal.Instant.fromEpochMilliseconds(seconds * 1000).toZonedDateTimeISO(timeZone);
  const clock = at.toPlainTime().toString({ smallestUnit: at.second === 0 ? 'minute' : 'second' });
  const zone = at.offsetNanoseconds === 0 ? 'UTC' : `UTC${at.offset}`;
  return `${WEEKDAYS[at.dayOfWeek - 1]} ${at.day} ${MONTHS[at.month - 1]} ${at.year}, ${clock} ${zone}`;
}

function atMost(texts: readonly string[], most: number): string[] {
  return texts.length > most ? [...texts.slice(0, most), `and ${texts.length - most} more`] : [...texts];
}

function lineOf({ provider, resources, items = {}, whole, role, broken }: Allocation): string {
  const named = Object.entries(items).map(([name, own]) => `${name} ${atMost(own, MOST_ITEMS).join(', ')}`);
  const share = whole ? ['whole host'] : [formatResources(resources), ...named];
  return oneLine(`${provider}: ${[...share, role ?? [], broken ? 'BROKEN' : []].flat().join('; ')}`);
}

/** A line for each allocation, the broken ones first. */
export function placesOf(allocations: readonly Allocation[]): string {
  const ordered = allocations.toSorted((a, b) => Number(b.broken ?? false) - Number(a.broken ?? false));
  return atMost(ordered.map(lineOf), MOST_LINES)
    .map((line) => `  ${line}`)
    .join('\n');
}
