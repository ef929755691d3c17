import { formatInstant, type Moment, resolveMoment } from '../../model/time/instants.ts';
import type { Clock } from '../../terminal/clock.ts';
import { reading } from '../../terminal/flags.ts';
import { parseTypedTime } from '../time/typed-time.ts';

export const TIME_NOTES = `Times are in your zone: now, 9am, "tomorrow 9:00", "friday 14:00", "in 2h",
"2027-03-01 09:00". An end such as 5pm or friday is the first after the start.`;

interface TypedTime {
  readonly seconds: number;
  /** As the API takes it. */
  readonly text: string;
}

/** Reads the time that a flag gave, if it gave one. An end passes the `start` that it follows. */
export function timeOf(flag: string, text: string, clock: Clock, start?: number): TypedTime;
export function timeOf(
  flag: string,
  text: string | undefined,
  clock: Clock,
  start?: number,
): TypedTime | undefined;
export function timeOf(
  flag: string,
  text: string | undefined,
  clock: Clock,
  start?: number,
): TypedTime | undefined {
  if (text === undefined) return undefined;
  const moment: Moment = reading(flag, () => parseTypedTime(text, clock, start));
  return {
    seconds: resolveMoment(moment, clock.now),
    text: moment === 'now' ? moment : formatInstant(moment),
  };
}
