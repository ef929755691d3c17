import type { Command } from 'commander';
import { type Lease, LeaseholdError, type LeaseRequest, type Problem } from '../client/index.ts';
import { formatDuration, parseDuration } from '../model/time/durations.ts';
import { shellQuoted } from '../model/values/quoting.ts';
import { type Clock, secondsOf } from '../terminal/clock.ts';
import { explained } from './refusals.ts';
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

type Typed = readonly [flag: string, value?: string];

const typedFlags = new WeakMap<Command, Typed[]>();

/** Keeps the flags of a command as they are typed, which their parsers do not. */
export function recordFlags(command: Command): void {
  const typed: Typed[] = [];
  typedFlags.set(command, typed);
  for (const option of command.options)
    command.on(`option:${option.name()}`, (value?: string) => typed.push([`--${option.name()}`, value]));
}

/** `leasehold leases`, say. */
function namesOf(command: Command | null): string[] {
  return command ? [...namesOf(command.parent), command.name()] : [];
}

/**
 * The command that was typed, or its sibling `verb`, to paste into a shell. A flag in `changes` gets that
 * value, or is left out.
 */
export function retyped(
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

/** The changes that leave some flags out. */
export function without(...flags: readonly string[]): Record<string, undefined> {
  return Object.fromEntries(flags.map((flag) => [flag, undefined]));
}
