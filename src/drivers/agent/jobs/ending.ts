import type { Grant, GrantReport } from '../../../client/index.ts';
import { failed, type Pass, secondsOf } from '../../loop/backend.ts';
import { ranOutOfMemory, wasNeverStarted } from './cgroups.ts';
import { readCheckpoint } from './checkpoint.ts';
import { isKeeperAlive, killTree, signalTree } from './process-tree.ts';
import { exitCodeOf, type Run, saveRun, wasShutDown } from './run-record.ts';

/** The time between SIGTERM and SIGKILL for a job that got no notice, unless another grant starts sooner. */
const GRACE_SECONDS = 5;

/** Returns the start of the next upcoming grant on this host. */
export function nextGrantStart({ grants }: Pass): number {
  return Math.min(...grants.filter(({ want }) => want === 'upcoming').map(({ start }) => secondsOf(start)));
}

/**
 * Whether a run needs a pass now. After a notice it needs none until the job is gone or its deadline comes.
 */
export async function isEnding(run: Run): Promise<boolean> {
  if (!isKeeperAlive(run)) return true;
  return run.term ? !run.term.isNotice : (await exitCodeOf(run)) !== null;
}

/**
 * Sends SIGTERM. The record is saved first, so that a restart does not repeat the signal. A full disk does
 * not stop the signal.
 */
async function terminate(run: Run, isNotice: boolean, interrupted: boolean, pass: Pass): Promise<Run> {
  const told = { ...run, term: { at: pass.now, isNotice, interrupted } };
  await pass.act(isNotice ? `give job ${run.job} notice` : `ask job ${run.job} to stop`, async () => {
    await saveRun(told).catch(() => {});
    signalTree(run, 'SIGTERM');
  });
  return told;
}

/**
 * Signals a job that must stop, or the processes that its command left behind. After a notice they all have
 * until the deadline, even if the command has ended: a shell dies at once, while its child is still saving.
 */
export async function windDown(run: Run, want: Grant['want'], pass: Pass): Promise<Run> {
  const isRunning = isKeeperAlive(run) && (await exitCodeOf(run)) === null;
  if (isRunning && want === 'present' && !run.term) return run;
  const told = run.term ? run : await terminate(run, isRunning && want === 'leaving', isRunning, pass);
  const { at = pass.now, isNotice = false } = told.term ?? {};
  const graceEnds = Math.min(at + GRACE_SECONDS, nextGrantStart(pass));
  if (isNotice ? want === 'absent' : graceEnds <= pass.now)
    await pass.act(`kill what is left of job ${run.job}`, () => killTree(run));
  return told;
}

/**
 * Returns the checkpoint to report. A job has only one, which comes from its first copy, and only if the job
 * can be shelved.
 */
export async function checkpointOf({ checkpointFile }: Run, grant: Grant): Promise<string | undefined> {
  const reportsCheckpoint = grant.copy === 0 && grant.onReclaim === 'shelve';
  return reportsCheckpoint && checkpointFile ? readCheckpoint(checkpointFile) : undefined;
}

/** Builds the report for a job whose processes are all gone. */
export async function finalReport(run: Run, grant: Grant): Promise<GrantReport> {
  const exitCode = run.term?.interrupted ? null : await exitCodeOf(run);
  if (exitCode === 1 && run.cgroup !== null && !wasShutDown(run) && wasNeverStarted(run.cgroup))
    return failed(`systemd on ${grant.provider} could not start it; its log says why`, 'host');
  if (exitCode !== null) {
    const isOutOfMemory = exitCode !== 0 && run.cgroup !== null && (await ranOutOfMemory(run.cgroup));
    const message = `it went over its memory limit on ${grant.provider}; ask for more memory`;
    return { state: 'absent', exitCode, ...(isOutOfMemory && { message }) };
  }
  const checkpoint = await checkpointOf(run, grant);
  if (grant.want !== 'present') return { state: 'absent', checkpoint };
  const cause = wasShutDown(run) ? 'the host was restarted' : 'it was ended from outside';
  return {
    state: 'failed',
    checkpoint,
    message: `${cause} while it ran on ${grant.provider}; submit it again`,
  };
}
