import { expect, test } from 'vitest';
import { ADMIN_TOKEN, at, oneHost, openTestApp, refusalOf } from '../../support/app.ts';

const hours = (start, end) => ({ start: at(start), end: at(end) });

/** One host, which is taken in hours 0 to 2, 3 to 6 and 8 to 10. */
async function busySite() {
  const site = await openTestApp();
  await site.hosts(1);
  const leases = [];
  for (const [start, end] of [
    [0, 2],
    [3, 6],
    [8, 10],
  ])
    leases.push(await site.admin.leases.create(oneHost(start, end)));
  return { ...site, leases };
}

test('a forecast counts each provider under the first filter that drops it, and holds nothing', async () => {
  const { admin, program } = await openTestApp();
  const host = (name, fields = {}) => ({ name, resources: { cpu: 8 }, labels: { model: 'A' }, ...fields });
  await admin.providers.putMany([
    host('free'),
    host('busy'),
    host('small', { resources: { cpu: 2 } }),
    host('drained', { status: 'draining', resources: { cpu: 2 } }),
    host('other', { labels: { model: 'B' }, status: 'down' }),
  ]);
  await admin.leases.create({ ...hours(1, 2), reservations: [{ where: 'name=busy' }] });
  const reader = await program('vision', 'reader');
  const { seq } = await admin.events.list();
  const body = { ...hours(1, 2), reservations: [{ count: 2, where: 'model=A', resources: { cpu: 8 } }] };
  const forecast = await reader.forecast(body);
  expect(forecast).toMatchObject({ fits: false, exhaustive: true, ...hours(1, 2), readyAt: null, moves: 0 });
  expect(forecast.reservations).toEqual([
    {
      requested: 2,
      possible: 1,
      allocations: [{ provider: 'free', resources: { cpu: 8 } }],
      candidates: [{ provider: 'free', readyAt: at(1) }],
      rejected: expect.arrayContaining([
        { provider: 'other', filter: 'selector', reason: 'its model is "B"' },
      ]),
      rejectedBy: { selector: 1, status: 1, size: 1, busy: 1 },
    },
  ]);
  expect(await reader.forecast({ ...body, ignoreFilters: ['busy'], suggestionLimit: 1 })).toMatchObject({
    fits: true,
    readyAt: at(1),
    reservations: [{ possible: 2, candidates: [expect.anything()] }],
  });
  expect((await refusalOf(admin.leases.create(body))).reservations).toEqual(forecast.reservations);
  expect((await admin.events.list()).seq).toBe(seq);
});

test('a forecast counts on the moves that the booking then makes', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(2);
  const neighbour = await admin.leases.create(oneHost(1, 2));
  const [{ provider }] = neighbour.reservations[0].allocations;
  const body = { ...hours(1, 2), reservations: [{ where: `name=${provider}` }] };
  expect(await admin.forecast(body)).toMatchObject({ fits: true, moves: 1 });
  expect(await admin.leases.get(neighbour.id)).toEqual(neighbour);
  await admin.leases.create(body);
  expect((await admin.events.list({ type: 'lease.moved' })).items).toMatchObject([
    { data: { id: neighbour.id } },
  ]);
});

test.each([
  ['each gap that is long enough', { duration: '2h' }, [hours(6, 8), hours(10, 12)]],
  ['no more than the limit', { duration: '1h', limit: 2 }, [hours(2, 3), hours(6, 7)]],
  ['what lies between the bounds', { duration: '1h', notBefore: at(7), notAfter: at(10) }, [hours(7, 8)]],
  ['nothing between bounds that are too close', { duration: '2h', notBefore: at(6), notAfter: at(7) }, []],
  ['nothing for what never fits', { duration: '1h', reservations: [{ count: 2 }] }, []],
  ['bounds in local time', { duration: '1h', notAfter: at(3).slice(0, -1), timeZone: 'UTC' }, [hours(2, 3)]],
])('offers give %s', async (_, query, items) => {
  const { program } = await busySite();
  const reader = await program('vision', 'reader');
  expect(await reader.offers({ reservations: [{}], ...query })).toEqual({ items, exhaustive: true });
});

test('"earliest" books the first offer, also for requests that arrive at once', async () => {
  const { admin } = await busySite();
  const body = { start: 'earliest', duration: '2h', reservations: [{}] };
  expect(await admin.forecast(body)).toMatchObject({ fits: true, ...hours(6, 8) });
  const leases = await Promise.all([1, 2, 3].map(() => admin.leases.create(body)));
  expect(leases.map(({ start }) => start).sort()).toEqual([at(6), at(10), at(12)]);
  expect(await refusalOf(admin.leases.create({ ...body, notAfter: at(12) }))).toMatchObject({
    code: 'no-capacity',
    earliestStart: at(14),
  });
});

