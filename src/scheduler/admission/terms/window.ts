// Reads and checks the start and the end in a request for a lease.
import { BOUNDS, START_GRACE_SECONDS } from '../../../model/bounds.ts';
import { invalid } from '../../../model/refusal.ts';
import { formatDuration } from '../../../model/time/durations.ts';
import { formatInstant, type Moment, resolveMoment } from '../../../model/time/instants.ts';

/** The two ways in which a request can give its end. An `end` of null means until released. */
export interface EndInput {
  readonly end?: Moment | null | undefined;
  readonly durationSeconds?: number | undefined;
}

export function checkHorizon(path: string, time: number, now: number): void {
  if (time <= now + BOUNDS.horizonSeconds) return;
  throw invalid(
    path,
    `it is more than ${formatDuration(BOUNDS.horizonSeconds)} ahead (horizon); choose an earlier time`,
    { kind: 'beyond-horizon' },
  );
}

/** Returns the start that was asked for, which may be a little in the past. A duration counts from it. */
export function askedStart(start: Moment, now: number): number {
  const asked = resolveMoment(start, now);
  if (asked < now - START_GRACE_SECONDS) {
    throw invalid('start', `${formatInstant(asked)} is in the past; choose a later time, or "now"`, {
      kind: 'in-the-past',
    });
  }
  checkHorizon('start', asked, now);
  return asked;
}

/** Returns the end that a request gives, or undefined if it gives none. */
export function askedEnd(
  { end, durationSeconds }: EndInput,
  start: number,
  now: number,
): number | null | undefined {
  if (durationSeconds === undefined) return end === null || end === undefined ? end : resolveMoment(end, now);
  if (end !== undefined) throw invalid('duration', 'give either end or duration, not both');
  return start + durationSeconds;
}

export function checkEnd(start: number, end: number | null, now: number, isRenewed: boolean): void {
  if (end === null) {
    if (!isRenewed) throw invalid('end', 'it may be null only with renewWithin, so that a lost lease ends');
  } else if (end <= Math.max(start, now)) {
    const bound = start >= now ? `the start, ${formatInstant(start)}` : 'now';
    throw invalid('end', `${formatInstant(end)} is not after ${bound}; choose a later end`, {
      kind: start >= now ? 'before-start' : 'in-the-past',
    });
  } else checkHorizon('end', end, now);
}
