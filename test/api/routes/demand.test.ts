import { expect, test } from 'vitest';
import { collect } from '../../../src/client/index.ts';
import { HOUR } from '../../../src/model/time/durations.ts';
import { at, oneHost, openTestApp, refusalOf } from '../../support/app.ts';

const gpus = (gpu: number, start: number, end: number) => ({
  ...oneHost(start, end),
  reservations: [{ resources: { gpu }, where: 'model=H100' }],
});

/** One host with 8 GPUs, which another project has for the first ten hours. */
async function openFullSite() {
  const site = await openTestApp();
  await site.hosts(1, { resources: { gpu: 8 }, labels: { model: 'H100' } });
  const blocker = await site.admin.leases.create(oneHost(0, 10));
  const [ada, bob] = [
    await site.person('ada', { red: 'member' }),
    await site.person('bob', { blue: 'member' }),
  ];
  const sums = async (query = {}) => (await site.admin.demand.get(query)).items;
  const requests = () => collect(site.admin.demand.requests.all({ limit: 1, to: at(1000), from: at(-1) }));
  return { ...site, blocker, ada, bob, sums, requests };
}

test('refusals are summed by class and selector, with how long until they would have fitted', async () => {
  const { ada, bob, sums } = await openFullSite();
  await refusalOf(ada.leases.create(gpus(4, 2, 4)));
  await refusalOf(bob.leases.create(gpus(2, 6, 9)));
  await refusalOf(bob.leases.create({ ...oneHost(0, 3), reservations: [{ count: 2 }] }));
  await ada.forecast(gpus(8, 0, 1));
  const refused = { limited: 0, class: 'gpu', where: 'model=H100', people: 2, requests: 2, refused: 2 };
  expect(await sums()).toMatchObject([
    { ...refused, hours: 14, medianWait: 'PT6H', longestWait: 'PT8H' },
    { class: 'hosts', where: null, people: 1, hours: 6, medianWait: null },
  ]);
  expect((await ada.demand.get()).items).toMatchObject([{ people: 1, hours: 8 }]);
  expect(await sums({ from: at(5), to: at(7) })).toMatchObject([{ hours: 6 }]);
  expect(await sums({ from: at(9), to: at(20) })).toEqual([]);
});

test('retries count once, as the largest of them, and not at all after a wait for the same', async () => {
  const { ada, sums, requests } = await openFullSite();
  for (const count of [4, 4, 8, 2]) await refusalOf(ada.leases.create(gpus(count, 2, 4)));
  await refusalOf(ada.leases.create(gpus(1, 7, 8)));
  expect(await sums()).toMatchObject([{ people: 1, requests: 2, hours: 17 }]);
  const { reservations } = gpus(8, 2, 4);
  const { id } = await ada.leases.create({
    start: 'earliest',
    notBefore: at(2),
    duration: '2h',
    reservations,
  });
  await ada.leases.create({ start: 'earliest', notBefore: at(50), duration: '2h', reservations });
  expect(await sums()).toMatchObject([{ requests: 2, refused: 1, hours: 17 }]);
  expect((await requests()).find((request) => request.id === id)).toEqual({
    ...{ id, kind: 'lease', outcome: 'served', cause: 'no-capacity', project: 'red', user: 'ada' },
    ...{ askedAt: at(0), start: at(2), duration: 'PT2H', wait: 'PT8H' },
    reservations: [{ count: 1, ...reservations[0] }],
  });
});

test('a refused change counts only for what it would have added, and a limit is told apart', async () => {
  const { ada, admin, sums } = await openFullSite();
  const { id, reservations } = await ada.leases.create(gpus(4, 10, 12));
  await admin.leases.create(oneHost(12, 20));
  await refusalOf(ada.leases.update(id, { end: at(15) }));
  expect(await sums()).toMatchObject([{ hours: 12, limited: 0 }]);
  await admin.projects.put('red', { limits: [{ concurrent: { gpu: 4 } }] });
  await refusalOf(ada.leases.update(id, { reservations: [{ id: reservations[0]!.id, count: 2 }] }));
  expect(await sums()).toMatchObject([{ hours: 20, requests: 2, limited: 1 }]);
});

