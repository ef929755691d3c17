import { describe, expect, it } from 'vitest';
import { editLease } from '../../../src/scheduler/commands/leases/edit.ts';
import {
  createMaintenance,
  deleteMaintenance,
} from '../../../src/scheduler/commands/providers/maintenance.ts';
import {
  admin,
  alice,
  HOUR,
  hosts,
  job,
  lease,
  providersOf,
  refusalOf,
  Site,
  T0,
} from '../../support/site.ts';

/** Closes a host for the second hour. */
function close(site, name, fields = {}, caller = admin) {
  const window = { where: `name=${name}`, start: T0 + HOUR, end: T0 + 2 * HOUR };
  return site.call(createMaintenance, caller, { ...window, ...fields });
}

describe('maintenance', () => {
  it('keeps leases out of its window, and no longer', () => {
    const site = new Site(hosts(1));
    close(site, 'h1');
    expect(refusalOf(() => site.book(lease(0, HOUR + 1))).code).toBe('no-capacity');
    expect(site.book(lease(0, HOUR)).status).toBe('active');
    expect(site.book(lease(2 * HOUR, 3 * HOUR)).status).toBe('pending');
  });

  it.each([false, true])('moves a pending lease (pinned: %s)', (pinned) => {
    const site = new Site(hosts(2));
    const booked = site.book(lease(HOUR, 3 * HOUR, { reservations: [{ pinned }] }));
    expect(close(site, providersOf(booked)[0])).toMatchObject({ moved: [booked.id], degraded: [] });
    expect(providersOf(site.lease(booked))).not.toEqual(providersOf(booked));
  });

  it.each([
    ['removed', (site, { id }) => site.call(deleteMaintenance, admin, id)],
    ['over', (site) => site.runTo(2 * HOUR)],
  ])('degrades an active lease where it is, until it is %s', (_, end) => {
    const site = new Site(hosts(2));
    const booked = site.book(lease(0, 3 * HOUR));
    const { maintenance, ...outcome } = close(site, providersOf(booked)[0]);
    expect(outcome).toEqual({ moved: [], degraded: [booked.id] });
    expect(site.lease(booked).degraded).toBe(true);
    end(site, maintenance);
    expect(site.lease(booked).degraded).toBe(false);
    expect(providersOf(site.lease(booked))).toEqual(providersOf(booked));
  });

  it('lets a lease that it degraded be extended, though not into another lease', () => {
    const site = new Site(hosts(1));
    const { id } = site.book(lease(0, 3 * HOUR));
    site.book(lease(4 * HOUR, 5 * HOUR));
    close(site, 'h1');
    const extend = (seconds) => site.call(editLease, alice, id, { end: T0 + seconds });
    expect(refusalOf(() => extend(4 * HOUR + 1)).code).toBe('no-capacity');
    expect(extend(4 * HOUR)).toMatchObject({ end: T0 + 4 * HOUR, status: 'active', degraded: true });
  });

  it('tells in a dry run what it would do, and changes nothing', () => {
    const site = new Site(hosts(2));
    const active = site.book(lease(0, HOUR + 60, { reservations: [{ where: 'name=h1' }] }));
    const pending = site.book(lease(HOUR + 60, 3 * HOUR, { reservations: [{ prefer: 'name=h1' }] }));
    const expected = { moved: [pending.id], degraded: [active.id] };
    const { seq } = site.state;
    expect(close(site, 'h1', { dryRun: true })).toMatchObject(expected);
    expect(site.state.seq).toBe(seq);
    expect(close(site, 'h1')).toMatchObject(expected);
  });

  it('reclaims a job in time, says why, and resumes it afterwards', () => {
    const site = new Site(hosts(1));
    const borrower = site.submit(job({ noticeSeconds: 60 }));
    close(site, 'h1');
    site.runTo(HOUR - 60);
    expect(site.job(borrower)).toMatchObject({ status: 'reclaiming', reason: 'h1 closes for maintenance' });
    site.runTo(2 * HOUR);
    expect(site.history(borrower).slice(-2)).toEqual([
      ['job.shelved', HOUR],
      ['job.running', 2 * HOUR],
    ]);
  });

  it('is refused to a member, and where it matches nothing', () => {
    const site = new Site(hosts(1));
    expect(refusalOf(() => close(site, 'h1', {}, alice)).code).toBe('forbidden');
    expect(refusalOf(() => close(site, 'h9')).code).toBe('invalid-request');
  });
});
