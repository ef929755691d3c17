import { expect, test } from 'vitest';
import { collect } from '../../../src/client/index.ts';
import { at, oneHost, openTestApp, refusalOf } from '../../support/app.ts';
import { daily } from '../../support/series.ts';

async function lab() {
  const site = await openTestApp();
  await site.hosts(3);
  const lea = await site.person('lea', { red: 'lead' });
  const ada = await site.person('ada', { red: 'member' });
  const bo = await site.person('bo', { blue: 'member' });
  return { ...site, lea, ada, bo };
}

test('the events of a transfer and of a grace say who, why, and what was before', async () => {
  const { lea, ada, admin } = await lab();
  const { id } = await ada.leases.create(oneHost(0, 5));
  await lea.leases.update(id, { user: 'lea', reason: 'she takes over' });
  expect((await admin.leases.delete(id, { grace: '1h', reason: 'cooling failed' })).end).toBe(at(1));
  expect(await collect(ada.events.all({ after: 0, type: ['lease.updated'] }))).toMatchObject([
    { actor: 'lea', reason: 'she takes over', previous: { user: 'ada' }, data: { user: 'lea' } },
    { reason: 'cooling failed', previous: { end: at(5) } },
  ]);
});

test('a series is transferred with its leases, and leaves alone one that was transferred by itself', async () => {
  const { lea, ada } = await lab();
  const { id, leases } = await lea.series.create({
    ...oneHost(1, 2),
    repeat: 'FREQ=DAILY;COUNT=2',
    timeZone: 'UTC',
  });
  expect(await lea.series.update(id, { user: 'ada' })).toMatchObject({
    user: 'ada',
    leases: [{ user: 'ada' }, { user: 'ada' }],
  });
  await lea.leases.update(leases[1]!.id, { user: 'lea' });
  expect((await ada.series.delete(id)).leases.map(({ status }) => status)).toEqual(['cancelled', 'pending']);
});

test("a holder finds and cancels an assignee's job of another project, without seeing its work", async () => {
  const { ada, bo, person } = await lab();
  const lease = await ada.leases.create({ ...oneHost(0, 5), reservations: [{ assignTo: ['bo'] }] });
  const { id, project, status } = await bo.jobs.create({
    lease: lease.id,
    name: 'private',
    command: 'train',
  });
  expect([project, status]).toEqual(['blue', 'running']);
  const mate = await person('cy', { red: 'member' });
  expect((await mate.jobs.list({ lease: lease.id })).items).toEqual([]);
  expect((await refusalOf(mate.jobs.get(id))).code).toBe('not-found');
  const seen = [
    (await ada.jobs.list({ lease: lease.id })).items[0],
    await ada.jobs.get(id),
    await ada.jobs.delete(id),
  ];
  expect(seen).toMatchObject([{ id }, { id }, { status: 'cancelled' }]);
  expect(JSON.stringify(seen)).not.toMatch(/private|train/);
});

test("the site's limits bind each project apart, beside its own, and count what it has used", async () => {
  const { admin, ada, bo, advance } = await lab();
  await ada.leases.create(oneHost(0, 3));
  await advance(4 * 3600);
  await admin.projects.update('red', { limits: [{ maxDuration: '4h' }] });
  const stored = await admin.siteLimits.put({ limits: [{ budget: { per: '1d', hours: { hosts: 5 } } }] });
  expect(await bo.siteLimits.get()).toEqual(stored);
  const refusals = [
    await refusalOf(ada.leases.create(oneHost(5, 10))),
    await refusalOf(ada.leases.create(oneHost(5, 8))),
  ];
  expect(refusals.map(({ limit }) => [limit?.rule, limit?.site])).toEqual([
    ['maxDuration', undefined],
    ['budget', true],
  ]);
  await bo.leases.create(oneHost(5, 10));
  expect((await ada.projects.limits('red')).items[1]).toMatchObject({ site: true, budget: [{ spent: 3 }] });
  await admin.siteLimits.delete();
  expect((await ada.leases.create(oneHost(5, 8))).status).toBe('pending');
});

test('a limit with dates binds only the part of a lease within them', async () => {
  const { admin, ada } = await lab();
  const put = (from: string, until: string) =>
    admin.projects.update('red', { limits: [{ maxDuration: '2h', from, until }] });
  expect((await refusalOf(put(at(20), at(10)))).detail).toContain('limits.0.until');
  expect((await put(at(10), at(20))).limits).toEqual([{ maxDuration: 'PT2H', from: at(10), until: at(20) }]);
  await ada.leases.create(oneHost(0, 12));
  expect(await refusalOf(ada.leases.create(oneHost(0, 13)))).toMatchObject({
    limit: { asked: 'PT3H' },
    earliestStart: at(18),
  });
});

test("an entry of the waitlist is booked once the site's limit that held it up is gone", async () => {
  const { admin, ada } = await lab();
  await admin.siteLimits.put({ limits: [{ maxDuration: '1h' }] });
  const { id, waitingFor } = (await ada.send('POST', '/waitlist', oneHost(1, 5))).body;
  expect(waitingFor).toBe('approval');
  await admin.siteLimits.delete();
  expect((await ada.send('GET', `/waitlist/${id}`)).body.status).toBe('booked');
});

test('the reason for cancelling a series reaches the events of its leases', async () => {
  const { lea, ada } = await lab();
  const { id } = await ada.series.create(daily());
  const { status, body } = await lea.send('DELETE', `/series/${id}?reason=term%20is%20over`);
  expect([status, body.status]).toEqual([200, 'cancelled']);
  const events = await collect(ada.events.all({ after: 0, type: ['lease.cancelled'] }));
  expect(events.map(({ reason }) => reason)).toEqual(Array(3).fill('term is over'));
});
