import { describe, expect, it } from 'vitest';
import { editLease } from '../../../src/scheduler/commands/leases/edit.ts';
import { deleteLease } from '../../../src/scheduler/commands/leases/lifecycle.ts';
import { patchProvider } from '../../../src/scheduler/commands/providers/commands.ts';
import {
  admin,
  alice,
  amounts,
  HOUR,
  hosts,
  job,
  lease,
  providersOf,
  refusalOf,
  Site,
  T0,
} from '../../support/site.ts';

const gpuHosts = (count, gpu = 2) => hosts(count, { resources: { cpu: 8, memory: '32Gi', gpu } });
const slice = (resources, from = 0) => lease(from, 2 * HOUR, { reservations: [{ resources }] });
const gpusOf = ({ reservations }) => reservations[0].allocations[0].items.gpu;
const typesOf = (site, booked) => site.history(booked).map(([type]) => type);
const patch = (site, name, fields) => site.call(patchProvider, admin, name, fields);

describe('a host that goes down', () => {
  it.each([
    ['pending', HOUR],
    ['active', 0],
  ])('moves its %s lease, which is never degraded', (status, start) => {
    const site = new Site(hosts(2));
    const booked = site.book(lease(start, 2 * HOUR, { reservations: [{ pinned: true }] }));
    patch(site, providersOf(booked)[0], { status: 'down' });
    expect(providersOf(site.lease(booked))).not.toEqual(providersOf(booked));
    expect(site.lease(booked)).toMatchObject({
      status,
      degraded: false,
      start: booked.start,
      end: booked.end,
    });
    expect(typesOf(site, booked)).toContain('lease.moved');
    expect(typesOf(site, booked)).not.toContain('lease.degraded');
  });

  it.each([
    ['it returns', (site, failed) => patch(site, failed, { status: 'up' })],
    ['another host is freed', (site, _, other) => site.call(deleteLease, alice, other.id)],
    [
      'another lease is cut short',
      (site, _, other) => site.call(editLease, alice, other.id, { end: T0 + HOUR }),
    ],
  ])('degrades a lease with nowhere to go until %s', (_, relieve) => {
    const site = new Site(hosts(2));
    const other = site.book(lease(0, 2 * HOUR));
    const booked = site.book(lease(HOUR, 2 * HOUR));
    const [failed] = providersOf(booked);
    patch(site, failed, { status: 'down' });
    expect(typesOf(site, booked).at(-1)).toBe('lease.degraded');
    relieve(site, failed, other);
    expect(site.lease(booked).degraded).toBe(false);
  });

  it('keeps a lease degraded that is made smaller there', () => {
    const site = new Site(hosts(1));
    const { id, reservations } = site.book(slice({ cpu: 4 }));
    patch(site, 'h1', { status: 'down' });
    const smaller = [{ id: reservations[0]!.id, resources: amounts({ cpu: 2 }) }];
    expect(site.call(editLease, alice, id, { reservations: smaller }).degraded).toBe(true);
  });

  it('makes its lease wait for a job rather than be degraded', () => {
    const site = new Site(hosts(2));
    const booked = site.book(lease(0, HOUR));
    const borrower = site.submit(job({ noticeSeconds: 60 }));
    patch(site, providersOf(booked)[0], { status: 'down' });
    expect(site.lease(booked)).toMatchObject({ status: 'starting', degraded: false, readyAt: T0 + 60 });
    site.runTo(60);
    expect([site.lease(booked).status, site.job(borrower).status]).toEqual(['active', 'shelved']);
  });
});

describe('a GPU that fails', () => {
  it('is swapped for another on the same host', () => {
    const site = new Site(gpuHosts(2));
    const booked = site.book(slice({ gpu: 1 }));
    patch(site, providersOf(booked)[0], { downItems: { gpu: gpusOf(booked) } });
    expect(providersOf(site.lease(booked))).toEqual(providersOf(booked));
    expect(gpusOf(site.lease(booked))).not.toEqual(gpusOf(booked));
    expect(site.lease(booked).degraded).toBe(false);
  });

  it('degrades a lease in use, on its host, until it is mended', () => {
    const site = new Site(gpuHosts(2));
    const booked = site.book(slice({ gpu: 2 }));
    const [home] = providersOf(booked);
    patch(site, home, { downItems: { gpu: ['0'] } });
    expect([site.lease(booked).degraded, providersOf(site.lease(booked))]).toEqual([true, [home]]);
    patch(site, home, { downItems: { gpu: null } });
    expect([site.lease(booked).degraded, providersOf(site.lease(booked))]).toEqual([false, [home]]);
  });

  it('moves a pending lease to another host', () => {
    const site = new Site(gpuHosts(2));
    const booked = site.book(slice({ gpu: 2 }, HOUR));
    patch(site, providersOf(booked)[0], { downItems: { gpu: ['0'] } });
    expect(providersOf(site.lease(booked))).not.toEqual(providersOf(booked));
    expect(site.lease(booked).degraded).toBe(false);
  });

  it('is given no more time in a lease that named it', () => {
    const site = new Site(gpuHosts(1, 4));
    const { id } = site.book(lease(0, HOUR, { reservations: [{ items: { gpu: ['1'] } }] }));
    patch(site, 'h1', { downItems: { gpu: ['1'] } });
    expect(refusalOf(() => site.call(editLease, alice, id, { end: T0 + 2 * HOUR })).code).toBe('no-capacity');
  });

  it('is named to the job that had it', () => {
    const site = new Site(gpuHosts(1));
    const borrower = site.submit(job({ resources: { gpu: 2 } }));
    patch(site, 'h1', { downItems: { gpu: ['1'] } });
    expect(site.job(borrower)).toMatchObject({ status: 'reclaiming', reason: 'gpu 1 of h1 failed' });
  });
});

describe('a host that shrinks', () => {
  it('keeps the lease that was booked first, and restores the other when it grows', () => {
    const site = new Site(hosts(1));
    const booked = [site.book(slice({ cpu: 4 }, HOUR)), site.book(slice({ cpu: 4 }, HOUR))];
    patch(site, 'h1', { resources: amounts({ cpu: 6 }) });
    expect(booked.map((each) => site.lease(each).degraded)).toEqual([false, true]);
    patch(site, 'h1', { resources: amounts({ cpu: 8 }) });
    expect(booked.map((each) => site.lease(each).degraded)).toEqual([false, false]);
  });

  it('does not count as the whole host that was promised', () => {
    const site = new Site(hosts(1));
    const booked = site.book(lease(HOUR, 2 * HOUR));
    patch(site, 'h1', { resources: amounts({ cpu: 4 }) });
    expect(site.lease(booked).degraded).toBe(true);
  });

  it('lets leases and jobs of its other classes go on while jobs overfill it', () => {
    const site = new Site(hosts(1));
    const booked = site.book(lease(0, 30, { reservations: [{ resources: { memory: '8Gi' } }] }));
    const borrower = site.submit(job({ resources: { cpu: 6 }, noticeSeconds: 120 }));
    patch(site, 'h1', { resources: amounts({ cpu: 2 }) });
    expect(site.job(borrower)).toMatchObject({ status: 'reclaiming', reason: 'h1 has lost capacity' });
    expect(site.call(editLease, alice, booked.id, { end: T0 + HOUR }).status).toBe('active');
    expect(site.book(slice({ memory: '8Gi' }))).toMatchObject({ status: 'active', readyAt: T0 });
    expect(site.submit(job({ resources: { memory: '8Gi' } })).status).toBe('running');
  });
});
