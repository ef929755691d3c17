import { expect, test } from 'vitest';
import { lwf, resultsOf, swf } from './harness.ts';

const HEADER = 'created_at,deleted_at,start_on,end_on,node_cnt,node_type\n';

test('leases alone give the baseline', async () => {
  expect(
    await resultsOf('--hosts 4', { leases: lwf({ start: 100, duration: 100, hosts: 2 }) }),
  ).toMatchObject({
    spanSeconds: 200,
    utilisation: 0.25,
    shares: { leased: 0.25, work: 0, checkpoints: 0, lost: 0, idle: 0.75 },
    jobsFinished: 0,
    meanWaitSeconds: null,
    leasesBooked: 1,
  });
});

test.each([
  ['before', 10, 1],
  ['after', 60, 0],
])('an early release is not known until it happens: a booking %s it', async (_, submit, leasesRefused) => {
  const leases = lwf({ start: 0, duration: 1000, real: 50 }) + lwf({ submit, start: 100, duration: 100 });
  expect(await resultsOf('--hosts 1', { leases })).toMatchObject({ leasesRefused });
});

test('a lease that is deleted before its start keeps a job off until then', async () => {
  const files = { leases: `${HEADER}0,70,100,200,1,\n`, jobs: swf({ run: 150 }) };
  expect(await resultsOf('--hosts 1 --on-reclaim requeue', files)).toMatchObject({
    meanWaitSeconds: 70,
    shares: { leased: 0 },
    leasesLate: 0,
  });
});

test('a lease booked inside the notice is delayed as it was told, and is not late', async () => {
  const files = { jobs: swf({ run: 5000 }), leases: lwf({ submit: 1000, start: 1030, duration: 500 }) };
  expect(await resultsOf('--hosts 1 --notice 2m', files)).toMatchObject({
    onDemand: { leases: 1, delayed: 1, meanDelaySeconds: 90, maxDelaySeconds: 90 },
    leasesLate: 0,
    lastJobEndSeconds: 5000 + 410,
  });
});

test('a lease recorded as starting before it was booked starts when it was booked', async () => {
  const results = await resultsOf('--hosts 1', { leases: `${HEADER}600,,0,1000,1,\n` });
  expect(results).toMatchObject({ leasesRefused: 0, leasesLate: 0, utilisation: 0.4 });
});

test('a range takes the leases that start in it, from several files, and cuts them at its end', async () => {
  const leases = [
    `${HEADER}2017-02-01,,2017-02-27,2017-03-02,1,\n2017-02-01,,2017-03-02,2017-03-03,1,\n`,
    `${HEADER}2017-03-03,,2017-03-04,2017-03-09,1,\n2017-03-03,,2017-03-05,2017-03-09,1,\n`,
  ];
  expect(await resultsOf('--hosts 1 --from 2017-03-01 --to 2017-03-05', { leases })).toMatchObject({
    spanSeconds: 4 * 86_400,
    utilisation: 0.5,
    leasesBooked: 2,
    leasesSkipped: { 'outside the range': 2 },
  });
});

test('jobs without dates begin with the first dated lease', async () => {
  const leases = `${HEADER}2017-03-01 00:00,,2017-03-01 00:00,2017-03-01 01:00,1,\n`;
  const results = await resultsOf('--hosts 1', { leases, jobs: swf({ submit: 600, run: 100 }) });
  expect(results).toMatchObject({ meanWaitSeconds: 3000, lastJobEndSeconds: 3700 });
});

test('on an inventory, a lease takes hosts of its node type and counts their cores', async () => {
  const inventory = 'name,cpu,node_type\nsmall,8,gpu k80\nlarge,24,gpu p100\n';
  const leases = `${HEADER}0,,0,100,1,gpu p100\n0,,0,100,1,gpu p100\n`;
  expect(await resultsOf('', { inventory, leases })).toMatchObject({
    cores: 32,
    utilisation: 0.75,
    leasesRefused: 1,
  });
});
