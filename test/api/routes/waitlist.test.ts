import { describe, expect, it } from 'vitest';
import { collect } from '../../../src/client/index.ts';
import { prune } from '../../../src/ledger/tables/pruning.ts';
import { eventSchema } from '../../../src/model/wire/events.ts';
import { at, oneHost, openTestApp, refusalOf } from '../../support/app.ts';
import { daily } from '../../support/series.ts';

const DAY = 86_400;

async function openSite(hostCount = 1) {
  const site = await openTestApp();
  await site.hosts(hostCount);
  const [ada, lead] = [
    await site.person('ada', { lab: 'member' }),
    await site.person('lea', { lab: 'lead' }),
  ];
  await site.admin.projects.update('lab', {
    limits: [
      { maxDuration: '1d', waivableBy: 'lead' },
      { maxDuration: '7d', waivableBy: 'nobody' },
    ],
  });
  const blocker = await site.admin.leases.create({ ...oneHost(1, 8), reservations: [{ count: hostCount }] });
  return { ...site, ada, lead, blocker };
}

describe('the waitlist', () => {
  it('lists, approves, declines and withdraws entries, and sends their events', async () => {
    const { ada, lead, admin } = await openSite();
    const forRoom = await ada.waitlist.create(oneHost(2, 4));
    const [first, second] = [
      await ada.waitlist.create({ ...oneHost(10, 40), message: 'for the paper' }),
      await ada.waitlist.create(oneHost(10, 50)),
    ];
    expect(forRoom).toMatchObject({ status: 'waiting', waitingFor: 'room', position: 1, lease: null });
    expect((await lead.waitlist.list({ waitingFor: 'approval' })).items).toMatchObject([
      { message: 'for the paper', approver: 'lead', position: 1, blockedBy: [{ rule: 'maxDuration' }] },
      { id: second.id, position: 2 },
    ]);

    const booked = await lead.waitlist.approve(first.id);
    expect(booked).toMatchObject({ status: 'booked', decidedBy: 'lea', position: null });
    expect(await ada.leases.get(booked.lease!)).toMatchObject({
      user: 'ada',
      waivedLimits: [{ maxDuration: 'PT24H' }],
    });
    expect(await lead.waitlist.approve(first.id)).toEqual(booked);
    await lead.waitlist.decline(second.id, { reason: 'too long' });
    expect(await ada.waitlist.get(second.id)).toMatchObject({ status: 'declined', reason: 'too long' });
    expect(await refusalOf(lead.waitlist.approve(second.id))).toMatchObject({ status: 409 });
    expect(await refusalOf(lead.waitlist.approve(forRoom.id))).toMatchObject({ status: 409 });
    expect(await ada.waitlist.delete(forRoom.id)).toMatchObject({ status: 'withdrawn' });

    const events = (await collect(ada.events.all())).filter(({ type }) => type.startsWith('waitlist.'));
    expect(events.map(({ type }) => type.split('.')[1]).join()).toBe(
      'created,created,created,approved,booked,declined,withdrawn',
    );
    for (const event of events) expect(eventSchema.parse(event)).toEqual(event);
    expect(await admin.check()).toEqual({ ok: true, findings: [] });
  });

  it('is offered by each refusal that it could help', async () => {
    const { ada } = await openSite();
    const own = await ada.leases.create(oneHost(0, 1));
    const refusals = [
      await refusalOf(ada.leases.create(oneHost(2, 4))),
      await refusalOf(ada.leases.create(oneHost(10, 40))),
      await refusalOf(ada.leases.update(own.id, { end: at(2) })),
      await refusalOf(ada.leases.create(oneHost(10, 400))),
      await refusalOf(ada.leases.create({ ...oneHost(2, 4), reservations: [{ count: 2 }] })),
      await refusalOf(ada.series.create({ ...oneHost(2, 4), repeat: 'FREQ=DAILY;COUNT=2' })),
    ];
    expect(refusals.map(({ waitlist }) => waitlist)).toEqual(['room', 'approval', 'room', null, null, null]);
    expect(refusals.map(({ detail }) => /To .*waitlist$/.exec(detail)?.[0]).slice(0, 4)).toEqual([
      'To wait for room, join the waitlist',
      'To ask a lead of lab to approve it, join the waitlist',
      'To wait for room, join the waitlist',
      undefined,
    ]);
  });

  it('takes the earliest start, for a lease and for a change', async () => {
    const { ada, lead, admin, blocker } = await openSite();
    const long = await ada.waitlist.create({ start: 'earliest', duration: '2d', reservations: [{}] });
    expect(await lead.waitlist.approve(long.id)).toMatchObject({ start: at(8), end: at(56) });
    const own = await ada.leases.create(oneHost(100, 102));
    expect(await ada.leases.forecast(own.id, { start: 'earliest' })).toMatchObject({
      fits: true,
      start: at(56),
    });
    expect(await ada.leases.update(own.id, { start: 'earliest' })).toMatchObject({
      start: at(56),
      end: at(58),
    });
    const change = { start: 'earliest', notBefore: at(3), notAfter: at(20) };
    expect(await ada.waitlist.create({ lease: own.id, change })).toMatchObject({
      status: 'waiting',
      isChange: true,
      lapsesAfter: at(18),
    });
    await admin.leases.delete(blocker.id);
    expect(await ada.leases.get(own.id)).toMatchObject({ start: at(3), end: at(5) });
  });

  it('gets room before a later booking, even if it takes many decisions to hand out', async () => {
    const { ada, admin, blocker } = await openSite(120);
    await Promise.all(Array.from({ length: 120 }, () => ada.waitlist.create(oneHost(2, 4))));
    const [, late] = await Promise.all([
      admin.leases.delete(blocker.id),
      refusalOf(admin.leases.create(oneHost(2, 4))),
    ]);
    expect(late.code).toBe('no-capacity');
    expect((await ada.waitlist.list({ status: ['waiting'] })).items).toEqual([]);
  });

  it('tells the holder of a displaced lease why', async () => {
    const { ada, admin } = await openSite();
    const lost = await ada.leases.create(oneHost(10, 20));
    const urgent = { ...oneHost(12, 13), displace: true };
    expect(await admin.forecast(urgent)).toMatchObject({ fits: true, displaces: [lost.id] });
    expect(await refusalOf(ada.forecast(urgent))).toMatchObject({ status: 403 });
    expect(await refusalOf(admin.leases.create(urgent))).toMatchObject({ errors: [{ path: 'reason' }] });
    await admin.leases.create({ ...urgent, reason: 'an incident' });
    expect((await collect(ada.events.all())).slice(-2)).toMatchObject([
      { type: 'lease.cancelled', reason: 'an incident' },
      { type: 'waitlist.created', reason: 'an incident', data: { displaced: lost.id, start: at(10) } },
    ]);
  });

  it('counts as unmet demand, in place of the refusal that came before', async () => {
    const { ada, admin, blocker, advance } = await openSite();
    await refusalOf(ada.leases.create(oneHost(2, 4)));
    await ada.waitlist.create(oneHost(2, 4));
    await ada.waitlist.create(oneHost(10, 12));
    await advance(600);
    await admin.leases.delete(blocker.id);
    expect(
      (await ada.send('GET', `/usage/demand/requests?from=${at(0)}&to=${at(24)}`)).body.items,
    ).toMatchObject([
      { outcome: 'served', cause: 'no-capacity', start: at(2), duration: 'PT2H', wait: 'PT10M' },
    ]);
  });

  it('names the field at fault', async () => {
    const { ada, blocker } = await openSite();
    const own = await ada.leases.create(oneHost(10, 11));
    const pathOf = async (path: string, body: object, method = 'POST') =>
      (await ada.send(method, path, body)).body.errors?.[0].path;
    const [lease, change] = [own.id, { end: at(12) }];
    expect([
      await pathOf('/waitlist', {}),
      await pathOf('/waitlist', { lease }),
      await pathOf('/waitlist', { change }),
      await pathOf('/waitlist', { lease, change, name: 'a' }),
      await pathOf('/waitlist', { lease, change: { end: 'soon' } }),
      await pathOf('/waitlist', { ...oneHost(2, 4), displace: true }),
      await pathOf('/series', daily({ moveUp: '1h' })),
      await pathOf(`/leases/${lease}`, { start: 'earliest', end: at(12) }, 'PATCH'),
      await pathOf(`/leases/${lease}`, { notAfter: at(12) }, 'PATCH'),
    ]).toEqual(['start', 'change', 'lease', 'name', 'change.end', 'displace', 'moveUp', 'end', 'notAfter']);
    expect(await refusalOf(ada.waitlist.create({ lease: blocker.id, change }))).toMatchObject({
      status: 404,
    });
  });

  it('deletes an entry 90 days after it stopped waiting', async () => {
    const { ada, admin, advance, database, clock } = await openSite();
    const old = await ada.waitlist.create(oneHost(2, 4));
    await advance(DAY);
    const idsAfter = async (days: number) => {
      await advance(days * DAY);
      await admin.projects.put(`day-${days}`);
      await prune(database, clock.now);
      return (await ada.waitlist.list()).items.map(({ id }) => id);
    };
    expect([await idsAfter(89), await idsAfter(2)]).toEqual([[old.id], []]);
    expect(await admin.check()).toEqual({ ok: true, findings: [] });
  });
});