test('a series counts for each occurrence that clashes, and a bulk request for its refused item', async () => {
  const { ada, bob, sums } = await openFullSite();
  await refusalOf(
    ada.series.create({ ...gpus(1, 1, 2), repeat: 'FREQ=HOURLY;INTERVAL=4;COUNT=5', timeZone: 'UTC' }),
  );
  expect(await sums()).toMatchObject([{ requests: 3, hours: 3 }]);
  await bob.send('POST', '/leases/bulk', { items: [gpus(8, 20, 21), gpus(5, 0, 2)] });
  expect(await sums()).toMatchObject([{ requests: 4, hours: 13 }]);
});

test('a job counts if it waited for its first run, or could never run', async () => {
  const { ada, bob, admin, blocker, advance, sums, requests } = await openFullSite();
  const served = await ada.jobs.create({ resources: { gpu: 2 }, duration: '5h' });
  await advance(HOUR);
  const abandoned = await bob.jobs.create({ resources: { gpu: 1 } });
  await advance(2 * HOUR);
  expect((await requests()).map(({ outcome, wait }) => [outcome, wait])).toEqual([
    ['waiting', 'PT3H'],
    ['waiting', 'PT2H'],
  ]);
  await bob.jobs.delete(abandoned.id);
  await admin.leases.delete(blocker.id);
  await advance(HOUR);
  await ada.jobs.create({ resources: { gpu: 1 } });
  await refusalOf(bob.jobs.create({ resources: { gpu: 16 }, duration: '1h' }));
  expect(await requests()).toMatchObject([
    { id: served.id, outcome: 'served', wait: 'PT3H' },
    { id: abandoned.id, outcome: 'abandoned', wait: 'PT2H' },
    { kind: 'job', outcome: 'refused', wait: null },
  ]);
  expect(await sums()).toMatchObject([{ people: 2, requests: 3, refused: 1, hours: 10 + 2 + 16 }]);
});

test('an entry of the waitlist counts if it had to wait, in place of the refusal before it', async () => {
  const { ada, bob, admin, blocker, advance, sums, requests } = await openFullSite();
  await refusalOf(ada.leases.create(gpus(4, 5, 7)));
  const served = await ada.waitlist.create(gpus(4, 5, 7));
  const { lease } = await bob.waitlist.create(gpus(2, 10, 11));
  await advance(HOUR);
  const abandoned = await bob.waitlist.create({ lease: lease!, change: { start: at(7), end: at(11) } });
  await advance(HOUR);
  expect(await sums()).toMatchObject([
    { people: 2, requests: 2, refused: 0, hours: 8 + 6, longestWait: 'PT2H' },
  ]);
  await bob.waitlist.delete(abandoned.id);
  await advance(HOUR);
  await admin.leases.delete(blocker.id);
  await advance(HOUR);
  expect(await requests()).toMatchObject([
    { id: served.id, outcome: 'served', start: at(5), duration: 'PT2H', wait: 'PT3H' },
    { id: abandoned.id, outcome: 'abandoned', start: at(7), duration: 'PT3H', wait: 'PT1H' },
  ]);
});

test('a dry run that is refused is no demand', async () => {
  const { ada, sums } = await openFullSite();
  const { body } = await ada.send('POST', '/leases/bulk', { items: [gpus(4, 2, 4)], dryRun: true });
  expect([body.code, await sums()]).toEqual(['no-capacity', []]);
});

test('an entry that is booked at once for later has waited, until its lease moves up', async () => {
  const { ada, admin, blocker, requests } = await openFullSite();
  const { reservations } = gpus(8, 0, 1);
  await ada.waitlist.create({ start: 'earliest', duration: '1h', moveUp: '2h', reservations });
  expect(await requests()).toMatchObject([{ outcome: 'served', wait: 'PT10H' }]);
  await admin.leases.delete(blocker.id);
  expect(await requests()).toMatchObject([{ outcome: 'served', wait: 'PT2H' }]);
});
