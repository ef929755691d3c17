import { expect, test } from 'vitest';
import { at, openTestApp, refusalOf } from '../../support/app.ts';

/** Four hosts, of which a started lease has h1 to h3 until hour 1. */
async function startedSite() {
  const site = await openTestApp();
  await site.hosts(3);
  const lease = await site.admin.leases.create({ start: 'now', end: at(1), reservations: [{ count: 3 }] });
  await site.hosts(4);
  const take = (name) =>
    site.admin.leases.create({ start: at(2), end: at(3), reservations: [{ where: `name=${name}` }] });
  return { ...site, lease, take };
}

test.each(['h1', 'h3'])('a refused extension names %s as in the way, and counts the others', async (name) => {
  const { admin, lease, take } = await startedSite();
  await take(name);
  const { detail, reservations } = await refusalOf(admin.leases.update(lease.id, { end: at(4) }));
  expect(detail).toBe(
    `The lease has started, so it cannot leave ${name}: it has no room at ${at(2)}; it can end at ${at(2)} at the latest. To wait for room, join the waitlist`,
  );
  expect(reservations).toMatchObject([
    { requested: 3, possible: 2, candidates: [], rejected: [{ provider: name, filter: 'busy' }] },
  ]);
});

test('a refused extension counts each of its providers under its own cause', async () => {
  const { admin, lease, take } = await startedSite();
  await take('h2');
  await admin.providers.update('h1', { status: 'draining' });
  const { detail, reservations } = await refusalOf(admin.leases.update(lease.id, { end: at(4) }));
  expect(detail).toContain('cannot leave h1: it is draining, and 1 more of its providers is in the way');
  expect(reservations).toMatchObject([{ possible: 1, rejectedBy: { status: 1, busy: 1 } }]);
});

test('a started lease that cannot grow is told how far it could', async () => {
  const { admin, lease } = await startedSite();
  const reservations = [{ id: lease.reservations[0].id, count: 9 }];
  expect((await refusalOf(admin.leases.update(lease.id, { reservations }))).detail).toContain(
    'needs 9 whole hosts, and there is room for 4;',
  );
});

test('copies that stay are held against a new rule, and not against labels that changed since', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(2, { labels: { rack: 'a', row: 1 } });
  const reservations = [{ count: 2, together: 'rack' }];
  const lease = await admin.leases.create({ start: 'now', end: at(1), reservations });
  await admin.providers.update('h2', { labels: { rack: 'b' } });
  expect((await admin.leases.update(lease.id, { end: at(2) })).end).toBe(at(2));
  const rule = { id: lease.reservations[0].id, together: null, apart: 'row' };
  expect(await refusalOf(admin.leases.update(lease.id, { reservations: [rule] }))).toMatchObject({
    reservations: [{ possible: 1, rejectedBy: { apart: 1 } }],
  });
});

test('a refused replacement counts the copies that stay, and suggests nothing that it ruled out', async () => {
  const { admin, lease } = await startedSite();
  const refusal = await refusalOf(admin.leases.replace(lease.id, { provider: 'h1', where: 'rack=r9' }));
  expect(refusal.reservations).toMatchObject([
    { requested: 3, possible: 2, candidates: [], rejectedBy: { selector: 2 } },
  ]);
});

test('a filter that drops hundreds leaves examples of the others, the nearest first', async () => {
  const { admin } = await openTestApp();
  const many = (prefix, fields) =>
    Array.from({ length: 300 }, (_, n) => ({ name: `${prefix}${n}`, resources: { cpu: 1 }, ...fields }));
  await admin.providers.putMany([
    ...many('small', { labels: { zone: 'a' } }),
    ...many('far', { labels: { zone: 'b' } }),
    { name: 'off', status: 'down', labels: { zone: 'a' } },
    { name: 'worn', labels: { zone: 'a', old: true } },
  ]);
  const reservations = [{ where: 'zone=a,!old', resources: { cpu: 2 } }];
  const [{ rejected }] = (await admin.forecast({ start: at(1), end: at(2), reservations })).reservations;
  const under = (name) => rejected.filter(({ filter }) => filter === name).map(({ provider }) => provider);
  expect(rejected).toHaveLength(250);
  expect([under('status'), under('selector')[0], under('size').length]).toEqual([['off'], 'worn', 124]);
});
