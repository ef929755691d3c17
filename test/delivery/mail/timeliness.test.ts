import { expect, test } from 'vitest';
import { prune } from '../../../src/ledger/tables/pruning.ts';
import { at } from '../../support/app.ts';
import { HOUR, MINUTE, openMail, openQuietSite, train } from './support.ts';

test('switching mail on sends no history, and all that follows', async () => {
  const { ada, setStatus, startProcess } = await openQuietSite();
  await ada.leases.create(train());
  await setStatus('h1', 'down');
  const { headsAfter } = await startProcess();
  expect(await headsAfter()).toEqual([]);
  expect(await headsAfter(3 * HOUR)).toEqual(['ada: Lease "train" ends at Mon 1 Mar 2027, 04:00 UTC']);
});

test('a warning that waited is dropped if the lease was extended, and the new end gets its own', async () => {
  const { ada, smtp, headsAfter } = await openMail();
  const { id } = await ada.leases.create(train());
  await headsAfter();
  smtp.faults.connect = 421;
  await headsAfter(3 * HOUR);
  await ada.leases.update(id, { end: at(6) });
  smtp.faults.connect = 0;
  expect(await headsAfter(10 * MINUTE)).toEqual([]);
  expect(await headsAfter(110 * MINUTE)).toEqual(['ada: Lease "train" ends at Mon 1 Mar 2027, 06:00 UTC']);
});

test('news that waited is dropped if the lease has mended or ended, or after a day', async () => {
  const { ada, smtp, headsAfter, setStatus } = await openMail();
  const onHost = (name: string) => ({
    name,
    start: 'now',
    duration: '9d',
    reservations: [{ where: `name=${name}` }],
  });
  smtp.faults.connect = 421;
  await ada.leases.create(onHost('h1'));
  await headsAfter(23 * HOUR);
  const released = await ada.leases.create(onHost('h2'));
  await ada.leases.create(onHost('h3'));
  await setStatus('h3', 'down');
  await headsAfter(MINUTE);
  await ada.leases.delete(released.id);
  await setStatus('h3', 'up');
  smtp.faults.connect = 0;
  expect(await headsAfter(HOUR)).toEqual(['ada: Lease "h3" is ready']);
});

test('a host that flaps earns one message an hour, across restarts, and the last only if it is still true', async () => {
  const { ada, setStatus, startProcess, reopen, headsAfter } = await openMail();
  await ada.leases.create({ ...train(), duration: '1d' });
  await headsAfter();
  const restarted = await startProcess(await reopen());
  const minutes = [];
  for (let minute = 0; minute < 100; minute += 20) {
    await setStatus('h1', 'down');
    if ((await (minute < 40 ? headsAfter() : restarted.headsAfter())).length > 0) minutes.push(minute);
    await setStatus('h1', 'up');
    expect(await restarted.headsAfter(20 * MINUTE)).toEqual([]);
  }
  expect(minutes).toEqual([0, 60]);
  await setStatus('h1', 'down');
  expect(await restarted.headsAfter(20 * MINUTE - 1)).toEqual([]);
  expect(await restarted.headsAfter(1)).toEqual(['ada: Lease "train" is degraded']);
});

test('a lease that is extended little by little is warned each quarter of an hour, of its end as it is then', async () => {
  const { ada, headsAfter } = await openMail();
  const { id } = await ada.leases.create(train());
  await headsAfter();
  const heads = await headsAfter(3 * HOUR);
  for (let step = 1; step <= 4; step++) {
    await ada.leases.update(id, { end: at(4 + step / 12) });
    heads.push(...(await headsAfter(5 * MINUTE)));
  }
  expect(heads.map((head) => head.slice(-9))).toEqual(['04:00 UTC', '04:15 UTC']);
});

test('a short extension is warned of before it runs out', async () => {
  const { ada, headsAfter } = await openMail();
  const { id } = await ada.leases.create({ ...train(), warnBefore: '2m' });
  await headsAfter();
  expect(await headsAfter(4 * HOUR - 2 * MINUTE)).toEqual([expect.stringContaining('04:00 UTC')]);
  await ada.leases.update(id, { end: at(4.1) });
  expect(await headsAfter(6 * MINUTE)).toEqual([expect.stringContaining('04:06 UTC')]);
});

test('a lease that soon falls idle again is warned again', async () => {
  const { ada, headsAfter } = await openMail();
  const { id } = await ada.leases.create({ ...train(), releaseIfIdle: '10m' });
  await headsAfter();
  expect(await headsAfter(5 * MINUTE)).toEqual([expect.stringMatching(/is idle.*00:10 UTC/)]);
  await ada.jobs.finish((await ada.jobs.create({ lease: id, resources: { cpu: 1 } })).id);
  expect(await headsAfter(5 * MINUTE)).toEqual([expect.stringMatching(/is idle.*00:15 UTC/)]);
});

test('a change that is no news repeats nothing', async () => {
  const { ada, headsAfter, setStatus } = await openMail();
  const { id } = await ada.leases.create({ ...train(), duration: '1d', warnBefore: '23h' });
  await setStatus('h1', 'down');
  expect(await headsAfter(HOUR)).toHaveLength(3);
  await ada.leases.update(id, { name: 'renamed', releaseIfIdle: '4h' });
  expect(await headsAfter(2 * HOUR)).toEqual([expect.stringContaining('is idle')]);
});

test('the outbox forgets a lease once it is over', async () => {
  const { ada, headsAfter, database, clock } = await openMail();
  await ada.leases.create(train());
  await headsAfter();
  await prune(database, clock.now);
  expect(await database.query('select kind from outbox')).toEqual([{ kind: 'ready' }]);
  await headsAfter(4 * HOUR);
  await prune(database, clock.now);
  expect(await database.query('select from outbox')).toEqual([]);
});
