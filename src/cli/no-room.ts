import { type Lease, LeaseholdError, type LeaseRequest, type Problem } from '../client/index.ts';
import { formatDuration, parseDuration } from '../model/time/durations.ts';
import { type Clock, secondsOf } from '../terminal/clock.ts';
import { explained } from './explain.ts';
import { retyped, without } from './retype.ts';
import type { Session } from './session.ts';

/** On the site, or under the project's limits. */
export function isNoRoom(error: unknown): error is LeaseholdError {
  return error instanceof LeaseholdError && (error.code === 'no-capacity' || error.code === 'limit-exceeded');
}

/** Waits for a change. If there is no room for it, the failure ends with the commands that `waysOut` names. */
export async function advising<T>(
  { command, clock }: Session,
  change: Promise<T>,
  waysOut: (problem: Problem) => readonly string[],
): Promise<T> {
  try {
    return await change;
  } catch (error) {
    throw isNoRoom(error) ? explained(error.problem, command, clock, waysOut(error.problem)) : error;
  }
}

/** As --for takes it. Nothing for a window with no end. */
export function lengthOf(
  { start, end, duration }: Pick<LeaseRequest, 'start' | 'end' | 'duration'>,
  clock: Clock,
): string | undefined {
  if (duration !== undefined) return formatDuration(parseDuration(duration));
  return end ? formatDuration(secondsOf(end) - secondsOf(start === 'now' ? clock.now : start)) : undefined;
}

/** What to run when a lease could not be given that `length`, or not at that time. */
export function waysToChange(
  lease: Lease,
  length: string | undefined,
  problem: Problem,
  { command, clock }: Session,
): string[] {
  const { latestEnd, earliestStart } = problem;
  const replaced = without('--by', '--until', '--or-latest', '--end', '--for');
  const edit = (changes: Record<string, string | undefined>): string =>
    retyped(command, { ...replaced, ...changes }, 'edit');
  const canGrow = latestEnd && lease.end !== null && latestEnd > lease.end;
  return [
    ...(canGrow
      ? [`To end then: ${edit({ '--until-released': undefined, '--end': clock.typed(latestEnd) })}`]
      : []),
    ...(earliestStart
      ? [`To start then: ${edit({ '--start': clock.typed(earliestStart), '--for': length })}`]
      : []),
  ];
}
