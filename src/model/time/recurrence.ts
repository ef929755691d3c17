import { RRuleTemporal } from 'rrule-temporal';
import { Temporal } from 'temporal-polyfill';
import { BOUNDS } from '../bounds.ts';
import { ParseError } from '../refusal.ts';
import { quote } from '../values/quoting.ts';
import { DAY, formatDuration } from './durations.ts';
import { formatInstant, instantAt, parseMoment, wallTimeAt } from './instants.ts';

const FREQUENCIES = ['YEARLY', 'MONTHLY', 'WEEKLY', 'DAILY', 'HOURLY', 'MINUTELY', 'SECONDLY'];

/** The parts of a checked RRULE, by name. It has FREQ, and either COUNT or UNTIL. */
export type Rule = ReadonlyMap<string, string>;

interface Syntax {
  readonly accepts: (value: string) => boolean;
  readonly expected: string;
}

function matching(pattern: RegExp, expected: string): Syntax {
  return { accepts: (value) => pattern.test(value), expected };
}

function listOf({ accepts, expected }: Syntax): Syntax {
  return { accepts: (values) => values.split(',').every(accepts), expected };
}

function numbers(least: number, most: number): Syntax {
  return listOf({
    accepts: (value) =>
      /^[+-]?\d{1,3}$/.test(value) && +value >= least && +value <= most && (+value !== 0 || least === 0),
    expected: `numbers from ${least} to ${most}${least < 0 ? ', except 0' : ''}`,
  });
}

/** The library that expands a rule ignores what it cannot read, so each part is checked here first. */
const SYNTAX = new Map<string, Syntax>([
  ['FREQ', { accepts: (value) => FREQUENCIES.includes(value), expected: `one of ${FREQUENCIES.join(', ')}` }],
  ['COUNT', matching(/^0*[1-9]\d*$/, 'a whole number from 1 up')],
  ['UNTIL', matching(/^\d{8}(T\d{6}Z?)?$/, 'a time like 20270630T090000Z, or a date like 20270630')],
  ['INTERVAL', matching(/^0*[1-9]\d{0,5}$/, 'a whole number from 1 to 999999')],
  ['BYMONTH', numbers(1, 12)],
  ['BYWEEKNO', numbers(-53, 53)],
  ['BYYEARDAY', numbers(-366, 366)],
  ['BYMONTHDAY', numbers(-31, 31)],
  [
    'BYDAY',
    listOf(matching(/^([+-]?(0?[1-9]|[1-4]\d|5[0-3]))?(MO|TU|WE|TH|FR|SA|SU)$/, 'days like MO,WE or -1FR')),
  ],
  ['BYHOUR', numbers(0, 23)],
  ['BYMINUTE', numbers(0, 59)],
  ['BYSECOND', numbers(0, 59)],
  ['BYSETPOS', numbers(-366, 366)],
  ['WKST', matching(/^(MO|TU|WE|TH|FR|SA|SU)$/, 'a day like MO')],
]);

function readPart(part: string): [name: string, value: string] {
  const [, name = '', value = ''] = /^(\w+)=(.*)$/.exec(part) ?? [];
  const syntax = SYNTAX.get(name);
  if (!syntax) {
    throw new ParseError(
      `${quote(part)} is not part of an RRULE; write it like "FREQ=WEEKLY;BYDAY=MO,WE;COUNT=10"`,
    );
  }
  if (!syntax.accepts(value)) throw new ParseError(`${name} takes ${syntax.expected}`);
  return [name, [...new Set(value.split(','))].join(',')];
}

function tooManyOccurrences(): ParseError {
  return new ParseError(`it gives more than ${BOUNDS.occurrences} leases (occurrences); end it sooner`);
}

/** Reads an RRULE of RFC 5545, in either case, with or without `RRULE:`. */
export function parseRule(text: string): Rule {
  if (text.length > BOUNDS.textLength)
    throw new ParseError(`a rule has at most ${BOUNDS.textLength} characters (textLength); shorten it`);
  const rule = new Map<string, string>();
  const parts = text
    .trim()
    .toUpperCase()
    .replace(/^RRULE:/, '')
    .split(';');
  for (const [name, value] of parts
    .map((part) => part.trim())
    .filter(Boolean)
    .map(readPart)) {
    if (rule.has(name)) throw new ParseError(`${name} is given twice; keep one`);
    rule.set(name, value);
  }
  if (!rule.has('FREQ')) throw new ParseError('it does not say how often; add FREQ, such as FREQ=WEEKLY');
  if (rule.has('COUNT') && rule.has('UNTIL')) throw new ParseError('give either COUNT or UNTIL, not both');
  if (!rule.has('COUNT') && !rule.has('UNTIL')) throw new ParseError('it never ends; add COUNT or UNTIL');
  if (Number(rule.get('COUNT')) > BOUNDS.occurrences) throw tooManyOccurrences();
  return rule;
}

/** The most periods, and times within them, that are examined before a rule is refused. */
const SEARCH_STEPS = 10_000;
/** With BYSETPOS the library builds every time that it skips, which is slow, so it gets fewer steps. */
const POSITION_STEPS = 5000;
/**
 * After clocks go back, an earlier instant can have a later wall time. This is the largest such difference.
 */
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

