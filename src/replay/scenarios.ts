// Works out from the flags which hosts and which workload to replay, before and after a change.

import type { Command } from 'commander';
import type { Mapping } from '../importers/inventory/columns.ts';
import { type DateOrder, readDate } from '../importers/tables/dates.ts';
import { BOUNDS } from '../model/bounds.ts';
import { ParseError } from '../model/refusal.ts';
import { DAY } from '../model/time/durations.ts';
import { checkTimeZone, formatInstant } from '../model/time/instants.ts';
import { firstDuplicate } from '../model/values/lists.ts';
import type { ProviderInput } from '../scheduler/commands/providers/commands.ts';
import { withClient } from '../terminal/connection.ts';
import { usageFailure } from '../terminal/failure.ts';
import { parseForFlag, parseTypedDuration } from '../terminal/flags.ts';
import { findLogin } from '../terminal/saved-login.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { counted } from '../terminal/text.ts';
import type { JobTerms } from './engine/job-terms.ts';
import { fetchHistory, type History } from './history/fetch.ts';
import { jobsIn, leasesIn, providerFromSite } from './history/traces.ts';
import {
  equalHosts,
  isWorkingHost,
  providerOf,
  withAdded,
  withCores,
  withHosts,
  withRemoved,
} from './hosts.ts';
import { checkAllUsed, checkTargets, type Inputs } from './inputs.ts';
import type { Supply } from './traces/supply.ts';
import type { SwfUnit } from './traces/swf-lwf.ts';
import type { TraceLease } from './traces/trace.ts';
import { type Bound, readJobs, readLeases, type Workload, workloadOf } from './traces/workload.ts';

export interface ReplayFlags {
  readonly history?: number | true;
  readonly hosts?: number;
  readonly cores?: number;
  readonly gpus?: number;
  readonly inventory?: string;
  readonly jobs?: readonly string[];
  readonly leases?: readonly string[];
  readonly add?: readonly string[];
  readonly remove?: readonly string[];
  readonly addInventory?: string;
  readonly waitlist?: boolean;
  readonly moveUp?: number;
  readonly patience?: number;
  readonly swfUnit?: SwfUnit;
  readonly from?: string;
  readonly to?: string;
  readonly keepFull?: boolean;
  readonly onReclaim?: JobTerms['onReclaim'];
  readonly checkpointCost?: number;
  readonly notice?: number;
  readonly chart?: string;
  readonly chartClass?: string;
  readonly timeZone?: string;
  readonly dateOrder?: DateOrder;
  readonly map?: readonly Mapping[];
  readonly mapInventory?: readonly Mapping[];
}

const MOST_CORES = 1_000_000;
const DEFAULT_HISTORY_SECONDS = 30 * DAY;

function boundOf(text: string, { timeZone = 'UTC', dateOrder }: ReplayFlags): Bound {
  const date = readDate(text, timeZone, dateOrder);
  if (date !== undefined) return { date };
  try {
    return { afterSeconds: parseTypedDuration(text) };
  } catch {
    throw new ParseError(`${JSON.stringify(text)} is no date or length; write it like 2017-03-01 or 7d`);
  }
}

function boundsFrom(flags: ReplayFlags): (Bound | undefined)[] {
  parseForFlag('--time-zone', () => checkTimeZone(flags.timeZone ?? 'UTC'));
  return (['from', 'to'] as const).map((name) => {
    const text = flags[name];
    return text === undefined ? undefined : parseForFlag(`--${name}`, () => boundOf(text, flags));
  });
}

export async function historyFrom(
  flags: ReplayFlags,
  terminal: Terminal,
  command: Command,
): Promise<History | null> {
  if (flags.history === undefined) return null;
  const [first, last] = boundsFrom(flags).map((bound) => {
    if (bound === undefined || 'date' in bound) return bound?.date;
    throw usageFailure('With --history, --from and --to are dates. For a length, write --history 90d.');
  });
  if (first !== undefined && flags.history !== true)
    throw usageFailure('--from and the length of --history both say when to begin; keep one.');
  const to = Math.min(last ?? Infinity, Math.floor(terminal.now()));
  const from = first ?? Math.max(0, to - (flags.history === true ? DEFAULT_HISTORY_SECONDS : flags.history));
  if (from >= to) throw usageFailure('--history: the range is empty; begin before now, and before --to.');
  return withClient(terminal, command, await findLogin(terminal.env), (client) =>
    fetchHistory(client, from, to),
  );
}

async function providersIn(file: string, flags: ReplayFlags, inputs: Inputs): Promise<ProviderInput[]> {
  const entries = await inputs.inventory(file, flags.mapInventory ?? []);
  // Only a site's own history asks for pools.
  const wanted = entries.filter(({ kind }) => kind !== 'pool' || flags.history !== undefined);
  return wanted.map((entry) => withCores(providerOf(entry), flags.cores ?? 1));
}

function requireHost(providers: ProviderInput[], complaint: string): ProviderInput[] {
  if (providers.some(isWorkingHost)) return providers;
  throw usageFailure(complaint);
}

