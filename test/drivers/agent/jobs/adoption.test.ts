import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { exemptionsOf } from '../../../../src/drivers/agent/accounts.ts';
import { loadRuns } from '../../../../src/drivers/agent/jobs/adoption.ts';
import { finalReport } from '../../../../src/drivers/agent/jobs/ending.ts';
import { spawnKeeper } from '../../../../src/drivers/agent/jobs/keeper.ts';
import {
  isGone,
  killTree,
  processesOf,
  signalTree,
} from '../../../../src/drivers/agent/jobs/process-tree.ts';
import { bootId, saveRun } from '../../../../src/drivers/agent/jobs/run-record.ts';
import { JobRunner } from '../../../../src/drivers/agent/jobs/runner.ts';
import { scratchFolder } from '../../../support/scratch.ts';
import { noConfinement } from '../no-confinement.ts';

const record = {
  grant: 'g',
  job: 'j',
  boot: 'b',
  keeper: { pid: 0, startTicks: 0 },
  uid: 1000,
  cpus: [0],
  checkpointFile: '/var/tmp/leasehold-job-a1B2c3/checkpoint',
  cgroup: null,
};

function jobFolder(text = '') {
  const stateDir = scratchFolder();
  const parent = join(stateDir, 'jobs', 'h');
  const folder = join(parent, 'g');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'run.json'), text);
  return { stateDir, parent, folder };
}

test('a record is read back as it was saved, and a stray file beside it is passed over', async () => {
  const { parent, folder } = jobFolder();
  const run = await saveRun({ ...record, folder, term: { at: 1.5, isNotice: true, interrupted: true } });
  writeFileSync(join(parent, 'notes.txt'), '');
  expect(await loadRuns(parent)).toEqual([run]);
});

test.each([
  ['is empty', ''],
  ['is cut short', '{"grant":'],
  ['lacks its fields', '{}'],
  ['names another checkpoint file', JSON.stringify({ ...record, checkpointFile: '/srv/data/file' })],
])('a record that %s is logged, and not used', async (_, text) => {
  const { parent, folder } = jobFolder(text);
  const damaged: string[] = [];
  const runs = await loadRuns(parent, (file) => damaged.push(file));
  expect(damaged).toEqual([join(folder, 'run.json')]);
  expect(runs).toMatchObject([{ grant: 'g', boot: bootId(), checkpointFile: null }]);
  expect(isGone(runs[0]!)).toBe(true);
});

/** A job that runs, and whose record is damaged. */
async function runningJob() {
  const { stateDir, parent, folder } = jobFolder('{');
  const keeper = await spawnKeeper(folder, process.getuid!(), ['/bin/sh', '-s']);
  keeper.stdin!.end('\nexec sleep 30\n');
  const adopt = async () => (await loadRuns(parent))[0]!;
  await expect.poll(async () => processesOf(await adopt()), { timeout: 10_000 }).toHaveLength(1);
  const run = await adopt();
  onTestFinished(() => killTree(run));
  return { stateDir, keeper, run };
}

test('a job with a damaged record is not gone until its processes are', async () => {
  const { keeper, run } = await runningJob();
  expect([run.keeper.pid, isGone(run)]).toEqual([keeper.pid, false]);
  await killTree(run);
  await expect.poll(() => isGone(run), { timeout: 10_000 }).toBe(true);
});

test.each([
  [
    'at a shutdown has not finished',
    true,
    { state: 'failed', message: expect.stringContaining('was restarted') },
  ],
  ['at its own signal has finished', false, { state: 'absent', exitCode: 0 }],
])('a job that exits with 0 %s', async (_, isShutdown, report) => {
  const { parent, folder } = jobFolder('{');
  const keeper = await spawnKeeper(folder, process.getuid!(), ['/bin/sh', '-s']);
  keeper.stdin!.end('\ntrap "exit 0" TERM; echo ready; while :; do sleep 0.1; done\n');
  await expect.poll(() => existsSync(join(folder, 'log.0')), { timeout: 10_000 }).toBe(true);
  const run = (await loadRuns(parent))[0]!;
  if (isShutdown) keeper.kill('SIGTERM');
  signalTree(run, 'SIGTERM');
  await expect.poll(() => isGone(run), { timeout: 10_000 }).toBe(true);
  expect(await finalReport(run, { want: 'present', provider: 'h' } as never)).toMatchObject(report);
});

test.each([
  ['is stopped by the host’s own driver', [{ name: 'h' }], ['ask job of grant g to stop']],
  ['is left by an agent with another driver’s token', [], []],
])('a job that is not listed %s', async (_, providers, expected) => {
  const { stateDir } = await runningJob();
  const runner = new JobRunner('h', exemptionsOf(), noConfinement(), { stateDir, log() {} });
  const watching = new AbortController();
  await runner.watch(() => {}, watching.signal);
  watching.abort();
  const acts: string[] = [];
  const act = async (description) => void acts.push(description);
  await runner.enforce({ grants: [], providers, isCurrent: true, isDryRun: true, now: 0, act });
  expect(acts).toEqual(expected);
});