/**
 * Passes a rule's wall times to `take`, in order, until that returns false. The library drops a time that a
 * clock change skips, so it is only given UTC, which has no clock changes.
 */
function visitWallTimes(rule: Rule, from: number, to: number, take: (wallTime: number) => boolean): void {
  const pattern = [...rule].filter(([name]) => name !== 'COUNT' && name !== 'UNTIL');
  const parts = [...pattern, ['UNTIL', formatInstant(to).replace(/[-:]/g, '')]];
  try {
    new RRuleTemporal({
      rruleString: `RRULE:${parts.map((part) => part.join('=')).join(';')}`,
      dtstart: Temporal.Instant.fromEpochMilliseconds(from * 1000).toZonedDateTimeISO('UTC'),
      strict: true,
      maxIterations: SEARCH_STEPS,
      maxCandidateEvaluations: rule.has('BYSETPOS') ? POSITION_STEPS : SEARCH_STEPS,
    }).all(({ epochMilliseconds }) => take(epochMilliseconds / 1000));
  } catch (error) {
    const { message } = error as Error;
    throw new ParseError(
      message.startsWith('Maximum')
        ? 'it matches too seldom to search for its occurrences; check its BY parts, or use a longer FREQ'
        : `it is not a valid RRULE (${message}); correct it`,
    );
  }
}

/**
 * Returns the spans of wall time to expand a rule over. The library goes by the years of a span, but a year's
 * last week can reach three days into January, and its first week three days back into December.
 */
function spansOf(rule: Rule, from: number, to: number): [from: number, to: number][] {
  if (!rule.has('BYWEEKNO')) return [[from, to]];
  const fourthOfJanuary = Date.UTC(new Date(from * 1000).getUTCFullYear(), 0, 4) / 1000;
  const main: [number, number] = [from, to + 7 * DAY];
  // Going back by whole weeks keeps the weekday, which a rule without BYDAY takes from its start.
  return from < fourthOfJanuary ? [[from - 52 * 7 * DAY, fourthOfJanuary - 1], main] : [main];
}

/** "Every two hours" counts elapsed time. A rule that names days or hours follows the local clock. */
export function countsElapsedTime(rule: Rule): boolean {
  return SHORT_FREQUENCIES.includes(rule.get('FREQ') ?? '') && !CALENDAR_PARTS.some((part) => rule.has(part));
}

export interface RuleStart {
  readonly start: number;
  /** The local time that the rule names. Clocks show a later one at `start` if a clock change skips it. */
  readonly wallTime: number;
}

/**
 * Returns the instants that a rule gives from `start` on, in order and each once. `start` is one of them only if it matches
 * the rule.
 */
export function expandRule(rule: Rule, start: number, timeZone: string, now: number): RuleStart[] {
  const horizon = now + BOUNDS.horizonSeconds;
  const until = rule.get('UNTIL');
  const last = until === undefined ? horizon : untilOf(until, timeZone);
  if (last > horizon) throw pastHorizon('UNTIL is past');
  if (last < start) return [];
  const most = Number(rule.get('COUNT') ?? BOUNDS.occurrences + 1);
  const from = wallTimeAt(start, timeZone);
  const isElapsed = countsElapsedTime(rule);
  const to = isElapsed ? from + last - start : wallTimeAt(last, timeZone) + LONGEST_CHANGE_SECONDS;
  const found = new Map<number, RuleStart>();
  const take = (wallTime: number): boolean => {
    if (wallTime < from || found.size >= most) return found.size < most;
    const instant = isElapsed ? start + wallTime - from : instantAt(wallTime, timeZone, start);
    // Of two local times that a clock change makes one instant, the later is the one that exists.
    if (instant <= last) found.set(instant, { start: instant, wallTime });
    return true;
  };
  for (const span of spansOf(rule, from, to)) visitWallTimes(rule, ...span, take);
  const starts = [...found.values()].sort((a, b) => a.start - b.start);
  if (starts.length > BOUNDS.occurrences) throw tooManyOccurrences();
  if (until === undefined && starts.length < most)
    throw pastHorizon(`only ${starts.length} of its ${most} occurrences fall within`);
  return starts;
}

/** Returns how far the local clock advances in a window, or the elapsed time if the clock ends no further on. */
export function localLength(start: number, end: number, timeZone: string): number {
  const seconds = wallTimeAt(end, timeZone) - wallTimeAt(start, timeZone);
  return seconds > 0 ? seconds : end - start;
}

/**
 * Returns the end of an occurrence that lasts `seconds` on the local clock. If a clock change leaves nothing
 * of it, it lasts that long in elapsed time.
 */
export function localEndOf({ start, wallTime }: RuleStart, seconds: number, timeZone: string): number {
  const end = instantAt(wallTime + seconds, timeZone, start + 1);
  return end > start ? end : start + seconds;
}

/** Returns the start from which `localEndOf` gives this window, or undefined if there is none. */
export function ruleStartOf(
  start: number,
  end: number,
  seconds: number,
  timeZone: string,
): RuleStart | undefined {
  const beforeAnyChange = wallTimeAt(start - DAY, timeZone) + DAY;
  return [wallTimeAt(start, timeZone), beforeAnyChange]
    .map((wallTime) => ({ start, wallTime }))
    .find(
      (at) => instantAt(at.wallTime, timeZone, start) === start && localEndOf(at, seconds, timeZone) === end,
    );
}
