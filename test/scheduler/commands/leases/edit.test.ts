import { describe, expect, it } from 'vitest';
import { editLease } from '../../../../src/scheduler/commands/leases/edit.ts';
import { deleteLease } from '../../../../src/scheduler/commands/leases/lifecycle.ts';
import { patchProvider } from '../../../../src/scheduler/commands/providers/commands.ts';
import {
  admin,
  alice,
  bob,
  HOUR,
  hosts,
  job,
  lease,
  providersOf,
  refusalOf,
  Site,
  T0,
} from '../../../support/site.ts';

function resize(site, { id, reservations }, count, index = 0) {
  return site.call(editLease, alice, id, { reservations: [{ id: reservations[index].id, count }] });
}

describe('editing a lease', () => {
  it('merges labels, and null removes one', () => {
    const site = new Site(hosts(1));
    const { id } = site.book(lease(100, 200, { labels: { a: 1, b: 2 } }));
    const edited = site.call(editLease, alice, id, { name: 'run', labels: { a: null, c: 3 } });
    expect([edited.name, edited.labels, edited.version]).toEqual(['run', { b: 2, c: 3 }, 2]);
  });

  it('moves a pending window over its own old one', () => {
    const site = new Site(hosts(1));
    const { id } = site.book(lease(100, 200));
    expect(site.call(editLease, alice, id, { start: T0 + 150, end: T0 + 250 }).readyAt).toBe(T0 + 150);
    expect(site.book(lease(100, 150)).status).toBe('pending');
  });

  it.each([
    ['starts it when its start becomes now', 0, { start: 'now' }, 'active'],
    ['ends it when its end becomes now', 150, { end: 'now' }, 'ended'],
    ['extends it up to the next booking', 150, { end: T0 + 300 }, 'active'],
  ])('%s', (_, when, patch, status) => {
    const site = new Site(hosts(1));
    const { id } = site.book(lease(100, 200));
    site.book(lease(300, 400), bob);
    site.runTo(when);
    expect(site.call(editLease, alice, id, patch).status).toBe(status);
  });

  it.each([
    ['an end inside the next booking', 0, [{ end: T0 + 301, name: 'x' }], 'no-capacity'],
    ['a new start once it has started', 150, [{ start: T0 + 160 }], 'conflict'],
    ['anything once it has ended', 200, [{ name: 'x' }], 'conflict'],
    ['an end in the past', 150, [{ end: T0 + 149 }], 'invalid-request'],
    ['an unknown reservation', 0, [{ reservations: [{ id: 'other', count: 1 }] }], 'invalid-request'],
    ['a stale version', 0, [{ name: 'x' }, 7], 'version-mismatch'],
  ])('refuses %s, and changes nothing', (_, when, args, code) => {
    const site = new Site(hosts(1));
    const { id } = site.book(lease(100, 200));
    site.book(lease(300, 400), bob);
    site.runTo(when);
    const before = structuredClone(site.state.records);
    expect(refusalOf(() => site.call(editLease, alice, id, ...args)).code).toBe(code);
    expect(site.state.records).toEqual(before);
  });

  it('keeps the hosts of a started lease as it grows and shrinks', () => {
    const site = new Site(hosts(3));
    const made = site.book(lease(0, HOUR));
    expect(providersOf(resize(site, made, 3))).toEqual([
      ...providersOf(made),
      expect.any(String),
      expect.any(String),
    ]);
    expect(providersOf(resize(site, made, 1))).toEqual(providersOf(made));
  });

  it('does not move a started lease to extend it', () => {
    const site = new Site(hosts(2));
    const made = site.book(lease(0, 100));
    site.book(lease(100, 200, { reservations: [{ where: `name=${providersOf(made)}` }] }), bob);
    expect(refusalOf(() => site.call(editLease, alice, made.id, { end: T0 + 150 })).code).toBe('no-capacity');
  });

  it('waits for the notice of a job on a host that a started lease gains', () => {
    const site = new Site(hosts(2));
    const made = site.book(lease(0, HOUR));
    site.submit(job({ noticeSeconds: 30 }));
    expect(resize(site, made, 2)).toMatchObject({ status: 'starting', readyAt: T0 + 30 });
    site.runTo(30);
    expect(site.lease(made).status).toBe('active');
  });

  it('waits for jobs itself when its growth would otherwise delay another lease', () => {
    const site = new Site(hosts(1));
    const made = site.book(lease(0, HOUR, { reservations: [{ resources: { cpu: 2 } }] }));
    const next = site.book(lease(10, HOUR, { reservations: [{ resources: { cpu: 4 } }] }), bob);
    site.submit(job({ resources: { cpu: 2 }, noticeSeconds: 30 }));
    expect(resize(site, made, 2).readyAt).toBe(T0 + 30);
    site.runTo(30);
    expect(site.history(next).at(-1)).toEqual(['lease.active', 10]);
    expect(site.lease(made).status).toBe('active');
  });

  it('shortens a lease on a draining host', () => {
    const site = new Site(hosts(1));
    const { id } = site.book(lease(0, HOUR));
    site.call(patchProvider, admin, 'h1', { status: 'draining' });
    expect(site.call(editLease, alice, id, { end: T0 + 60 }).end).toBe(T0 + 60);
    expect(site.call(deleteLease, alice, id).status).toBe('ended');
  });

  it('cleans the slice that a started lease gives up, not another of its slices', () => {
    const site = new Site(hosts(1, { cleaningSeconds: 30 }));
    const reservations = [{ count: 2, resources: { cpu: 4 } }, { resources: { memory: '8Gi' } }];
    resize(site, site.book(lease(0, HOUR, { reservations })), 1);
    const next = (from) => lease(from, HOUR, { reservations: [{ resources: { cpu: 4 } }] });
    expect(refusalOf(() => site.book(next(29))).code).toBe('no-capacity');
    expect(site.book(next(30)).status).toBe('pending');
  });
});

it('a reservation that grows does not take what a later one of its lease keeps', () => {
  const site = new Site(hosts(2));
  const slice = { resources: { cpu: 2 }, prefer: 'name=h1' };
  const { id, reservations } = site.book(lease(HOUR, 2 * HOUR, { reservations: [slice, slice] }));
  const patch = { reservations: [{ id: reservations[0]!.id, resources: null }] };
  expect(providersOf(site.call(editLease, alice, id, patch))).toEqual(['h2', 'h1']);
});
