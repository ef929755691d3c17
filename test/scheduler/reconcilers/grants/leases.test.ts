import { describe, expect, it } from 'vitest';
import { editLease } from '../../../../src/scheduler/commands/leases/edit.ts';
import { deleteLease } from '../../../../src/scheduler/commands/leases/lifecycle.ts';
import { patchProvider } from '../../../../src/scheduler/commands/providers/commands.ts';
import { admin, alice, amounts, bob, HOUR, job, lease, T0 } from '../../../support/site.ts';
import { active, DrivenSite } from './support.ts';

describe('a lease on providers with a driver', () => {
  it('is active only once every grant is present, and ended only once every one is absent', () => {
    const site = new DrivenSite(2);
    const booked = site.book(lease(10, 20, { reservations: [{ count: 2 }] }));
    const grants = site.grantsOf(booked);
    const seen = [site.wantsOf(booked)];
    const statusAfter = (grant, state) => site.report(grant, state) && site.lease(booked).status;
    site.runTo(10);
    seen.push(site.wantsOf(booked));
    const rising = grants.map((grant) => statusAfter(grant, 'present'));
    site.runTo(20);
    seen.push(site.wantsOf(booked));
    const falling = grants.map((grant) => statusAfter(grant, 'absent'));
    expect([...rising, ...falling]).toEqual(['starting', 'active', 'ending', 'ended']);
    expect(seen.map(([want]) => want)).toEqual(['upcoming', 'present', 'absent']);
    expect(site.wantsOf(booked)).toEqual([]);
  });

  it('waits until the lease before it is reported gone', () => {
    const site = new DrivenSite();
    const first = active(site, lease(0, 10));
    const second = site.book(lease(10, HOUR), bob);
    site.runTo(30);
    expect([site.lease(second).status, site.wantsOf(second)]).toEqual(['starting', ['upcoming']]);
    site.obey(first);
    expect(site.wantsOf(second)).toEqual(['present']);
  });

  it('does not wait for a neighbour that is not in its way', () => {
    const site = new DrivenSite(1, { resources: { gpu: 2 } });
    const slice = { reservations: [{ resources: { gpu: 1 } }] };
    const first = active(site, lease(0, 10, slice));
    const second = site.book(lease(5, HOUR, slice));
    site.jumpTo(10);
    site.tick();
    expect([site.wantsOf(first), site.wantsOf(second)]).toEqual([['absent'], ['present']]);
  });

  it('is not confirmed by a report that came before its start', () => {
    const site = new DrivenSite();
    const booked = site.book(lease(10, HOUR));
    site.report(site.grantsOf(booked)[0]!, 'present');
    site.runTo(10);
    expect(site.lease(booked).status).toBe('starting');
  });

  it('has no grant while it is held', () => {
    const site = new DrivenSite();
    expect(site.wantsOf(site.book(lease(10, HOUR, { holdForSeconds: 5 })))).toEqual([]);
  });

  it('gets a new grant when it moves, and keeps its grant when it is extended', () => {
    const site = new DrivenSite(2);
    const mine = active(site, lease(0, 10));
    const theirs = site.book(lease(10, 30), bob);
    const [before] = site.grantsOf(mine);
    site.call(editLease, alice, mine.id, { end: T0 + 20 });
    expect(site.grantsOf(mine)).toMatchObject([{ id: before!.id, end: T0 + 20, state: 'present' }]);
    expect(site.grantsOf(theirs).map(({ want, allocation }) => [want, allocation.provider])).toEqual([
      ['absent', 'h1'],
      ['upcoming', 'h2'],
    ]);
  });

  it('keeps its grant when a slice grows, and is active again once that is confirmed', () => {
    const site = new DrivenSite();
    const booked = active(site, lease(0, HOUR, { reservations: [{ resources: { cpu: 2 } }] }));
    const [before] = site.grantsOf(booked);
    const resources = amounts({ cpu: 4 });
    const reservations = [{ id: booked.reservations[0]!.id, resources }];
    expect(site.call(editLease, alice, booked.id, { reservations }).status).toBe('starting');
    expect(site.grantsOf(booked)).toMatchObject([
      { id: before!.id, want: 'present', state: null, allocation: { resources } },
    ]);
    site.obey(booked);
    expect(site.lease(booked).status).toBe('active');
  });

  it('frees its time at once when released, and may be released twice', () => {
    const site = new DrivenSite();
    const { id } = active(site);
    site.runTo(5);
    expect([1, 2].map(() => site.call(deleteLease, alice, id).status)).toEqual(['ending', 'ending']);
    expect(site.book(lease(5, 10)).status).toBe('starting');
  });

  it('is idle only when its driver says that it is not busy', () => {
    const site = new DrivenSite();
    const booked = active(site, lease(0, HOUR, { releaseIfIdleSeconds: 10 }));
    site.runTo(100);
    site.obey(booked, { busy: false });
    site.runTo(110);
    expect(site.history(booked).at(-1)).toEqual(['lease.ending', 110]);
  });

  it('lends only while its driver says that it is not busy', () => {
    const site = new DrivenSite();
    const booked = active(site, lease(0, HOUR, { lendIdle: true }));
    const guest = site.submit(job({ noticeSeconds: 10 }));
    const statuses = [undefined, true, false, true].map((busy) => {
      site.obey(booked, { busy });
      return site.job(guest).status;
    });
    expect(statuses).toEqual(['queued', 'queued', 'running', 'reclaiming']);
    site.runTo(10);
    expect([site.job(guest).status, site.lease(booked).status]).toEqual(['shelved', 'active']);
  });

  it('gets grants when its provider gains a driver, and ends when it loses it', () => {
    const site = new DrivenSite(1, { driver: null });
    const booked = site.book(lease(0, 10));
    site.call(patchProvider, admin, 'h1', { driver: 'd' });
    expect(site.wantsOf(booked)).toEqual(['present']);
    site.runTo(10);
    site.call(patchProvider, admin, 'h1', { driver: null });
    expect([site.lease(booked).status, site.wantsOf(booked)]).toEqual(['ended', []]);
  });
});
