import { describe, expect, test } from 'vitest';
import { seriesSchema } from '../../../src/model/wire/series.ts';
import { at, oneHost, openTestApp } from '../../support/app.ts';
import { daily } from '../../support/series.ts';

const startsOf = ({ leases }) => leases.map(({ start }) => start);
const statusesOf = ({ leases }) => leases.map(({ status }) => status);

describe('booking a series', () => {
  test('it keeps the zone’s local time, also from a start with another offset', async () => {
    const { admin, hosts } = await openTestApp();
    await hosts(1);
    await admin.leases.create(oneHost(1, 2));
    const request = daily({ start: '2027-03-27T17:00:00+09:00', timeZone: 'Europe/Paris', name: 'lab' });
    const { status, headers, body } = await admin.send('POST', '/series', request, {
      'idempotency-key': 'k',
    });
    expect([status, headers.get('etag')]).toEqual([201, '"1"']);
    expect(seriesSchema.parse(body)).toEqual(body);
    expect(startsOf(body)).toEqual(['2027-03-27T08:00:00Z', '2027-03-28T07:00:00Z', '2027-03-29T07:00:00Z']);
    expect(body.leases[2]).toMatchObject({ series: body.id, name: 'lab', end: '2027-03-29T08:00:00Z' });
    expect(await admin.series.get(body.id)).toEqual(body);
    expect((await admin.leases.list({ series: body.id })).items).toEqual(body.leases);
    expect(await admin.series.create(request, { idempotencyKey: 'k' })).toEqual(body);
  });

  test('with no zone, days are those of the start’s offset', async () => {
    const { admin, hosts } = await openTestApp();
    await hosts(1);
    const request = daily({ start: '2027-03-08T00:30:00+01:00', repeat: 'FREQ=WEEKLY;BYDAY=MO;COUNT=1' });
    expect(startsOf(await admin.series.create(request))).toEqual(['2027-03-07T23:30:00Z']);
  });

  test('it is all or none, and lists every conflict, unless conflicts are skipped', async () => {
    const { admin, hosts, ledger } = await openTestApp();
    await hosts(1);
    await admin.leases.create(oneHost(24, 50));
    const { seq } = ledger.peek().state;
    const conflicts = [25, 49].map((hours) => ({ start: at(hours), end: at(hours + 1) }));
    const { body } = await admin.send('POST', '/series', daily());
    expect(body).toMatchObject({
      code: 'no-capacity',
      conflicts,
      exhaustive: true,
      earliestStart: at(50),
      reservations: [{ possible: 0, rejectedBy: { busy: 1 } }],
    });
    expect(body.detail).toMatch(/^No room for 2 of 3 occurrences.*needs 1 whole host/);
    expect(ledger.peek().state.seq).toBe(seq);
    const skipping = daily({ skipConflicts: true });
    expect(await admin.series.create(skipping)).toMatchObject({
      leases: [{ start: at(1) }],
      skipped: conflicts,
    });
    expect((await admin.send('POST', '/series', skipping)).body.conflicts).toHaveLength(3);
  });

  test('each date that is left out has its own cause', async () => {
    const { admin, hosts, person } = await openTestApp();
    await hosts(1);
    const ada = await person('ada', { vision: 'member' });
    await admin.projects.put('vision', { limits: [{ maxAhead: '30h' }] });
    await admin.leases.create(oneHost(24, 50));
    const causes = [
      { code: 'no-capacity', detail: expect.stringContaining('no room') },
      { code: 'limit-exceeded', detail: expect.stringContaining('maxAhead'), limit: { rule: 'maxAhead' } },
    ];
    expect((await ada.send('POST', '/series', daily())).body.conflicts).toMatchObject(causes);
    const { id } = await ada.series.create(daily({ skipConflicts: true }));
    expect((await ada.series.get(id)).skipped).toMatchObject(causes);
  });

  test('a refusal takes back the moves that earlier occurrences made', async () => {
    const { admin, hosts } = await openTestApp();
    await hosts(2);
    const other = await admin.leases.create(oneHost(1, 2));
    const reservations = [{ where: `name=${other.reservations[0]!.allocations[0]!.provider}` }];
    await admin.leases.create({ ...oneHost(49, 50), reservations });
    expect((await admin.send('POST', '/series', daily({ reservations }))).status).toBe(409);
    expect(await admin.leases.get(other.id)).toEqual(other);
    await admin.series.create(daily({ reservations, skipConflicts: true }));
    expect((await admin.leases.get(other.id)).version).toBe(2);
  });

  test('occurrences that overlap each need capacity of their own', async () => {
    const { admin, hosts } = await openTestApp();
    await hosts(1);
    const { body } = await admin.send('POST', '/series', daily({ duration: '30h' }));
    expect(body).toMatchObject({
      detail: expect.stringContaining('overlap'),
      conflicts: [{ start: at(25) }],
    });
    await hosts(2);
    expect((await admin.series.create(daily({ duration: '30h' }))).booked).toBe(3);
  });

  test('bad requests name their cause, and book nothing', async () => {
    const { admin, hosts } = await openTestApp();
    await hosts(1);
    for (const [fields, cause] of [
      [{ start: 'earliest' }, /^start: .*earliest/],
      [{ start: at(-1) }, /^start: .*past/],
      [{ start: '2027-03-28T02:30', timeZone: 'Europe/Paris' }, /^start: .*skips/],
      [{ duration: undefined, end: null, renewWithin: '1m' }, /^end: each occurrence/],
      [{ repeat: 'FREQ=DAILY' }, /^repeat: .*COUNT or UNTIL/],
      [{ repeat: 'FREQ=DAILY;UNTIL=20270101' }, /^repeat: .*no occurrence/],
      [{ repeat: 'FREQ=YEARLY;COUNT=9' }, /^repeat: .*\(horizon\)/],
      [{ repeat: 'FREQ=DAILY;COUNT=1000', reservations: [{ count: 21 }] }, /\(seriesCopies\)/],
    ] as const) {
      const { status, body } = await admin.send('POST', '/series', daily(fields));
      expect([status, body.detail]).toEqual([400, expect.stringMatching(cause)]);
    }
    const labels = { a: 'x'.repeat(4096), b: 'x'.repeat(4096), c: 'x'.repeat(4096) };
    const bulky = daily({ repeat: 'FREQ=HOURLY;COUNT=1000', labels });
    expect((await admin.send('POST', '/series', bulky)).status).toBe(413);
    expect((await admin.leases.list()).items).toEqual([]);
  });
});

