import { Option } from 'commander';
import type { LeaseRequest } from '../../client/index.ts';
import type { Clock } from '../../terminal/clock.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { duration, flag, once } from '../../terminal/flags.ts';
import { timeOf } from './time.ts';

export interface WindowFlags {
  readonly start?: string;
  readonly end?: string;
  readonly for?: string;
  readonly untilReleased?: boolean;
}

export function windowFlags(start: string): Option[] {
  return [
    flag('-s, --start <time>', start),
    flag('-e, --end <time>', 'when it ends').conflicts(['for', 'untilReleased']),
    flag('-f, --for <duration>', 'how long it lasts, such as 90m or 3d', once(duration)).conflicts(
      'untilReleased',
    ),
    new Option('--until-released', 'give it no end; it must have --renew-within'),
  ];
}

export interface SearchFlags {
  readonly notBefore?: string;
  readonly notAfter?: string;
}

type Window = Pick<LeaseRequest, 'start' | 'end' | 'duration' | 'notBefore' | 'notAfter'>;

export function searchFlags(): Option[] {
  return [
    flag('--not-before <time>', 'look for a start, or move up to one, from this time on'),
    flag('--not-after <time>', 'look only for windows that end by this time'),
  ];
}

export function searchFrom(flags: SearchFlags, clock: Clock): SearchFlags {
  const notBefore = timeOf('--not-before', flags.notBefore, clock);
  const notAfter = timeOf('--not-after', flags.notAfter, clock, notBefore?.seconds);
  return { notBefore: notBefore?.text, notAfter: notAfter?.text };
}

export function isEarliest(start: string | undefined): boolean {
  return start?.trim().toLowerCase() === 'earliest';
}

/**
 * Returns the window of a new lease. Without --start, the start is `earliest` if --not-before or --not-after
 * is given, and otherwise `usualStart`.
 */
export function windowFrom(
  flags: WindowFlags & SearchFlags & { readonly renewWithin?: string; readonly moveUp?: unknown },
  clock: Clock,
  usualStart: 'now' | 'earliest' = 'now',
): Window {
  if (flags.end === undefined && flags.for === undefined && !flags.untilReleased) {
    throw usageFailure(
      'Say how long you need it, with --for (such as --for 8h) or --end (such as --end "friday 5pm").',
    );
  }
  if (flags.untilReleased && flags.renewWithin === undefined) {
    throw usageFailure(
      '--until-released needs --renew-within (such as 10m), so that a forgotten lease ends.',
    );
  }
  const isBounded = (flags.notBefore ?? flags.notAfter) !== undefined;
  const typed = flags.start ?? (isBounded ? 'earliest' : usualStart);
  const open = flags.untilReleased ? null : undefined;
  if (isEarliest(typed)) {
    if (flags.end === undefined)
      return { start: 'earliest', end: open, duration: flags.for, ...searchFrom(flags, clock) };
    throw usageFailure(
      '--end: a search for a start needs a length. Give --for, and --not-after to bound the end.',
    );
  }
  // --not-before also bounds how far a lease moves up.
  if (flags.notAfter !== undefined || (isBounded && !flags.moveUp))
    throw usageFailure(
      '--not-before and --not-after bound a search for a start. Leave out --start, or them.',
    );
  const start = timeOf('--start', typed, clock);
  return {
    start: start.text,
    notBefore: searchFrom(flags, clock).notBefore,
    end: timeOf('--end', flags.end, clock, start.seconds)?.text ?? open,
    duration: flags.for,
  };
}
