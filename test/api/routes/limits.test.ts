import { expect, test } from 'vitest';
import { at, oneHost, openTestApp, refusalOf } from '../../support/app.ts';

async function limitedTo(limit) {
  const site = await openTestApp();
  await site.hosts(3);
  const red = await site.program('red');
  await site.admin.projects.put('red', { limits: [limit] });
  return { ...site, red };
}

test('limits read back, and only an administrator sets them', async () => {
  const { red, admin } = await limitedTo({ maxDuration: '7d', concurrent: { hosts: 0, memory: '1Gi' } });
  expect((await red.projects.get('red')).limits).toEqual([
    { maxDuration: 'PT168H', concurrent: { hosts: 0, memory: 2 ** 30 } },
  ]);
  expect((await red.send('PATCH', '/projects/red', { limits: [] })).status).toBe(403);
  expect((await admin.projects.update('red', {})).limits).toHaveLength(1);
  expect((await admin.projects.update('red', { limits: null })).limits).toEqual([]);
});

test.each([
  {},
  { where: 'a=b' },
  { concurrent: {} },
  { concurrent: { gpu: -1 } },
  { budget: { per: '1d' } },
  { maxDuration: '0s' },
])('%j is no limit', async (limit) => {
  const { admin } = await openTestApp();
  expect((await admin.send('PUT', '/projects/red', { limits: [limit] })).status).toBe(400);
});

test('a refusal names the limit, what is used, and when it would pass', async () => {
  const { red } = await limitedTo({ budget: { per: '1d', hours: { hosts: 10 } } });
  const first = await red.leases.create(oneHost(1, 9));
  const { status, body } = await red.send('POST', '/leases', oneHost(10, 14));
  expect([status, body]).toMatchObject([
    403,
    {
      code: 'limit-exceeded',
      earliestStart: at(23),
      limit: { rule: 'budget', class: 'hosts', allowed: 10, used: 8, asked: 4 },
    },
  ]);
  expect(body.detail).toMatch(
    /budget limit of red: 10 hours of hosts .* 8 are used .* earliest start that fits/,
  );
  expect((await red.send('PATCH', `/leases/${first.id}`, { end: at(20) })).body.latestEnd).toBe(at(11));
});

test('a lease that is too far ahead is told when it can be booked', async () => {
  const { red } = await limitedTo({ maxAhead: '1d' });
  expect((await red.send('POST', '/leases', oneHost(30, 31))).body.limit.passesAt).toBe(at(6));
});

test('forecasts and offers respect a limit, and are refused by one that no start passes', async () => {
  const { red } = await limitedTo({ concurrent: { hosts: 1 }, maxDuration: '1d' });
  await red.leases.create(oneHost(0, 5));
  expect(await red.forecast(oneHost(1, 2))).toMatchObject({ fits: false, limit: { rule: 'concurrent' } });
  expect((await red.offers({ duration: '1h', reservations: [{}] })).items).toEqual([
    { start: at(5), end: at(6) },
  ]);
  const long = { duration: '2d', reservations: [{}] };
  const replies = [
    await red.send('POST', '/offers', long),
    await red.send('POST', '/offers', { duration: '1h', reservations: [{ count: 2 }] }),
    await red.send('POST', '/forecast', { ...long, start: 'now' }),
    await red.send('POST', '/leases', { ...long, start: 'earliest' }),
  ];
  expect(replies.map(({ body }) => body.code)).toEqual(replies.map(() => 'limit-exceeded'));
});

test('a race and a series are held to it', async () => {
  const { red } = await limitedTo({ concurrent: { hosts: 1 }, budget: { per: '30d', hours: { hosts: 3 } } });
  const raced = await Promise.all([1, 2, 3].map(() => red.send('POST', '/leases', oneHost(1, 2))));
  expect(raced.map(({ status }) => status).sort()).toEqual([201, 403, 403]);
  const series = { ...oneHost(24, 25), repeat: 'FREQ=DAILY;COUNT=3', timeZone: 'UTC' };
  expect((await red.send('POST', '/series', series)).body).toMatchObject({
    code: 'limit-exceeded',
    detail: expect.stringContaining('the other occurrences count against it'),
    earliestStart: null,
  });
  expect((await red.series.create({ ...series, skipConflicts: true })).leases).toHaveLength(2);
});