export async function hostsFrom(
  flags: ReplayFlags,
  inputs: Inputs,
  history: History | null,
): Promise<ProviderInput[]> {
  const { hosts, inventory, cores = 1, gpus } = flags;
  if (cores > MOST_CORES) throw usageFailure(`--cores: it may be at most ${MOST_CORES}`);
  if (gpus !== undefined && hosts === undefined)
    throw usageFailure('--gpus describes equal hosts; add --hosts COUNT.');
  if ((gpus ?? 0) > BOUNDS.itemsPerClass)
    throw usageFailure(`--gpus: it may be at most ${BOUNDS.itemsPerClass}`);
  if (flags.mapInventory && (inventory ?? flags.addInventory) === undefined)
    throw usageFailure('--map-inventory reads a file; give one with --inventory or --add-inventory.');
  if (inventory !== undefined)
    return requireHost(
      await providersIn(inventory, flags, inputs),
      '--inventory: the file lists no host that is up; add one',
    );
  if (hosts !== undefined) {
    if (hosts > BOUNDS.providers) throw usageFailure(`--hosts: a site has at most ${BOUNDS.providers}`);
    return equalHosts(hosts, cores, gpus);
  }
  if (!history)
    throw usageFailure(
      'Say what to replay on: --hosts COUNT, or --inventory FILE, or --history for your site.',
    );
  const providers = history.providers.map((provider) => withCores(providerFromSite(provider), cores));
  return requireHost(providers, 'The site has no host that is up; give some with --inventory FILE.');
}

/** Returns the hosts of the second replay. They are the same list if no flag changes them. */
export async function changedHosts(
  hosts: ProviderInput[],
  flags: ReplayFlags,
  inputs: Inputs,
): Promise<ProviderInput[]> {
  const { add = [], remove = [], addInventory } = flags;
  let changed = hosts;
  if (addInventory !== undefined) {
    const more = await providersIn(addInventory, flags, inputs);
    changed = parseForFlag('--add-inventory', () => withHosts(hosts, more));
  }
  for (const text of add) changed = parseForFlag('--add', () => withAdded(changed, text));
  for (const text of remove) changed = parseForFlag('--remove', () => withRemoved(changed, text));
  return requireHost(changed, '--remove leaves no host; remove fewer.');
}

function withLeases(workload: Workload, change: (lease: TraceLease) => TraceLease): Workload {
  return { ...workload, leases: { ...workload.leases, items: workload.leases.items.map(change) } };
}

/** Lets each lease that has no latest start of its own begin this much later than it wants to. */
export function withPatience(workload: Workload, seconds: number): Workload {
  return withLeases(workload, (lease) => ({
    ...lease,
    latestStart: lease.latestStart ?? lease.start + seconds,
  }));
}

function describeHistory({ from, to, leases, jobs, unmet }: History): string[] {
  const counts = [
    counted(leases.length, 'lease'),
    counted(jobs.length, 'job'),
    counted(unmet.length, 'unmet request'),
  ];
  return [`Read the site from ${formatInstant(from)} to ${formatInstant(to)}: ${counts.join(', ')}.`, ''];
}

export async function workloadFrom(
  flags: ReplayFlags,
  inputs: Inputs,
  supply: Supply,
  history: History | null,
): Promise<Workload> {
  const { jobs = [], leases = [], keepFull = false, timeZone = 'UTC', swfUnit = 'hosts' } = flags;
  if (jobs.length + leases.length === 0 && !history)
    throw usageFailure('Say what to replay: --jobs FILE, --leases FILE, or both, or --history.');
  if (keepFull && jobs.length + (history?.jobs.length ?? 0) === 0)
    throw usageFailure('--keep-full loops the jobs; give some with --jobs FILE.');
  const repeated = firstDuplicate([...jobs, ...leases]);
  if (repeated !== undefined) throw usageFailure(`${repeated} is given twice; keep one.`);
  const { map: mappings = [], dateOrder, patience } = flags;
  checkTargets(mappings);
  const options = { timeZone, dateOrder, mappings, supply };
  const [from, to] = history ? [{ date: history.from }, { date: history.to }] : boundsFrom(flags);
  const jobTraces = await inputs.traces(jobs, (bytes) => readJobs(bytes, options, swfUnit));
  const leaseTraces = await inputs.traces(leases, (bytes) => readLeases(bytes, options));
  checkAllUsed(mappings, [...jobTraces, ...leaseTraces]);
  if (history) {
    jobTraces.push(jobsIn(history));
    leaseTraces.push(leasesIn(history));
    inputs.lines.push(...describeHistory(history));
  }
  const workload = workloadOf(jobTraces, leaseTraces, { from, to, keepFull });
  return patience === undefined ? workload : withPatience(workload, patience);
}

/** Returns the workload of the second replay, whose holders may use the waitlist and move up. */
export function changedWorkload(
  workload: Workload,
  { waitlist, moveUp }: Pick<ReplayFlags, 'waitlist' | 'moveUp'>,
): Workload {
  const { items } = workload.leases;
  if (waitlist && items.length === 0)
    throw usageFailure('--waitlist is for leases; give some with --leases FILE.');
  if (moveUp !== undefined && !items.some(({ start, latestStart = start }) => latestStart > start))
    throw usageFailure(
      '--move-up is for leases that accept a later start; add --patience DURATION, or a column "latest_start".',
    );
  return withLeases(workload, (lease) => ({
    ...lease,
    joinsWaitlist: waitlist ?? lease.joinsWaitlist,
    moveUpSeconds: moveUp ?? lease.moveUpSeconds,
  }));
}
