import { DAY, HOUR, MINUTE } from '../../model/time/durations.ts';
import { type Clock, weekdayOf } from '../../terminal/clock.ts';

const WEEK = 7 * DAY;
/** 1970 began on a Thursday, and weeks should begin on a Monday. */
const FIRST_MONDAY = 4 * DAY;
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const ROUND_SECONDS = [
  ...[1, 2, 5, 10, 15, 30],
  ...[1, 2, 5, 10, 15, 20, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 4, 6, 8, 12].map((count) => count * HOUR),
  ...[1, 2].map((count) => count * DAY),
  ...[1, 2, 4, 8, 16, 32, 64, 128].map((count) => count * WEEK),
];

export interface Range {
  readonly start: number;
  readonly end: number;
}

/** A value that is constant over a range. */
export interface Step extends Range {
  readonly value: number;
}

/** Cuts a range into columns of a round length, which begin at round times on the person's clock. */
export class Axis {
  readonly columnSeconds: number;
  private readonly origin: number;
  private readonly columns: number;
  private readonly range: Range;
  private readonly clock: Clock;

  constructor(range: Range, width: number, clock: Clock) {
    const least = (range.end - range.start) / (width - 1);
    this.range = range;
    this.clock = clock;
    this.columnSeconds = ROUND_SECONDS.find((seconds) => seconds >= least) ?? Math.ceil(least / WEEK) * WEEK;
    this.origin = range.start - this.since(range.start, this.columnSeconds);
    this.columns = Math.ceil((range.end - this.origin) / this.columnSeconds);
  }

  /**
   * Returns a value for each column. Where several steps touch a column, `pick` chooses between their values.
   */
  sample(steps: Iterable<Step>, initial: number, pick: (a: number, b: number) => number): number[] {
    const values: number[] = new Array(this.columns).fill(initial);
    for (const { start, end, value } of steps) {
      const first = Math.floor((Math.max(start, this.range.start) - this.origin) / this.columnSeconds);
      const last = Math.ceil((Math.min(end, this.range.end) - this.origin) / this.columnSeconds);
      if (end <= this.range.start || start >= this.range.end) continue;
      for (let column = first; column < last; column++)
        values[column] = pick(values[column] ?? initial, value);
    }
    return values;
  }

  /** Returns the line with its tick marks, and the labels that go under or over it. */
  ruler(tick: string): { line: string; labels: string } {
    const every = this.tickSeconds();
    let [line, labels] = ['', ''];
    for (let column = 0; column < this.columns; column++) {
      // A column is judged by its middle, so that it keeps its tick when a clock change shifts it by an hour.
      const middle = this.origin + Math.floor((column + 0.5) * this.columnSeconds);
      const isTick = this.period(middle, every) !== this.period(middle - this.columnSeconds, every);
      const label = isTick ? this.label(middle - this.since(middle, every), every) : '';
      line += label ? tick : '─';
      const hasRoom = (column === 0 || labels.length < column) && column + label.length <= this.columns;
      if (label && hasRoom) labels = labels.padEnd(column) + label;
    }
    return { line, labels };
  }

  private tickSeconds(): number {
    const { columnSeconds } = this;
    const fits = (seconds: number): boolean =>
      seconds % columnSeconds === 0 &&
      seconds / columnSeconds > this.label(this.range.end, seconds).length + 1;
    return ROUND_SECONDS.find(fits) ?? 16 * columnSeconds;
  }

  /** Returns how long before `time` the person's clock last showed a multiple of `seconds`. */
  private since(time: number, seconds: number): number {
    return this.onWall(time) - this.period(time, seconds) * seconds;
  }

  private period(time: number, seconds: number): number {
    return Math.floor(this.onWall(time) / seconds);
  }

  private onWall(time: number): number {
    return time + this.clock.zoned(time).offsetNanoseconds / 1e9 - FIRST_MONDAY;
  }

  private label(time: number, everySeconds: number): string {
    // The middle of the day is on the right date even if the clocks change that night.
    const zoned = this.clock.zoned(everySeconds >= DAY ? time + 12 * HOUR : time);
    const date = `${zoned.day} ${MONTHS[zoned.month - 1]}`;
    if (everySeconds >= 8 * WEEK) return `${date} ${zoned.year}`;
    if (everySeconds >= WEEK) return date;
    const timeOfDay = zoned
      .toPlainTime()
      .toString({ smallestUnit: everySeconds < MINUTE ? 'second' : 'minute' });
    return everySeconds >= DAY || timeOfDay === '00:00' ? `${weekdayOf(zoned)} ${zoned.day}` : timeOfDay;
  }
}
