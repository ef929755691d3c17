// Reads a calendar's iCalendar export. An event has no fields for a host or GPUs, so they are found in its texts.
import ICAL from 'ical.js';
import { ParseError } from '../../model/refusal.ts';
import { DAY } from '../../model/time/durations.ts';
import { checkTimeZone, formatInstant, instantAt } from '../../model/time/instants.ts';
import { groupBy } from '../../model/values/lists.ts';
import { clipped, quote } from '../../model/values/quoting.ts';
import { type Problem, Problems, refuse } from '../problems.ts';
import { type SkippedRow, tidy } from '../tables/table.ts';
import {
  type Booking,
  type BookingFile,
  type BookingOptions,
  checkBookingCount,
  type Gpus,
  readGpuIndexes,
} from './booking.ts';

const DEFAULT_REPEAT_SECONDS = 366 * DAY;
/** Past occurrences must be stepped through too, so they have a bound of their own. */
const MOST_OCCURRENCES = 200_000;
const LONGEST_TEXT = 2000;
/** Matches the blanks that an editor leaves at the end of a line. Before a fold they are part of the text. */
const TRAILING_BLANKS = /(?<![ \t])[ \t]+(?=\n(?![ \t]))/g;
const GPU_COUNT =
  /(?<![\w.-])(\d{1,4}) ?(?:[x×] ?(?=\p{L})|[x×]? ?gpus?\b)|\bgpus? ?[:=x×] ?(\d{1,4})\b(?![,-]\d)/iu;
const GPU_INDEXES = /\bgpus?:? #?(\d{1,4}(?: ?[,+&–-] ?\d{1,4})*)\b/i;

export function isCalendar(text: string): boolean {
  return /^\s*BEGIN:VCALENDAR/i.test(text);
}

function wallTimeOf({ year, month, day, hour, minute, second }: ICAL.Time): number {
  return Date.UTC(year, month - 1, day, hour, minute, second) / 1000;
}

/** A zone whose rules come from the system, because many exports name a zone and do not define it. */
class SystemZone extends ICAL.Timezone {
  override utcOffset(time: ICAL.Time): number {
    const wallTime = wallTimeOf(time);
    return wallTime - instantAt(wallTime, this.tzid);
  }
}

class Calendar extends ICAL.Component {
  private readonly zones = new Map<string, ICAL.Timezone>();

  override getTimeZoneByID(tzid: string): ICAL.Timezone {
    const zone = this.zones.get(tzid) ?? super.getTimeZoneByID(tzid);
    if (zone) return zone;
    checkTimeZone(tzid);
    return this.zones.set(tzid, new SystemZone({ tzid })).get(tzid) as ICAL.Timezone;
  }
}

/** The library never returns from some rules that match no time. No calendar program writes one of this kind. */
function checkRule({ freq, interval, parts }: ICAL.Recur): void {
  if (freq === 'MONTHLY' || freq === 'YEARLY') return;
  const mayNameDays = freq === 'WEEKLY' || (freq === 'DAILY' && interval === 1);
  const isPlain = Object.keys(parts).every((part) => part === 'BYDAY' && mayNameDays);
  if (isPlain && ['HOURLY', 'DAILY', 'WEEKLY'].includes(freq)) return;
  throw new ParseError('its rule of repetition is too unusual; make it daily, weekly or monthly');
}

function textOf(component: ICAL.Component, name: string): string {
  return tidy(String(component.getFirstPropertyValue(name) ?? '').slice(0, LONGEST_TEXT));
}

function gpusIn(text: string): Gpus | undefined {
  const [, before, after] = GPU_COUNT.exec(text) ?? [];
  const count = Number(before ?? after);
  if (count > 0) return { count };
  const [, indexes] = GPU_INDEXES.exec(text) ?? [];
  return indexes === undefined ? undefined : readGpuIndexes(indexes);
}

type Terms = Pick<Booking, 'user' | 'hosts' | 'gpus' | 'note'>;

class CalendarReader {
  readonly bookings: Booking[] = [];
  readonly skipped: SkippedRow[] = [];
  readonly warnings: Problem[] = [];
  past = 0;
  private occurrences = 0;
  private readonly options: BookingOptions;
  private readonly termsByEvent = new Map<ICAL.Component, Terms | null>();

  constructor(options: BookingOptions) {
    this.options = options;
  }

  private secondsOf(time: ICAL.Time): number {
    const hasZone = !time.isDate && time.zone !== ICAL.Timezone.localTimezone;
    return hasZone ? time.toUnixTime() : instantAt(wallTimeOf(time), this.options.timeZone);
  }

  /** The title comes first, because one person often enters the bookings of others. */
  private userOf(event: ICAL.Component): string {
    const { directory } = this.options;
    const people = (name: string): string[] =>
      event.getAllProperties(name).flatMap((property) => {
        const names = [
          String(property.getFirstValue()).replace(/^mailto:/i, ''),
          property.getFirstParameter('cn'),
        ];
        return names.find((each) => each && directory.knowsPerson(each)) ?? [];
      });
    const title = textOf(event, 'summary');
    const names = [directory.namesIn(title), people('organizer'), people('attendee')].find(
      (list) => list.length > 0,
    );
    const users = new Set(names?.map((name) => directory.user(name)));
    return users.size === 1 ? ([...users][0] as string) : directory.user(title);
  }

