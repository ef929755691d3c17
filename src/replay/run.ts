import { access, constants, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import type { Entry } from '../importers/entry.ts';
import type { Mapping } from '../importers/inventory/columns.ts';
import { type DateOrder, readDate } from '../importers/tables/dates.ts';
import { BOUNDS } from '../model/bounds.ts';
import { ParseError } from '../model/refusal.ts';
import { formatDuration } from '../model/time/durations.ts';
import { checkTimeZone } from '../model/time/instants.ts';
import { UNIT } from '../model/values/amounts.ts';
import { firstDuplicate } from '../model/values/lists.ts';
import { mergeMap } from '../model/values/patch.ts';
import type { ProviderInput } from '../scheduler/commands/providers/commands.ts';
import { usageFailure } from '../terminal/failure.ts';
import { parseForFlag, parseTypedDuration } from '../terminal/flags.ts';
import { printerFor } from '../terminal/output.ts';
import type { Terminal } from '../terminal/terminal.ts';
import type { JobTerms } from './engine/job-terms.ts';
import { replay } from './engine/replay.ts';
import { checkAllUsed, checkTargets, Inputs } from './inputs.ts';
import { chartOf } from './report/chart.ts';
import { Progress } from './report/progress.ts';
import { describeResults } from './report/summary.ts';
import type { TraceOptions } from './traces/sheet.ts';
import type { SwfUnit } from './traces/swf-lwf.ts';
import { type Bound, readJobs, readLeases, type Workload, workloadOf } from './traces/workload.ts';

/**
 * Checks the chart's path before the replay, which may be long. Requiring `.svg` keeps a typing slip from
 * overwriting a trace.
 */
async function checkChartPath(path: string): Promise<void> {
  if (!/\.svg$/i.test(path))
    throw usageFailure(`--chart writes SVG; name a file that ends in .svg, not ${path}`);
  await access(dirname(resolve(path)), constants.W_OK).catch(() => {
    throw usageFailure(`Cannot write ${path}: its folder is missing or read-only; choose another`);
  });
}

export async function runReplay(command: Command, terminal: Terminal): Promise<void> {
  const flags: ReplayFlags = command.optsWithGlobals();
  const { print, hint } = printerFor(terminal, command);
  const terms = termsFrom(flags);
  if (flags.chart !== undefined) await checkChartPath(flags.chart);
  const inputs = new Inputs(terminal);
  const hosts = await hostsFrom(flags, inputs);
  const workload = await workloadFrom(flags, inputs);
  const progress = terminal.interactive ? new Progress(terminal, workload) : null;
  const outcome = replay(hosts, workload, terms, (now, jobsFinished) => progress?.show(now, jobsFinished));
  progress?.finish(outcome.results.jobsFinished);
  print({ ...outcome.results, files: inputs.readings }, () => [
    ...inputs.lines,
    ...describeResults(outcome.results, workload.keepFull),
  ]);
  if (flags.chart === undefined) return;
  await writeFile(flags.chart, chartOf(outcome, workload.dated));
  hint(`Wrote the chart to ${flags.chart}.`);
}

const MOST_CORES = 1_000_000;

export function termsFrom({ onReclaim = 'shelve', checkpointCost = 0, notice }: ReplayFlags): JobTerms {
  const checkpointSeconds = onReclaim === 'shelve' ? checkpointCost : 0;
  const noticeSeconds = notice ?? checkpointSeconds;
  if (noticeSeconds >= checkpointSeconds) return { onReclaim, checkpointSeconds, noticeSeconds };
  throw usageFailure(
    `--notice leaves no time for a checkpoint; give at least ${formatDuration(checkpointSeconds)}.`,
  );
}

async function hostsFrom(
  { hosts, inventory, cores = 1, mapInventory = [] }: ReplayFlags,
  inputs: Inputs,
): Promise<ProviderInput[]> {
  if (cores > MOST_CORES) throw usageFailure(`--cores: it may be at most ${MOST_CORES}`);
  if (inventory !== undefined) return hostsAmong(await inputs.inventory(inventory, mapInventory), cores);
  if (hosts === undefined) throw usageFailure('Say what to replay on: --hosts COUNT, or --inventory FILE.');
  if (hosts > BOUNDS.providers) throw usageFailure(`--hosts: a site has at most ${BOUNDS.providers}`);
  return equalHosts(hosts, cores);
}

function boundOf(text: string, { timeZone, dateOrder }: TraceOptions): Bound {
  const date = readDate(text, timeZone, dateOrder);
  if (date !== undefined) return { date };
  try {
    return { afterSeconds: parseTypedDuration(text) };
  } catch {
    throw new ParseError(`${JSON.stringify(text)} is no date or length; write it like 2017-03-01 or 7d`);
  }
}

async function workloadFrom(flags: ReplayFlags, inputs: Inputs): Promise<Workload> {
  const { jobs = [], leases = [], keepFull = false, timeZone = 'UTC', swfUnit = 'hosts' } = flags;
  if (jobs.length + leases.length === 0)
    throw usageFailure('Say what to replay: --jobs FILE, --leases FILE, or both.');
  if (keepFull && jobs.length === 0)
    throw usageFailure('--keep-full loops the jobs; give some with --jobs FILE.');
  const repeated = firstDuplicate([...jobs, ...leases]);
  if (repeated !== undefined) throw usageFailure(`${repeated} is given twice; keep one.`);
  parseForFlag('--time-zone', () => checkTimeZone(timeZone));
  const { map: mappings = [], dateOrder } = flags;
  checkTargets(mappings);
  const options = { timeZone, dateOrder, mappings };
  const [from, to] = (['from', 'to'] as const).map((name) => {
    const text = flags[name];
    return text === undefined ? undefined : parseForFlag(`--${name}`, () => boundOf(text, options));
  });
  const jobTraces = await inputs.traces(jobs, (bytes) => readJobs(bytes, options, swfUnit));
  const leaseTraces = await inputs.traces(leases, (bytes) => readLeases(bytes, options));
  checkAllUsed(mappings, [...jobTraces, ...leaseTraces]);
  return workloadOf(jobTraces, leaseTraces, { from, to, keepFull });
}

export interface ReplayFlags {
  readonly hosts?: number;
  readonly cores?: number;
  readonly inventory?: string;
  readonly jobs?: readonly string[];
  readonly leases?: readonly string[];
  readonly swfUnit?: SwfUnit;
  readonly from?: string;
  readonly to?: string;
  readonly keepFull?: boolean;
  readonly onReclaim?: JobTerms['onReclaim'];
  readonly checkpointCost?: number;
  readonly notice?: number;
  readonly chart?: string;
  readonly timeZone?: string;
  readonly dateOrder?: DateOrder;
  readonly map?: readonly Mapping[];
  readonly mapInventory?: readonly Mapping[];
}

export function equalHosts(count: number, cores: number): ProviderInput[] {
  const resources = { cpu: cores * UNIT };
  const digits = String(count).length;
  return Array.from({ length: count }, (_, index) => ({
    name: `host-${String(index + 1).padStart(digits, '0')}`,
    resources,
  }));
}

function providerOf(entry: Entry, cores: number): ProviderInput {
  return {
    ...entry,
    resources: mergeMap({}, { ...entry.resources, cpu: entry.resources.cpu || cores * UNIT }),
    labels: mergeMap({}, entry.labels),
    items: mergeMap({}, entry.items),
    downItems: mergeMap({}, entry.downItems),
  };
}

/**
 * Returns the hosts of an inventory file. A host with no cpu gets `cores`. Pools are left out, since traces
 * never ask for them.
 */
function hostsAmong(entries: readonly Entry[], cores: number): ProviderInput[] {
  const hosts = entries.filter(({ kind }) => kind !== 'pool');
  if (!hosts.some(({ status = 'up' }) => status === 'up'))
    throw usageFailure('--inventory: the file lists no host that is up; add one');
  return hosts.map((entry) => providerOf(entry, cores));
}
