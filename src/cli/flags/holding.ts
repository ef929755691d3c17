import { Option } from 'commander';
import type { LabelValue } from '../../model/values/selectors.ts';
import {
  duration,
  flag,
  labelFlag,
  mapFrom,
  once,
  oneOf,
  patchFrom,
  removeLabelFlag,
  selector,
  words,
} from '../../terminal/flags.ts';

type LabelFlags = readonly [key: string, value: LabelValue][];

/** The flags for creating a holding, which is a lease or a job. */
export interface HoldingFlags {
  readonly name?: string;
  readonly project?: string;
  readonly label?: LabelFlags;
  readonly renewWithin?: string;
  readonly idempotencyKey?: string;
}

export interface HoldingEditFlags {
  readonly name?: string;
  readonly label?: LabelFlags;
  readonly removeLabel?: readonly string[];
}

export interface HoldingListFlags<Status> {
  readonly all?: boolean;
  readonly status?: readonly Status[];
  readonly project?: string;
  readonly user?: string;
  readonly where?: string;
}

export function projectFlag(): Option {
  return flag('-p, --project <name>', 'its project, if you belong to several');
}

export function renewWithinFlag(): Option {
  return flag('--renew-within <duration>', 'end it once this long passes with no "renew"', once(duration));
}

export function holdingFlags(): Option[] {
  return [
    flag('--name <name>', 'a name to call it by in other commands'),
    projectFlag(),
    labelFlag(),
    renewWithinFlag(),
    flag('--idempotency-key <key>', 'running the same command with the same key again makes nothing new'),
  ];
}

export function holdingFrom(flags: HoldingFlags): Pick<HoldingFlags, 'name' | 'project' | 'renewWithin'> & {
  labels: Record<string, LabelValue> | undefined;
} {
  return {
    name: flags.name,
    project: flags.project,
    labels: mapFrom(flags.label),
    renewWithin: flags.renewWithin,
  };
}

export function holdingEditFlags(): Option[] {
  return [flag('--name <name>', 'rename it; "" removes the name'), labelFlag(), removeLabelFlag()];
}

export function holdingPatchFrom(flags: HoldingEditFlags): {
  name: string | null | undefined;
  labels: Record<string, LabelValue | null> | undefined;
} {
  return { name: flags.name === '' ? null : flags.name, labels: patchFrom(flags.label, flags.removeLabel) };
}

export function holdingListFlags(statuses: readonly string[]): Option[] {
  return [
    new Option('-a, --all', 'also those that are over').conflicts('status'),
    flag<string[]>('--status <statuses>', `only these: ${statuses.join(', ')}`, (text, previous) =>
      words(text, previous).map(oneOf(statuses)),
    ),
    flag('-p, --project <name>', 'only this project’s'),
    flag('--user <name>', 'only this person’s'),
    flag('-w, --where <selector>', 'only those whose labels match', selector),
  ];
}

export function holdingQueryFrom<Status>(
  { all, status, project, user, where }: HoldingListFlags<Status>,
  unfinished: readonly Status[],
): Omit<HoldingListFlags<Status>, 'all'> {
  return { status: all ? undefined : (status ?? unfinished), project, user, where };
}

export interface OverrideFlags {
  readonly overrideLimits?: boolean;
}

export function overrideFlag(): Option {
  return new Option('--override-limits', 'pay no heed to the project’s limits (administrators)');
}

export interface UserFlags {
  readonly user?: string;
}

export function userFlag(): Option {
  return flag('--user <name>', 'in this person’s name, and under their limits (leads)');
}

export function transferFlag(): Option {
  return flag('--user <name>', 'transfer it to this person; "" gives it to the project (leads)');
}

export function newHolderFrom({ user }: UserFlags): string | null | undefined {
  return user === '' ? null : user;
}

export interface ReasonFlags {
  readonly reason?: string;
}

export function reasonFlag(): Option {
  return flag('--reason <text>', 'why; it is kept with the change');
}