describe('the life of a series', () => {
  test('a hold is confirmed in one call, or expires', async () => {
    const { admin, hosts, advance } = await openTestApp();
    await hosts(2);
    const kept = await admin.series.create(daily({ holdFor: '1m' }));
    const lost = await admin.series.create(daily({ holdFor: '1m' }));
    expect(statusesOf(await admin.series.confirm(kept.id))).toEqual(['pending', 'pending', 'pending']);
    await advance(60);
    expect(statusesOf(await admin.series.get(lost.id))).toEqual(['expired', 'expired', 'expired']);
    await expect(admin.series.confirm(lost.id)).rejects.toMatchObject({ code: 'conflict' });
  });

  test('an occurrence that is not renewed ends alone', async () => {
    const { admin, hosts, advance } = await openTestApp();
    await hosts(1);
    const series = await admin.series.create(daily({ start: 'now', renewWithin: '1m' }));
    expect(statusesOf(series)).toEqual(['active', 'pending', 'pending']);
    await advance(60);
    expect(statusesOf(await admin.series.get(series.id))).toEqual(['ended', 'pending', 'pending']);
  });

  test('cancelling spares a lease that has started, and may be repeated', async () => {
    const { admin, hosts, advance } = await openTestApp();
    await hosts(1);
    const { id } = await admin.series.create(daily());
    await advance(25 * 3600);
    const cancelled = await admin.series.delete(id);
    expect([cancelled.status, ...statusesOf(cancelled)]).toEqual([
      'cancelled',
      'ended',
      'active',
      'cancelled',
    ]);
    expect(await admin.series.delete(id)).toEqual(cancelled);
    await expect(admin.series.update(id, { name: 'late' })).rejects.toMatchObject({ code: 'conflict' });
  });

  test('it leaves memory with its last lease, and stays readable when its user and project are gone', async () => {
    const { admin, hosts, person, ledger } = await openTestApp();
    await hosts(1);
    const { id } = await (await person('ada', { vision: 'member' })).series.create(daily());
    await expect(admin.projects.delete('vision')).rejects.toMatchObject({ code: 'conflict' });
    await admin.users.update('ada', { disabled: true });
    await admin.projects.delete('vision');
    const { records, leasesBySeries } = ledger.peek().state;
    expect([records.series.size, leasesBySeries.size]).toEqual([0, 0]);
    expect((await admin.series.list({ status: ['ended'] })).items).toMatchObject([{ id, booked: 3 }]);
    expect(statusesOf(await admin.series.get(id))).toEqual(['cancelled', 'cancelled', 'cancelled']);
  });

  test('roles and privacy are those of a lease', async () => {
    const { hosts, person, program } = await openTestApp();
    await hosts(1);
    const { id } = await (await person('ada', { vision: 'member' })).series.create(daily());
    const stranger = await program('speech');
    for (const method of ['GET', 'DELETE'])
      expect((await stranger.send(method, `/series/${id}`)).status).toBe(404);
    expect((await stranger.series.list()).items).toEqual([]);
    expect((await stranger.leases.list({ series: id })).items).toEqual([]);
    expect((await (await program('vision', 'reader')).send('POST', '/series', daily())).status).toBe(403);
    expect((await (await program('vision')).send('DELETE', `/series/${id}`)).status).toBe(403);
    expect((await (await program('vision', 'lead')).series.delete(id)).status).toBe('cancelled');
  });
});
