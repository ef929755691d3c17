// The flags that put a booking or a change on the waitlist, and the commands that a refusal suggests with them.
import { Option } from 'commander';
import type { LeaseRequest, Problem } from '../../client/index.ts';
import { parseDuration } from '../../model/time/durations.ts';
import { latestEndOfSooner, USUAL_MOVE_UP } from '../../model/waitlist.ts';
import { type Clock, secondsOf } from '../../terminal/clock.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { flag } from '../../terminal/flags.ts';
import type { Session } from '../session.ts';
import { lengthOf, retypeCommand, without } from '../suggestions.ts';

export interface WaitlistFlags {
  readonly waitlist?: boolean;
  readonly message?: string;
}

/** `conflicts` names the command's flags that make no sense for a request that may wait. */
export function waitlistFlags(...conflicts: string[]): Option[] {
  return [
    new Option('--waitlist', 'if it is refused, wait for room or ask for approval').conflicts(conflicts),
    flag('--message <text>', 'with --waitlist: a note for whoever must approve it'),
  ];
}

/** Says whether the request goes to the waitlist. `start` is the start that it sends, if it sends one. */
export function isForWaitlist({ waitlist, message }: WaitlistFlags, start?: string): boolean {
  if (message !== undefined && !waitlist)
    throw usageFailure('--message is for whoever approves a request; add --waitlist.');
  if (waitlist && start === 'now') {
    throw usageFailure(
      '--waitlist: a start of "now" cannot wait. Give a later --start, or --start earliest with --for.',
    );
  }
  return waitlist === true;
}

type Window = Pick<LeaseRequest, 'start' | 'end' | 'duration'>;

type Changes = Record<string, string | undefined>;

/** Returns the flags that turn a window into a search for the earliest start from its own on. */
function searchFlagsFor(window: Window, clock: Clock): Changes {
  const isTimed = window.start !== 'now' && window.start !== 'earliest';
  return {
    ...without('--end', '--by', '--until', '--or-latest', '--offer', '--not-after'),
    '--start': 'earliest',
    '--for': lengthOf(window, clock),
    ...(isTimed && { '--not-before': clock.typed(window.start) }),
  };
}

function waitingLines({ command, clock }: Session, window: Window, problem: Problem): string[] {
  const { waitlist, earliestStart } = problem;
  const line = (changes: Changes): string[] => [
    `To ${waitlist === 'room' ? 'wait for it' : 'ask for approval'}: ${retypeCommand(command, changes)} --waitlist`,
  ];
  if (!waitlist || command.getOptionValue('waitlist')) return [];
  if (window.start !== 'now') return line(without('--or-latest', '--offer', '--displace'));
  const search = { ...searchFlagsFor(window, clock), ...without('--displace') };
  if (!earliestStart) return line(search);
  // Moving up waits for room too, and keeps a sure start meanwhile.
  const length = lengthOf(window, clock);
  if (waitlist === 'room' || length === undefined) return [];
  const notAfter = latestEndOfSooner(secondsOf(earliestStart), parseDuration(length), clock.now);
  return notAfter === null ? [] : line({ ...search, '--not-after': clock.typed(notAfter) });
}

/**
 * Returns the commands that take the earliest start and move up, and that wait or ask for a refused window.
 * `verb` is the command that can set a start.
 */
export function suggestWaiting(session: Session, window: Window, problem: Problem, verb: string): string[] {
  const { command, clock } = session;
  const movingUp = {
    ...searchFlagsFor(window, clock),
    ...without('--waitlist', '--message', '--displace', '--no-move-up'),
    ...(!command.getOptionValue('moveUp') && { '--move-up': USUAL_MOVE_UP }),
  };
  return [
    ...(problem.earliestStart
      ? [`To take the earliest and move up: ${retypeCommand(command, movingUp, verb)}`]
      : []),
    ...waitingLines(session, window, problem),
  ];
}
