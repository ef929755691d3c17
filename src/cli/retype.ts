import type { Command } from 'commander';
import { shellQuoted } from '../model/values/quoting.ts';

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
