import { access, constants, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import { usageFailure } from '../terminal/failure.ts';
import { printerFor } from '../terminal/output.ts';
import type { Terminal } from '../terminal/terminal.ts';
import type { ReplayFlags } from './command.ts';
import { replay } from './engine/replay.ts';
import { hostsFrom, termsFrom, workloadFrom } from './inputs.ts';
import { chartOf } from './report/chart.ts';
import { Progress } from './report/progress.ts';
import { describeResults } from './report/summary.ts';

/** Checked before the replay, which may be long. The ending keeps a slip from overwriting a trace. */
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
  const hosts = await hostsFrom(flags, terminal);
  const workload = await workloadFrom(flags, terminal);
  const progress = terminal.interactive ? new Progress(terminal, workload) : null;
  const outcome = replay(hosts, workload, terms, (now, jobsFinished) => progress?.show(now, jobsFinished));
  progress?.finish(outcome.results.jobsFinished);
  print(outcome.results, () => describeResults(outcome.results, workload.keepFull));
  if (flags.chart === undefined) return;
  await writeFile(flags.chart, chartOf(outcome, workload.dated));
  hint(`Wrote the chart to ${flags.chart}.`);
}
