import { RRuleTemporal } from 'rrule-temporal';
import { Temporal } from 'temporal-polyfill';
import { BOUNDS } from '../bounds.ts';
import { formatDuration } from '../durations.ts';
import { formatInstant, parseMoment } from '../instants.ts';
import { ParseError } from '../refusal.ts';
import { DAY } from '../time-units.ts';
import { type Rule, tooManyOccurrences } from './rule.ts';
import { instantAt, wallTimeAt } from './wall-clock.ts';

/** Periods, and times within them, that are looked at before a rule is given up. */
const SEARCH_STEPS = 10_000;
/** BYSETPOS has the library build each time that it passes over, which is slow. */
const POSITION_STEPS = 5000;
/** After clocks go back, an earlier instant can have a later wall time, by at most this. */
const LONGEST_CHANGE_SECONDS = 3 * 3600;

const SHORT_FREQUENCIES = ['HOURLY', 'MINUTELY', 'SECONDLY'];
const CALENDAR_PARTS = ['BYMONTH', 'BYYEARDAY', 'BYMONTHDAY', 'BYDAY', 'BYHOUR'];

function pastHorizon(cause: string): ParseError {
  return new ParseError(
    `${cause} the ${formatDuration(BOUNDS.horizonSeconds)} that can be booked ahead (horizon); end it sooner, or check its BY parts`,
  );
}

/** UNTIL is an instant if it ends in Z, and otherwise a local time, or the whole of a local day. */
function untilOf(text: string, timeZone: string): number {
  const date = text.replace(/^(\d{4})(\d\d)(\d\d).*/, '$1-$2-$3');
  const time = text.slice(9, 15).replace(/(\d\d)(\d\d)(\d\d)/, '$1:$2:$3');
  const shown = Number(parseMoment(`${date}T${time || '00:00:00'}Z`));
  if (text.endsWith('Z')) return shown;
  return time ? instantAt(shown, timeZone) : instantAt(shown + DAY, timeZone) - 1;
}

/** The library drops a time that a clock change skips, so it is only ever shown UTC, which has none. */
function wallTimes(rule: Rule, from: number, to: number, most: number): number[] {
  const pattern = [...rule].filter(([name]) => name !== 'COUNT' && name !== 'UNTIL');
  const parts = [...pattern, ['UNTIL', formatInstant(to).replace(/[-:]/g, '')]];
  try {
    return new RRuleTemporal({
      rruleString: `RRULE:${parts.map((part) => part.join('=')).join(';')}`,
      dtstart: Temporal.Instant.fromEpochMilliseconds(from * 1000).toZonedDateTimeISO('UTC'),
      strict: true,
      maxIterations: SEARCH_STEPS,
      maxCandidateEvaluations: rule.has('BYSETPOS') ? POSITION_STEPS : SEARCH_STEPS,
    })
      .all((_, index) => index < most)
      .map(({ epochMilliseconds }) => epochMilliseconds / 1000);
  } catch (error) {
    const { message } = error as Error;
    throw new ParseError(
      message.startsWith('Maximum')
        ? 'it matches too seldom to search for its occurrences; check its BY parts, or use a longer FREQ'
        : `it is not a valid RRULE (${message}); correct it`,
    );
  }
}

/** "Every two hours" counts elapsed time. A rule that names days or hours follows the local clock. */
function countsElapsedTime(rule: Rule): boolean {
  return SHORT_FREQUENCIES.includes(rule.get('FREQ') ?? '') && !CALENDAR_PARTS.some((part) => rule.has(part));
}

/** The instants that a rule gives from `start` on, in order. `start` is one of them only if the rule gives it. */
export function expandRule(rule: Rule, start: number, timeZone: string, now: number): number[] {
  const horizon = now + BOUNDS.horizonSeconds;
  const until = rule.get('UNTIL');
  const last = until === undefined ? horizon : untilOf(until, timeZone);
  if (last > horizon) throw pastHorizon('UNTIL is past');
  if (last < start) return [];
  const most = Number(rule.get('COUNT') ?? BOUNDS.occurrences + 1);
  const from = wallTimeAt(start, timeZone);
  const isElapsed = countsElapsedTime(rule);
  const to = isElapsed ? from + last - start : wallTimeAt(last, timeZone) + LONGEST_CHANGE_SECONDS;
  const starts = wallTimes(rule, from, to, most)
    .map((wallTime) => (isElapsed ? start + wallTime - from : instantAt(wallTime, timeZone, start)))
    .filter((instant) => instant <= last)
    .sort((a, b) => a - b);
  if (starts.length > BOUNDS.occurrences) throw tooManyOccurrences();
  if (until === undefined && starts.length < most)
    throw pastHorizon(`only ${starts.length} of its ${most} occurrences fall within`);
  return starts;
}
