import { DAY, type Instant, instantOf, secondsOf } from './time.ts';

/**
 * The page is in English, but dates and clocks follow the user's variant of it, such as `en-US`. Node has a
 * `navigator` too, so it is read from `window`, which keeps the machine's language out of the tests.
 */
const LOCALE =
  globalThis.window?.navigator.languages.find((tag) => /^en(?:-[A-Z]{2})?$/.test(tag)) ?? 'en-GB';

export function isTimeZone(name: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone: name }));
  } catch {
    return false;
  }
}

/** Shows and reads times in one IANA zone. */
export class Zone {
  readonly name: string;
  private readonly now: () => number;
  private readonly formats = new Map<string, Intl.DateTimeFormat>();

  constructor(name: string, now: () => number) {
    this.name = name;
    this.now = now;
  }

  format(instant: Instant, options: Intl.DateTimeFormatOptions): string {
    const key = JSON.stringify(options);
    const format =
      this.formats.get(key) ?? new Intl.DateTimeFormat(LOCALE, { ...options, timeZone: this.name });
    this.formats.set(key, format);
    return format.format(secondsOf(instant) * 1000);
  }

  /** Returns how far the zone's clocks are ahead of UTC at an instant. */
  offsetSeconds(instant: Instant): number {
    const [, sign, hours = 0, minutes = 0] =
      /([+\-−])(\d\d):(\d\d)/.exec(this.format(instant, { timeZoneName: 'longOffset' })) ?? [];
    return (sign === '+' ? 1 : -1) * (Number(hours) * 3600 + Number(minutes) * 60) || 0;
  }

  /** Formats a day: `Mon 1 Mar`. The year is added unless it is the current one. */
  day(instant: Instant): string {
    const isThisYear = this.toInput(instant).slice(0, 4) === this.toInput(this.now()).slice(0, 4);
    const year = isThisYear ? undefined : 'numeric';
    return this.format(instant, { weekday: 'short', day: 'numeric', month: 'short', year }).replace(',', '');
  }

  /** Formats a time of day: `09:00`. */
  time(instant: Instant): string {
    return this.format(instant, { timeStyle: 'short' });
  }

  /** Formats a time of day. A time that a clock change repeats says which it is: `02:30 CEST`. */
  private exactTime(instant: Instant): string {
    const time = secondsOf(instant);
    const shift = this.offsetSeconds(time - DAY) - this.offsetSeconds(time + DAY);
    const isRepeated =
      shift > 0 && [time - shift, time + shift].some((other) => this.toInput(other) === this.toInput(time));
    if (!isRepeated) return this.time(time);
    return `${this.time(time)} ${this.format(time, { year: 'numeric', timeZoneName: 'short' }).split(' ').at(-1)}`;
  }

  /** Formats both: `Mon 1 Mar, 09:00`. */
  dayAndTime(instant: Instant): string {
    return `${this.day(instant)}, ${this.exactTime(instant)}`;
  }

  /** Formats a period: `Mon 1 Mar, 09:00 – 17:00`. A null end means "until released". */
  window(start: Instant, end: Instant | null): string {
    if (end === null) return `${this.dayAndTime(start)}, until released`;
    const isOneDay = this.day(start) === this.day(end);
    return `${this.dayAndTime(start)} – ${isOneDay ? this.exactTime(end) : this.dayAndTime(end)}`;
  }

  /** Returns the value for a `datetime-local` input: `2027-03-01T09:00`. */
  toInput(instant: Instant): string {
    return instantOf(secondsOf(instant) + this.offsetSeconds(instant)).slice(0, 16);
  }

  /**
   * Reads the value of a `datetime-local` input as seconds since 1970.
   * - If a clock change repeats the time, it returns the first.
   * - If a clock change skips the time, or the value is incomplete, it returns undefined.
   */
  fromInput(value: string): number | undefined {
    const asUtc = /^\d{4}-\d\d-\d\dT\d\d:\d\d$/.test(value) ? secondsOf(`${value}Z`) : Number.NaN;
    if (Number.isNaN(asUtc)) return undefined;
    return [asUtc - DAY, asUtc + DAY]
      .map((near) => asUtc - this.offsetSeconds(near))
      .find((seconds) => this.toInput(seconds) === value);
  }
}
