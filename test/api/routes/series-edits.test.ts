import { expect, test } from 'vitest';
import { at, oneHost, openTestApp } from '../../support/app.ts';
import { daily } from '../../support/series.ts';

test('an edit reaches the leases that have not started, under If-Match', async () => {
  const { admin, hosts, advance } = await openTestApp();
  await hosts(2);
  const { id, leases } = await admin.series.create(daily({ labels: { a: 1, b: 2 } }));
  await advance(3600);
  const reservations = [{ id: leases[0]!.reservations[0]!.id, count: 2 }];
  const patch = { name: 'lab', labels: { a: null }, duration: '2h', reservations };
  const edited = await admin.series.update(id, patch, { ifMatch: 1 });
  const changed = { name: 'lab', reservations: [{ count: 2 }] };
  expect(edited).toMatchObject({
    name: 'lab',
    version: 2,
    leases: [
      { name: null, end: at(2) },
      { ...changed, end: at(27) },
      { ...changed, end: at(51) },
    ],
  });
  expect([edited.labels, edited.leases[2]!.labels]).toEqual([{ b: 2 }, { b: 2 }]);
  expect(await admin.series.update(id, patch)).toEqual(edited);
  await expect(admin.series.update(id, patch, { ifMatch: 1 })).rejects.toMatchObject({
    code: 'version-mismatch',
  });
});

test('an edit that does not fit everywhere changes nothing', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(2);
  const series = await admin.series.create(daily());
  await admin.leases.create(oneHost(49, 50));
  const { body } = await admin.send('PATCH', `/series/${series.id}`, {
    reservations: [{ position: 0, count: 2 }],
  });
  expect(body).toMatchObject({ code: 'no-capacity', conflicts: [{ start: at(49), end: at(50) }] });
  expect(await admin.series.get(series.id)).toEqual(series);
});

test('a new time of day is local, and leases that touch make way for each other', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(1);
  const { id } = await admin.series.create(
    daily({ start: '2027-03-27T09:00', duration: '22h', timeZone: 'Europe/Paris' }),
  );
  const startsAt = async (timeOfDay: string) =>
    (await admin.series.update(id, { timeOfDay })).leases.map(({ start }) => start.slice(8, 16));
  expect(await startsAt('20:00')).toEqual(['27T19:00', '28T18:00', '29T18:00']);
  expect(await startsAt('02:30')).toEqual(['27T01:30', '28T01:30', '29T00:30']);
});

test('an edit that cannot be meant says why', async () => {
  const { admin, hosts, advance } = await openTestApp();
  await hosts(2);
  const days = await admin.series.create(daily());
  const hours = await admin.series.create(daily({ repeat: 'FREQ=HOURLY;COUNT=2' }));
  await advance(1800);
  for (const [{ id }, patch, cause] of [
    [days, { timeOfDay: '00:00' }, /past/],
    [days, { timeOfDay: '25:00' }, /like "09:00"/],
    [hours, { timeOfDay: '09:00' }, /share a day/],
    [days, { reservations: [{ position: 1, count: 2 }] }, /count from 0/],
    [days, { reservations: [{ id: 'none', count: 2 }] }, /give its position/],
  ] as const) {
    const { status, body } = await admin.send('PATCH', `/series/${id}`, patch);
    expect([status, body.detail]).toEqual([400, expect.stringMatching(cause)]);
  }
});

test('with keepLocalEnd, leases end at the same local time, before and after edits', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(1);
  const night = { start: '2027-03-26T18:00', end: '2027-03-27T08:00', duration: undefined };
  const series = await admin.series.create(daily({ ...night, timeZone: 'Europe/Paris', keepLocalEnd: true }));
  const endsOf = ({ leases }) => leases.map(({ end }) => end.slice(8, 16)).join(' ');
  const endsAfter = async (patch) => endsOf(await admin.series.update(series.id, patch));
  expect([series.keepLocalEnd, endsOf(series)]).toEqual([true, '27T07:00 28T06:00 29T06:00']);
  expect(await endsAfter({ timeOfDay: '19:00' })).toBe('27T08:00 28T07:00 29T07:00');
  expect(await endsAfter({ duration: '12h' })).toBe('27T06:00 28T05:00 29T05:00');
  // On the 28th, 02:30 is skipped.
  expect(await endsAfter({ timeOfDay: '02:30' })).toBe('26T13:30 27T13:30 28T12:30');
  expect(await endsAfter({ duration: '4h' })).toBe('26T05:30 27T05:30 28T04:30');
  await admin.leases.update(series.leases[0]!.id, { duration: '1h' });
  expect(await endsAfter({ timeOfDay: '10:00' })).toBe('26T10:00 27T13:00 28T12:00');
});