test.each([
  [{ maxDuration: '1h' }, 'limit-exceeded'],
  [{ concurrent: { hosts: 1 } }, 'limit-exceeded'],
  [{ budget: { per: '1d', hours: { hosts: 3 } } }, 'limit-exceeded'],
  [{ concurrent: { hosts: 2 } }, 'no-capacity'],
  [{ maxDuration: '1h', where: 'name=spare' }, 'no-capacity'],
  [{ maxDuration: '1h', exemptWithin: '1d' }, 'no-capacity'],
])('on a full site, a lease under %j is refused as %s', async (limit, code) => {
  const { red, admin } = await limitedTo(limit);
  await admin.providers.put('spare', { resources: { cpu: 1 } });
  await admin.leases.create({ ...oneHost(0, 9), reservations: [{ count: 4 }] });
  const two = { ...oneHost(1, 3), reservations: [{ count: 2 }] };
  expect((await red.send('POST', '/leases', two)).body.code).toBe(code);
  const series = { ...two, repeat: 'FREQ=DAILY;COUNT=1', timeZone: 'UTC' };
  expect((await red.send('POST', '/series', series)).body.code).toBe(code);
  expect((await red.send('POST', '/forecast', two)).status).toBe(code === 'no-capacity' ? 200 : 403);
});

test('a budget that is new or longer counts past use, once', async () => {
  const { admin, hosts, program, advance } = await openTestApp();
  await hosts(1);
  const vision = await program('vision');
  await vision.leases.create(oneHost(0, 6));
  await advance(48 * 3600);
  await vision.leases.create(oneHost(48, 51));
  await advance(4 * 3600);
  const spentWithin = async (per: string) => {
    await admin.projects.update('vision', { limits: [{ budget: { per, hours: { hosts: 10 } } }] });
    return (await vision.projects.limits('vision')).items[0]!.budget[0]!.spent;
  };
  expect([await spentWithin('1d'), await spentWithin('7d'), await spentWithin('7d')]).toEqual([3, 9, 9]);
  await advance(48 * 3600);
  expect(await refusalOf(vision.leases.create(oneHost(100, 102)))).toMatchObject({ limit: { used: 9 } });
  expect((await admin.usage({ from: at(0) })).items).toContainEqual(
    expect.objectContaining({ class: 'hosts', leased: 9 }),
  );
});

test('a budget says which dates it covers, and what is booked later', async () => {
  const { admin, hosts, program } = await openTestApp();
  await hosts(1);
  const vision = await program('vision');
  await admin.projects.update('vision', { limits: [{ budget: { per: '7d', hours: { hosts: 100 } } }] });
  const budget = async () => (await vision.projects.limits('vision')).items[0]!.budget[0];
  expect(await budget()).toMatchObject({ left: 100, later: null });
  await vision.leases.create(oneHost(240, 340));
  expect(await budget()).toMatchObject({
    left: 100,
    from: at(-168),
    to: at(168),
    later: { start: at(240), end: at(408), booked: 100, left: 0 },
  });
});

test('a budget that an earlier version stored counts past use from the first tick', async () => {
  const { ledger, reopen, hosts, program, advance } = await openTestApp();
  await hosts(1);
  const vision = await program('vision');
  await vision.leases.create(oneHost(0, 6));
  await advance(48 * 3600);
  const limits = [{ budget: { perSeconds: 7 * 86_400, hours: { hosts: 10_000 } } }];
  await ledger.write({
    queueGroup: 'test',
    command: (draft) => draft.revise('projects', { ...draft.find('projects', 'vision')!, limits }),
  });
  const spent = async () => (await vision.projects.limits('vision')).items[0]!.budget[0]!.spent;
  expect(await spent()).toBe(0);
  const restarted = await reopen();
  await restarted.tick();
  await restarted.close();
  expect(await spent()).toBe(6);
});
