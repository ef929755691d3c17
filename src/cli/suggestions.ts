import type { Command } from 'commander';
import { type Lease, LeaseholdError, type LeaseRequest, type Problem } from '../client/index.ts';
import { formatDuration, parseDuration } from '../model/time/durations.ts';
import { shellQuoted } from '../model/values/quoting.ts';
import { type Clock, secondsOf } from '../terminal/clock.ts';
import { explainRefusal } from './refusals.ts';
import type { Session } from './session.ts';

/** Says whether the server refused for lack of capacity, on the site or under the project's limits. */
export function isCapacityRefusal(error: unknown): error is LeaseholdError {
  return error instanceof LeaseholdError && (error.code === 'no-capacity' || error.code === 'limit-exceeded');
}

/**
 * Awaits a request. If it is refused for lack of capacity, the failure ends with the commands that
 * `suggestions` returns.
 */
export async function withSuggestions<T>(
  { command, clock }: Session,
  change: Promise<T>,
  suggestions: (problem: Problem) => readonly string[],
): Promise<T> {
  try {
    return await change;
  } catch (error) {
    throw isCapacityRefusal(error)
      ? explainRefusal(error.problem, command, clock, suggestions(error.problem))
      : error;
  }
}

/** Returns a window's length as --for takes it, or undefined if the window has no end. */
export function lengthOf(
  { start, end, duration }: Pick<LeaseRequest, 'start' | 'end' | 'duration'>,
  clock: Clock,
): string | undefined {
  if (duration !== undefined) return formatDuration(parseDuration(duration));
  if (start === 'earliest') return undefined;
  return end ? formatDuration(secondsOf(end) - secondsOf(start === 'now' ? clock.now : start)) : undefined;
}

/** Returns the commands to try when a lease could not be given that `length`, or not at that time. */
export function suggestChanges(
  lease: Lease,
  length: string | undefined,
  problem: Problem,
  { command, clock }: Session,
): string[] {
  const { latestEnd, earliestStart } = problem;
  const replaced = {
    ...without('--by', '--until', '--or-latest', '--end', '--for'),
    ...without('--not-before', '--not-after', '--waitlist', '--message'),
  };
  const edit = (changes: Record<string, string | undefined>): string =>
    retypeCommand(command, { ...replaced, ...changes }, 'edit');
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

type Typed = readonly [flag: string, value?: string];

const typedFlags = new WeakMap<Command, Typed[]>();

/** Records the flags of a command as they were typed, since their parsers keep only the parsed values. */
export function recordFlags(command: Command): void {
  const typed: Typed[] = [];
  typedFlags.set(command, typed);
  for (const option of command.options)
    command.on(`option:${option.name()}`, (value?: string) => typed.push([`--${option.name()}`, value]));
}

/** Returns the words that name a command, such as `leasehold` and `leases`. */
function namesOf(command: Command | null): string[] {
  return command ? [...namesOf(command.parent), command.name()] : [];
}

/**
 * Returns the command that was typed, ready to paste into a shell, with `verb` as its last name. Each flag in
 * `changes` gets the value there, or is left out if that is undefined.
 */
export function retypeCommand(
  command: Command,
  changes: Readonly<Record<string, string | undefined>>,
  verb = command.name(),
): string {
  const kept = (typedFlags.get(command) ?? []).filter(([flag]) => !Object.hasOwn(changes, flag));
  const added = Object.entries({ ...changes, '--time-zone': command.optsWithGlobals().timeZone }).filter(
    ([, value]) => value !== undefined,
  );
  const flags = [...kept, ...added].map(([flag, value]) =>
    value === undefined ? flag : `${flag} ${shellQuoted(value)}`,
  );
  return [...namesOf(command.parent), verb, ...command.args.map(shellQuoted), ...flags].join(' ');
}

/** Returns the `changes` that leave these flags out. */
export function without(...flags: readonly string[]): Record<string, undefined> {
  return Object.fromEntries(flags.map((flag) => [flag, undefined]));
}