  /** Returns what an event books, or null if it is no booking. */
  private termsOf(event: ICAL.Component, place: string): Terms | null {
    const { directory, host } = this.options;
    const texts = ['location', 'summary', 'description'].map((name) => textOf(event, name));
    const calendarName = event.parent ? textOf(event.parent, 'x-wr-calname') : '';
    const named = texts.map((text) => directory.hostsIn(text)).find((list) => list.length > 0);
    const hosts = named ?? (host === undefined ? directory.hostsIn(calendarName) : directory.hostList(host));
    const gpus = texts.map(gpusIn).find(Boolean) ?? null;
    const note = textOf(event, 'summary');
    if (hosts.length > 0 || gpus) return { user: this.userOf(event), hosts, gpus, note };
    this.skipped.push({ place, reason: 'names no host and no GPUs', text: note });
    return null;
  }

  private add({ component }: ICAL.Event, from: ICAL.Time, to: ICAL.Time, place: string): void {
    if (textOf(component, 'status').toUpperCase() === 'CANCELLED') return;
    const [start, end] = [this.secondsOf(from), this.secondsOf(to)];
    if (Math.max(start, end) <= this.options.now) return void this.past++;
    if (!this.termsByEvent.has(component)) this.termsByEvent.set(component, this.termsOf(component, place));
    const terms = this.termsByEvent.get(component);
    if (!terms) return;
    if (end <= start) throw new ParseError('it has no end after its start; give it one');
    this.bookings.push({ ...terms, place, start, end });
    checkBookingCount(this.bookings);
  }

  /** Reads one event, with the events that change single occurrences of it. */
  read(component: ICAL.Component, exceptions: ICAL.Component[], place: string): void {
    const event = new ICAL.Event(component, { exceptions, strictExceptions: false });
    if (!event.startDate) throw new ParseError('it has no start; give it one');
    if (event.isRecurring()) this.addOccurrences(event, place);
    else this.add(event, event.startDate, event.endDate, place);
  }

  private addOccurrences(event: ICAL.Event, place: string): void {
    const { component } = event;
    for (const rule of component.getAllProperties('rrule')) checkRule(rule.getFirstValue() as ICAL.Recur);
    const { now, until = now + DEFAULT_REPEAT_SECONDS } = this.options;
    const times = event.iterator();
    for (let time = times.next(); time; time = times.next()) {
      if (++this.occurrences > MOST_OCCURRENCES)
        refuse(`its events repeat more than ${MOST_OCCURRENCES} times; export fewer years`);
      if (this.secondsOf(time) >= until) {
        const message = `it is booked only until ${formatInstant(until).slice(0, 10)}, though it repeats for longer`;
        if (this.termsByEvent.get(component)) this.warnings.push({ place, message });
        return;
      }
      const { item, startDate, endDate } = event.getOccurrenceDetails(time);
      this.add(item, startDate, endDate, place);
    }
  }
}

/** The library throws plain errors for what it cannot read, and reads a value only when it is asked for. */
function asParseError<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof ParseError || !(error instanceof Error) || 'problems' in error) throw error;
    throw new ParseError(`it is not valid iCalendar (${clipped(error.message)}); export the calendar again`);
  }
}

export function readCalendar(text: string, options: BookingOptions): BookingFile {
  const problems = new Problems();
  const parsed =
    problems.attempt({}, () =>
      asParseError((): unknown[] => ICAL.parse(text.trim().replace(TRAILING_BLANKS, ''))),
    ) ?? [];
  const calendars = (typeof parsed[0] === 'string' ? [parsed] : parsed).map(
    (each) => new Calendar(each as unknown[]),
  );
  const events = calendars.flatMap((calendar) => calendar.getAllSubcomponents('vevent'));
  const reader = new CalendarReader(options);
  const isException = (event: ICAL.Component): boolean => event.hasProperty('recurrence-id');
  for (const alike of groupBy(events, (event) => textOf(event, 'uid') || event).values()) {
    const [exceptions, mains] = [alike.filter(isException), alike.filter((event) => !isException(event))];
    for (const event of mains.length > 0 ? mains : exceptions) {
      const place = `event ${quote(textOf(event, 'summary'))}`;
      problems.attempt({ place }, () =>
        asParseError(() => reader.read(event, isException(event) ? [] : exceptions, place)),
      );
    }
  }
  problems.throwIfAny();
  if (events.length === 0) refuse('the calendar has no events; export the one that has the bookings');
  const { bookings, past, skipped, warnings } = reader;
  return {
    bookings,
    past,
    reading: { rows: events.length, manner: ['iCalendar'], skipped, columns: [], warnings },
  };
}
