import { describe, expect, it } from 'vitest';
import { deleteJob } from '../../../../src/scheduler/commands/jobs.ts';
import { deleteLease } from '../../../../src/scheduler/commands/leases/lifecycle.ts';
import { patchProvider } from '../../../../src/scheduler/commands/providers/commands.ts';
import { admin, alice, bob, HOUR, job, lease } from '../../../support/site.ts';
import { DrivenSite } from './support.ts';

describe('capacity that is not cleared yet', () => {
  it("keeps an owner's job waiting until its guest is reported gone", () => {
    const site = new DrivenSite(1, { owner: 'red' });
    const guest = site.submit(job({ noticeSeconds: 10 }), bob);
    site.obey(guest);
    const own = site.submit(job(), alice);
    site.runTo(30);
    expect([site.job(guest).status, site.job(own).status]).toEqual(['shelved', 'queued']);
    site.obey(guest);
    expect([site.job(own).status, site.wantsOf(own)]).toEqual(['running', ['present']]);
  });

  it('counts together with the leases beside it', () => {
    const site = new DrivenSite();
    const half = { resources: { cpu: 4 } };
    site.obey(site.book(lease(0, HOUR, { reservations: [half] })));
    const [first, second] = [site.submit(job(half)), site.submit(job(half))];
    site.call(deleteJob, admin, first.id);
    expect(site.job(second).status).toBe('queued');
    site.obey(first);
    expect(site.job(second).status).toBe('running');
  });

  it("does not hold back an ending lease's hosts that have no driver", () => {
    const site = new DrivenSite(2);
    site.call(patchProvider, admin, 'h2', { driver: null });
    const booked = site.book(lease(0, 100, { reservations: [{ count: 2 }] }));
    site.obey(booked);
    const waiting = site.submit();
    site.runTo(100);
    expect([site.lease(booked).status, site.job(waiting).status]).toEqual(['ending', 'running']);
  });

  it('does not hold up a guest that fits beside it in a lease that lends', () => {
    const site = new DrivenSite();
    site.obey(site.book(lease(0, HOUR, { lendIdle: true })), { busy: false });
    const slice = job({ resources: { cpu: 2 } });
    site.call(deleteJob, admin, site.submit(slice).id);
    expect(site.wantsOf(site.submit(slice))).toEqual(['present']);
  });

  it('does not hold up a lease that fits beside it and another lease with a job inside', () => {
    const site = new DrivenSite();
    const cores = (cpu) => lease(0, HOUR, { reservations: [{ count: 1, resources: { cpu } }] });
    const neighbour = site.book(cores(4));
    site.obey(neighbour);
    site.obey(site.submit(job({ resources: { cpu: 4 }, lease: neighbour.id }), alice));
    site.call(deleteLease, alice, site.book(cores(2)).id);
    expect(site.wantsOf(site.book(cores(2)))).toEqual(['present']);
  });

  it('lets the next lease in host by host', () => {
    const site = new DrivenSite(2);
    const both = () => site.book(lease(0, HOUR, { reservations: [{ count: 2 }] }));
    const first = both();
    site.call(deleteLease, alice, first.id);
    const next = both();
    site.report(site.grantsOf(first)[0]!, 'absent');
    expect(site.wantsOf(next).sort()).toEqual(['present', 'upcoming']);
  });
});

it('mends a lease whose grant failed while upcoming and is then reported present', () => {
  const site = new DrivenSite();
  const booked = site.book(lease(10, HOUR));
  site.report(site.grantsOf(booked)[0]!, 'failed', { message: 'no such account' });
  site.runTo(10);
  site.obey(booked);
  expect(site.lease(booked)).toMatchObject({ status: 'active', degraded: false, failures: [] });
});
