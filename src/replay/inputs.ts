import { IMPORT_BOUNDS } from '../importers/bounds.ts';
import { describeProblem, ImportError } from '../importers/problems.ts';
import { BOUNDS } from '../model/bounds.ts';
import { ParseError } from '../model/refusal.ts';
import { formatDuration } from '../model/time/durations.ts';
import { checkTimeZone } from '../model/time/instants.ts';
import { firstDuplicate } from '../model/values/lists.ts';
import type { ProviderInput } from '../scheduler/commands/providers/commands.ts';
import { usageFailure } from '../terminal/failure.ts';
import { readInputFile } from '../terminal/files.ts';
import { parseTypedDuration, reading } from '../terminal/flags.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { counted } from '../terminal/text.ts';
import type { ReplayFlags } from './command.ts';
import type { JobTerms } from './engine/job-terms.ts';
import { equalHosts, hostsIn } from './hosts.ts';
import { readDate } from './traces/cells.ts';
import { readJobs, readLeases } from './traces/read.ts';
import { type Bound, type Workload, workloadOf } from './traces/workload.ts';

const MOST_CORES = 1_000_000;

async function readFile<T>(terminal: Terminal, path: string, read: (bytes: Uint8Array) => T): Promise<T> {
  const bytes = await readInputFile(terminal, path, IMPORT_BOUNDS.fileBytes);
  try {
    return read(bytes);
  } catch (error) {
    if (!(error instanceof ImportError)) throw error;
    const { problems, count } = error;
    const lines = problems.map(describeProblem);
    if (count > problems.length) lines.push(`and ${count - problems.length} more`);
    throw usageFailure([`${path} has ${counted(count, 'problem')}.`, ...lines].join('\n  '));
  }
}

export function termsFrom({ onReclaim = 'shelve', checkpointCost = 0, notice }: ReplayFlags): JobTerms {
  const checkpointSeconds = onReclaim === 'shelve' ? checkpointCost : 0;
  const noticeSeconds = notice ?? checkpointSeconds;
  if (noticeSeconds >= checkpointSeconds) return { onReclaim, checkpointSeconds, noticeSeconds };
  throw usageFailure(
    `--notice leaves no time for a checkpoint; give at least ${formatDuration(checkpointSeconds)}.`,
  );
}

export async function hostsFrom(
  { hosts, inventory, cores = 1 }: ReplayFlags,
  terminal: Terminal,
): Promise<ProviderInput[]> {
  if (cores > MOST_CORES) throw usageFailure(`--cores: it may be at most ${MOST_CORES}`);
  if (inventory !== undefined) return readFile(terminal, inventory, (bytes) => hostsIn(bytes, cores));
  if (hosts === undefined) throw usageFailure('Say what to replay on: --hosts COUNT, or --inventory FILE.');
  if (hosts > BOUNDS.providers) throw usageFailure(`--hosts: a site has at most ${BOUNDS.providers}`);
  return equalHosts(hosts, cores);
}

function boundOf(text: string, timeZone: string): Bound {
  const date = readDate(text, timeZone);
  if (date !== undefined) return { date };
  try {
    return { afterSeconds: parseTypedDuration(text) };
  } catch {
    throw new ParseError(`${JSON.stringify(text)} is no date or length; write it like 2017-03-01 or 7d`);
  }
}

export async function workloadFrom(flags: ReplayFlags, terminal: Terminal): Promise<Workload> {
  const { jobs = [], leases = [], keepFull = false, timeZone = 'UTC', swfUnit = 'hosts' } = flags;
  if (jobs.length + leases.length === 0)
    throw usageFailure('Say what to replay: --jobs FILE, --leases FILE, or both.');
  if (keepFull && jobs.length === 0)
    throw usageFailure('--keep-full loops the jobs; give some with --jobs FILE.');
  const repeated = firstDuplicate([...jobs, ...leases]);
  if (repeated !== undefined) throw usageFailure(`${repeated} is given twice; keep one.`);
  reading('--time-zone', () => checkTimeZone(timeZone));
  const [from, to] = (['from', 'to'] as const).map((name) => {
    const text = flags[name];
    return text === undefined ? undefined : reading(`--${name}`, () => boundOf(text, timeZone));
  });
  const readAll = <T>(paths: readonly string[], read: (bytes: Uint8Array) => T): Promise<T[]> =>
    Promise.all(paths.map((path) => readFile(terminal, path, read)));
  return workloadOf(
    await readAll(jobs, (bytes) => readJobs(bytes, timeZone, swfUnit)),
    await readAll(leases, (bytes) => readLeases(bytes, timeZone)),
    { from, to, keepFull },
  );
}
