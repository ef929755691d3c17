import { access, constants, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import { formatDuration } from '../model/time/durations.ts';
import { quote } from '../model/values/quoting.ts';
import type { ProviderInput } from '../scheduler/commands/providers/commands.ts';
import { usageFailure } from '../terminal/failure.ts';
import { printerFor } from '../terminal/output.ts';
import type { Terminal } from '../terminal/terminal.ts';
import type { JobTerms } from './engine/job-terms.ts';
import { type Replay, replay } from './engine/replay.ts';
import { Inputs } from './inputs.ts';
import { chartOf } from './report/chart.ts';
import { type Changes, comparisonOf, describeComparison } from './report/comparison.ts';
import { Progress } from './report/progress.ts';
import { describeResults } from './report/summary.ts';
import {
  changedHosts,
  changedWorkload,
  historyFrom,
  hostsFrom,
  type ReplayFlags,
  workloadFrom,
} from './scenarios.ts';
import { Supply } from './traces/supply.ts';
import type { Workload } from './traces/workload.ts';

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

function checkChartClass({ chart, chartClass }: ReplayFlags, supply: Supply): void {
  if (chartClass === undefined) return;
  if (chart === undefined)
    throw usageFailure('--chart-class chooses what a chart shows; add --chart FILE.svg');
  if (!supply.has(chartClass))
    throw usageFailure(
      `--chart-class: no host has ${quote(chartClass)}; choose ${supply.classes.join(', ')}`,
    );
}

function termsFrom({ onReclaim = 'shelve', checkpointCost = 0, notice }: ReplayFlags): JobTerms {
  const checkpointSeconds = onReclaim === 'shelve' ? checkpointCost : 0;
  const noticeSeconds = notice ?? checkpointSeconds;
  if (noticeSeconds >= checkpointSeconds) return { onReclaim, checkpointSeconds, noticeSeconds };
  throw usageFailure(
    `--notice leaves no time for a checkpoint; give at least ${formatDuration(checkpointSeconds)}.`,
  );
}

/** Returns what the second replay changes, or null if the flags ask for only one. */
function changesBetween(
  before: readonly ProviderInput[],
  after: readonly ProviderInput[],
  { waitlist = false, moveUp }: ReplayFlags,
): Changes | null {
  if (before === after && !waitlist && moveUp === undefined) return null;
  const namesOnlyIn = (some: readonly ProviderInput[], others: ReadonlySet<ProviderInput>): string[] =>
    some.flatMap((host) => (others.has(host) ? [] : host.name));
  return {
    added: namesOnlyIn(after, new Set(before)),
    removed: namesOnlyIn(before, new Set(after)),
    waitlist,
    moveUpSeconds: moveUp ?? null,
  };
}

export async function runReplay(command: Command, terminal: Terminal): Promise<void> {
  const flags: ReplayFlags = command.optsWithGlobals();
  const { print, hint } = printerFor(terminal, command);
  const terms = termsFrom(flags);
  if (flags.chart !== undefined) await checkChartPath(flags.chart);
  const inputs = new Inputs(terminal);
  const history = await historyFrom(flags, terminal, command);
  const oldHosts = await hostsFrom(flags, inputs, history);
  const hosts = await changedHosts(oldHosts, flags, inputs);
  checkChartClass(flags, new Supply(hosts));
  const oldWorkload = await workloadFrom(flags, inputs, new Supply([...oldHosts, ...hosts]), history);
  const workload = changedWorkload(oldWorkload, flags);
  const run = (providers: readonly ProviderInput[], load: Workload): Replay => {
    const progress = terminal.interactive ? new Progress(terminal, load) : null;
    const outcome = replay(providers, load, terms, (now, jobsFinished) => progress?.show(now, jobsFinished));
    progress?.finish(outcome.results.jobsFinished);
    return outcome;
  };
  const changes = changesBetween(oldHosts, hosts, flags);
  const before = changes && run(oldHosts, oldWorkload).results;
  const outcome = run(hosts, workload);
  const comparison = changes && before && comparisonOf(changes, before, outcome.results);
  print({ ...(comparison ?? outcome.results), files: inputs.readings }, () => [
    ...inputs.lines,
    ...(comparison
      ? describeComparison(comparison, workload.keepFull)
      : describeResults(outcome.results, workload.keepFull)),
  ]);
  if (flags.chart === undefined) return;
  await writeFile(flags.chart, chartOf(outcome, flags.chartClass ?? 'cpu', workload.dated));
  hint(`Wrote the chart to ${flags.chart}.`);
}
