import { describe, expect, it } from 'vitest';
import { deleteLease } from '../../../../src/scheduler/commands/leases/lifecycle.ts';
import { putProvider } from '../../../../src/scheduler/commands/providers/commands.ts';
import { admin, alice, HOUR, host, job, lease, providersOf, refusalOf } from '../../../support/site.ts';
import { active, DrivenSite } from './support.ts';

describe('a grant that fails', () => {
  it('moves its lease, which never goes back, and is degraded with the message when nowhere is left', () => {
    const site = new DrivenSite(2);
    const booked = site.book(lease(0, HOUR));
    site.report(site.grantsOf(booked)[0]!, 'failed', { message: 'no such account' });
    expect(site.lease(booked)).toMatchObject({
      degraded: false,
      failures: [{ provider: 'h1', message: 'no such account' }],
    });
    const second = site.grantsOf(booked)[1]!;
    site.report(second, 'failed');
    expect([site.lease(booked).status, site.lease(booked).degraded, providersOf(site.lease(booked))]).toEqual(
      ['starting', true, ['h2']],
    );
    site.report(second, 'present');
    expect(site.lease(booked)).toMatchObject({
      status: 'active',
      degraded: false,
      failures: [{ provider: 'h1' }],
    });
  });
});

describe('a report of absent', () => {
  it('is final, may be repeated, and is refused for what is still to come', () => {
    const site = new DrivenSite();
    const booked = site.book(lease(10, HOUR));
    const [grant] = site.grantsOf(booked);
    expect(refusalOf(() => site.report(grant!, 'absent')).code).toBe('conflict');
    site.call(deleteLease, alice, booked.id);
    expect(site.report(grant!, 'absent')).toEqual(site.report(grant!, 'absent'));
    expect(refusalOf(() => site.report(grant!, 'present')).code).toBe('conflict');
    site.runTo(HOUR);
    expect(site.state.records.grants.size).toBe(0);
  });
});

describe('a driver that does not answer', () => {
  it('loses the leases that are not active yet, and keeps those that are', () => {
    const site = new DrivenSite();
    const slice = { reservations: [{ resources: { cpu: 1 } }] };
    const [running, waiting, later] = [
      active(site, lease(0, HOUR, slice)),
      site.book(lease(0, HOUR, slice)),
      site.book(lease(500, HOUR, slice)),
    ];
    site.call(putProvider, admin, host('spare'));
    site.runTo(60);
    expect(site.statusOf('h1')).toBe('up');
    site.runTo(61);
    expect(site.statusOf('h1')).toBe('unreachable');
    expect([running, waiting, later].flatMap((each) => providersOf(site.lease(each)))).toEqual([
      'h1',
      'spare',
      'spare',
    ]);
    expect([site.lease(running).degraded, site.lease(waiting).status]).toEqual([false, 'active']);
  });

  it('leaves a lease with nowhere to go degraded, until it reports again', () => {
    const site = new DrivenSite();
    const booked = site.book(lease(0, HOUR));
    site.runTo(100);
    expect(site.lease(booked)).toMatchObject({ status: 'starting', degraded: true });
    site.obey(booked);
    expect([site.statusOf('h1'), site.lease(booked)]).toMatchObject([
      'up',
      { status: 'active', degraded: false },
    ]);
  });

  it('ends an ending lease, and withholds what was never cleared', () => {
    const site = new DrivenSite();
    const booked = active(site, lease(0, 10));
    site.runTo(100);
    expect(site.history(booked).at(-1)).toEqual(['lease.ended', 71]);
    const borrower = site.submit(job());
    site.call(putProvider, { ...admin, admin: false, driver: 'd' }, host('h1'));
    expect([site.statusOf('h1'), site.job(borrower).status]).toEqual(['up', 'queued']);
    site.obey(booked);
    expect(site.job(borrower).status).toBe('running');
  });
});
