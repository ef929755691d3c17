import { expect, test } from 'vitest';
import { lwf, resultsOf, swf } from './harness.ts';

const LEASE = lwf({ start: 400, duration: 100 });
const SHELVE = '--hosts 1 --checkpoint-cost 20s';

test('a job waits for the real end of the one before it, not for its request', async () => {
  const jobs = swf({ run: 100, requested: 5000 }) + swf({ submit: 40, run: 5 });
  expect(await resultsOf('--hosts 1', { jobs })).toMatchObject({
    jobsFinished: 2,
    lastJobEndSeconds: 105,
    meanWaitSeconds: (0 + 60) / 2,
    meanSlowdown: (100 / 100 + 65 / 10) / 2,
    utilisation: 1,
    reclaims: 0,
  });
});

test('the means leave out the first 5% of jobs', async () => {
  const jobs = swf({ run: 10 }).repeat(20);
  expect(await resultsOf('--hosts 1', { jobs })).toMatchObject({ meanWaitSeconds: 100, meanSlowdown: 11 });
});

test('a job that outran its request ends there, and counts as finished', async () => {
  const results = await resultsOf('--hosts 1', { jobs: swf({ run: 90, requested: 60 }) });
  expect(results).toMatchObject({ jobsFinished: 1, lastJobEndSeconds: 60 });
});

test('a shelved job pays to save and to load, and loses nothing', async () => {
  // Work to 380, save to 400, lease to 500, load to 520, and the other 620 s of work.
  expect(await resultsOf(SHELVE, { jobs: swf({ run: 1000 }), leases: LEASE })).toMatchObject({
    lastJobEndSeconds: 1140,
    meanWaitSeconds: 0,
    meanSlowdown: 1.14,
    reclaims: 1,
    checkpointCoreSeconds: 40,
    workLostCoreSeconds: 0,
    utilisation: 1100 / 1140,
    leasesLate: 0,
  });
});

test.each([
  ['before its checkpoint would begin finishes', 380, 380],
  ['during its checkpoint is shelved first', 381, 521],
])('a job under notice whose work ends %s', async (_, run, lastJobEndSeconds) => {
  const jobs = swf({ run, requested: 1000 });
  expect(await resultsOf(`${SHELVE} --notice 2m`, { jobs, leases: LEASE })).toMatchObject({
    lastJobEndSeconds,
  });
});

test('a job that is shelved more often than its duration allows for still finishes', async () => {
  // Each 100 s gap gives 60 s of work, and the first 80 s: 560 s by 1800, then a load and the last 40 s.
  const leases = Array.from({ length: 9 }, (_, index) => lwf({ start: 100 + 200 * index, duration: 100 }));
  expect(await resultsOf(SHELVE, { jobs: swf({ run: 600 }), leases: leases.join('') })).toMatchObject({
    jobsFinished: 1,
    jobsUnfinished: 0,
    lastJobEndSeconds: 1860,
    reclaims: 9,
    checkpointCoreSeconds: 9 * 40,
    leasesLate: 0,
  });
});

test('a requeued job loses its work, and pays for no checkpoint', async () => {
  const leases = lwf({ submit: 300, start: 400, duration: 100 });
  const flags = `${SHELVE} --cores 8 --on-reclaim requeue`;
  expect(await resultsOf(flags, { jobs: swf({ run: 1000 }), leases })).toMatchObject({
    lastJobEndSeconds: 1500,
    reclaims: 1,
    workLostCoreSeconds: 400 * 8,
    checkpointCoreSeconds: 0,
    utilisation: 1100 / 1500,
  });
});

test('the scheduler does not know that a job is shorter than its request', async () => {
  const jobs = swf({ run: 10, requested: 1000 });
  const results = await resultsOf('--hosts 1 --on-reclaim requeue', { jobs, leases: LEASE });
  expect(results).toMatchObject({ meanWaitSeconds: 500, lastJobEndSeconds: 510 });
});

test('skipped jobs are counted by their reason', async () => {
  const jobs = swf({ run: -1 }) + swf({ run: 5, hosts: 3 }) + swf({ run: 5, hosts: -1 }) + swf({ run: 0 });
  expect(await resultsOf('--hosts 2', { jobs })).toMatchObject({
    jobsFinished: 1,
    jobsSkipped: { 'no run time': 1, 'too large for the site': 1, 'no size': 1 },
  });
});

test('SWF processors can be cores, which share a host', async () => {
  const jobs = swf({ run: 100, hosts: 3 }).repeat(2);
  const results = await resultsOf('--hosts 1 --cores 8 --swf-unit cores', { jobs });
  expect(results).toMatchObject({ lastJobEndSeconds: 100, utilisation: 6 / 8 });
});

test('a queue that is kept full loops the jobs that can run, whatever their dates', async () => {
  const jobs = 'start,runtime,cores\n2021-06-01,30,1\n2021-06-02,30,9\n2021-06-03,0,1\n';
  expect(await resultsOf('--hosts 1 --cores 2 --keep-full --to 100s', { jobs })).toMatchObject({
    spanSeconds: 100,
    jobsFinished: 6,
    utilisation: 1,
    jobsSkipped: { 'too large for the site': 1, 'no run time': 1 },
  });
});
