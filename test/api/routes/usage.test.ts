import { expect, test } from 'vitest';
import { csvLines } from '../../../src/model/values/quoting.ts';
import { at, oneHost, openTestApp } from '../../support/app.ts';

const HOUR = 3600;

async function openSite(host = {}) {
  const site = await openTestApp();
  await site.hosts(3, host);
  const ada = await site.person('ada', { red: 'member' });
  /** Leased, used, idle and borrowed. */
  async function hours(className, from, to) {
    const { items } = await ada.usage({ from: at(from), to: at(to) });
    const row = items.find((item) => item.class === className);
    return row && [row.leased, row.used, row.idle, row.borrowed];
  }
  return { ...site, ada, hours };
}

test('leased time follows a resize and a release, and what is booked ahead is not idle', async () => {
  const { ada, advance, hours } = await openSite();
  const { id, reservations } = await ada.leases.create(oneHost(0, 10));
  await ada.leases.create({ ...oneHost(5, 6), holdFor: '4h' });
  await advance(2 * HOUR);
  await ada.leases.update(id, { reservations: [{ id: reservations[0]!.id, count: 2 }] });
  await advance(HOUR);
  expect(await hours('hosts', 0, 24)).toEqual([18, 0, 4, 0]);
  expect(await hours('cpu', 1.5, 2.5)).toEqual([12, 0, 12, 0]);
  await ada.leases.delete(id);
  await advance(HOUR);
  expect(await hours('memory', -1, 24)).toEqual([2 ** 37, 0, 2 ** 37, 0]);
  expect(await hours('hosts', 3, 24)).toBeUndefined();
});

test('jobs inside a lease use what they take, and not a second of downtime more', async () => {
  const { ada, advance, hours } = await openSite();
  const { id: lease } = await ada.leases.create(oneHost(0, 10));
  await ada.jobs.create({ lease, resources: { cpu: 2 }, duration: '3h' });
  await ada.jobs.create({ lease, resources: { cpu: 1 } });
  await advance(HOUR);
  expect(await hours('cpu', 0, 1)).toEqual([8, 3, 5, 0]);
  await advance(20 * HOUR);
  expect(await hours('cpu', 0, 24)).toEqual([80, 16, 64, 0]);
  expect(await hours('hosts', 0, 24)).toEqual([10, 10, 0, 0]);
});

test('each run of a job is borrowed, up to now', async () => {
  const { ada, admin, advance, hours } = await openSite();
  await ada.jobs.create({ count: 3, notice: '0s', onReclaim: 'requeue' });
  await admin.leases.create(oneHost(2, 3));
  await advance(2 * HOUR);
  await advance(HOUR);
  await advance(HOUR);
  expect(await hours('hosts', 0, 24)).toEqual([0, 0, 0, 9]);
  expect(await hours('hosts', 5, 24)).toBeUndefined();
});

test('a busy copy is used in full, and only once', async () => {
  const { ada, admin, advance, hours } = await openSite({ driver: 'd' });
  const { id: lease } = await ada.leases.create(oneHost(0, 10));
  const [grant] = (await admin.grants('d').list()).items;
  const report = (busy) => admin.grants('d').report(grant!.id, { state: 'present', busy });
  await report(true);
  await ada.jobs.create({ lease, resources: { cpu: 2 } });
  for (const { id, job } of (await admin.grants('d').list()).items)
    if (job) await admin.grants('d').report(id, { state: 'present' });
  await advance(HOUR);
  await report(false);
  await advance(HOUR);
  expect(await hours('cpu', 0, 2)).toEqual([16, 10, 6, 0]);
});

test('a project sees its own usage, as JSON or CSV', async () => {
  const { ada, admin, app, advance } = await openSite();
  for (const caller of [ada, admin])
    await caller.leases.create({ ...oneHost(0, 1), reservations: [{ resources: { cpu: 0.5 } }] });
  await advance(HOUR);
  expect((await admin.usage()).items.map(({ project }) => project)).toEqual(['admin', 'red']);
  expect(await ada.usage({ project: 'red' })).toMatchObject({ from: at(1 - 720), to: at(1) });
  for (const [query, accept] of [
    ['', 'text/csv'],
    ['?format=csv', '*/*'],
  ]) {
    const headers = { authorization: `Bearer ${ada.token}`, accept: accept! };
    expect(await (await app.request(`/api/v1/usage${query}`, { headers })).text()).toBe(
      'project,user,class,leased,used,idle,borrowed\r\nred,ada,cpu,0.5,0,0.5,0\r\n',
    );
  }
  expect((await ada.send('GET', `/usage?from=${at(2)}&to=${at(1)}`)).status).toBe(400);
  expect((await ada.send('GET', `/usage?from=${at(99)}`)).body.detail).toContain('it defaults to now');
});

test("a project that is unknown or another's is not found, but a deleted one keeps its history", async () => {
  const { ada, admin, advance, program } = await openSite();
  await (await program('blue')).leases.create(oneHost(0, 1));
  await advance(HOUR);
  await expect(admin.usage({ project: 'rde' })).rejects.toThrow('There is no project "rde"');
  await expect(ada.usage({ project: 'blue' })).rejects.toThrow('There is no project "blue"');
  expect((await ada.usage({ project: 'red' })).items).toEqual([]);
  await admin.projects.delete('blue');
  expect((await admin.usage({ project: 'blue' })).items).not.toEqual([]);
});

test.each([
  ['=1+1', "'=1+1"],
  [' @sum', "' @sum"],
  ['-a,"b"', `"'-a,""b"""`],
  ['a\nb', '"a\nb"'],
])('%j stays text in a spreadsheet', (name, cell) => {
  expect(csvLines(['name'], [{ name }])).toEqual(['name', cell]);
});

test('limits tell what is held, spent and left, for each user', async () => {
  const { ada, admin, advance, program } = await openSite();
  const blue = await program('blue');
  await admin.projects.put('red', {
    limits: [{ perUser: true, concurrent: { hosts: 2 }, budget: { per: '1d', hours: { hosts: 10 } } }],
  });
  await ada.leases.create(oneHost(0, 3));
  await ada.leases.create(oneHost(24, 28));
  await advance(2 * HOUR);
  const standing = await ada.projects.limits('red');
  expect(standing.items).toMatchObject([
    { concurrent: [{ allowed: 2, held: 1, left: 1 }], budget: [{ spent: 2, booked: 3, left: 7 }] },
  ]);
  expect(await admin.projects.limits('red', { user: 'ada' })).toEqual(standing);
  expect((await admin.projects.limits('red')).items[0]!.budget[0]!.left).toBe(10);
  expect((await blue.send('GET', '/projects/red/limits')).status).toBe(404);
  expect((await ada.send('GET', '/projects/red/limits?user=nobody')).status).toBe(400);
});