test('a repeated key gets the first reply, even once the request could not be made again', async () => {
  const { admin, advance } = await busySite();
  const query = { duration: '1h', notAfter: at(3), reservations: [{}] };
  const calls = () => [
    () => admin.offers(query, { idempotencyKey: 'offers' }),
    () => admin.forecast(oneHost(2, 3), { idempotencyKey: 'forecast' }),
    () => admin.leases.create({ ...query, start: 'earliest' }, { idempotencyKey: 'book' }),
  ];
  const first = [];
  for (const call of calls()) first.push(await call());
  await advance(4 * 3600);
  expect(await Promise.all(calls().map((call) => call()))).toEqual(first);
  await expect(admin.offers({ ...query, limit: 1 }, { idempotencyKey: 'offers' })).rejects.toMatchObject({
    status: 422,
  });
  await expect(admin.offers(query, { idempotencyKey: 'new' })).rejects.toMatchObject({ status: 400 });
});

test('a refusal gives the earliest start, and for an extension the latest end', async () => {
  const { admin, leases } = await busySite();
  const booking = await refusalOf(admin.leases.create(oneHost(3, 5)));
  expect(booking).toMatchObject({ status: 409, exhaustive: true, earliestStart: at(6) });
  expect(booking.detail).toContain(at(6));
  expect(booking).not.toHaveProperty('latestEnd');
  expect(await refusalOf(admin.leases.update(leases[0].id, { end: at(4) }))).toMatchObject({
    latestEnd: at(3),
    earliestStart: null,
    reservations: [{ requested: 1, possible: 0 }],
  });
});

test('a client that has left books nothing, and its refusal has every field but no advice', async () => {
  const { app, admin } = await busySite();
  const post = (body) =>
    app.request('/api/v1/leases', {
      method: 'POST',
      headers: { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
      signal: AbortSignal.abort(),
    });
  expect(await (await post(oneHost(3, 5))).json()).toMatchObject({
    status: 409,
    exhaustive: true,
    reservations: [],
    earliestStart: null,
  });
  expect((await post({ start: 'earliest', duration: '1h', reservations: [{}] })).status).toBe(503);
  expect((await admin.leases.list()).items).toHaveLength(3);
});

test('a job that could never run is told which providers are too small', async () => {
  const { admin } = await busySite();
  await admin.providers.put('tiny', { resources: { cpu: 1 } });
  expect(await refusalOf(admin.jobs.create({ count: 2, resources: { cpu: 8 } }))).toMatchObject({
    code: 'no-capacity',
    exhaustive: true,
    earliestStart: null,
    reservations: [{ requested: 2, possible: 1, rejectedBy: { size: 1 } }],
  });
});

test.each([
  ['/forecast', { ...oneHost(1, 2), ignoreFilters: ['luck'] }, 'ignoreFilters.0'],
  ['/forecast', { ...oneHost(1, 2), suggestionLimit: 251 }, 'suggestionLimit'],
  ['/offers', { reservations: [{}] }, 'duration'],
  ['/offers', { reservations: [{}], duration: '1h', limit: 101 }, 'limit'],
  ['/offers', { reservations: [{}], duration: '1h', notBefore: 'soon' }, 'notBefore'],
  ['/offers', { reservations: [{}], duration: '1h', notBefore: at(2), notAfter: at(1) }, 'notAfter'],
  ['/leases', { ...oneHost(1, 2), start: 'earliest' }, 'end'],
  ['/leases', { ...oneHost(1, 2), notAfter: at(3) }, 'notAfter'],
])('POST %s refuses %j', async (path, body, field) => {
  const { admin } = await openTestApp();
  expect(await admin.send('POST', path, body)).toMatchObject({
    status: 400,
    body: { errors: [{ path: field }] },
  });
});

test('no forecast, refusal, window or event tells who else holds capacity', async () => {
  const { admin, hosts, person } = await openTestApp();
  await hosts(2);
  const [holder, asker] = [
    await person('holder', { hidden: 'member' }),
    await person('asker', { vision: 'member' }),
  ];
  const theirs = await holder.leases.create({ ...oneHost(2, 4), name: 'secret-plan' });
  const where = `name=${theirs.reservations[0].allocations[0].provider}`;
  const own = await asker.leases.create({ ...hours(1, 3), reservations: [{ where }] });
  const tooMuch = { ...hours(1, 5), reservations: [{ count: 2 }] };
  const seen = [
    own,
    await asker.forecast(tooMuch),
    await refusalOf(asker.leases.create(tooMuch)),
    await refusalOf(asker.leases.update(own.id, { reservations: [{}] })),
    await refusalOf(asker.leases.replace(own.id, { provider: where.slice('name='.length) })),
  ];
  await admin.maintenance.create({ where: 'cpu', ...hours(2, 3) });
  seen.push(await asker.maintenance.list(), await asker.events.list(), await asker.calendar.providers.list());
  expect((await holder.events.list({ type: 'lease.moved' })).items).toHaveLength(1);
  expect(JSON.stringify(seen)).not.toMatch(new RegExp(`hidden|"holder"|secret-plan|${theirs.id}`));
  await expect(asker.forecast({ ...tooMuch, project: 'hidden' })).rejects.toMatchObject({ status: 403 });
});
