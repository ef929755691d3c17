import { describe, expect, it } from 'vitest';
import { editLease } from '../../../src/scheduler/commands/leases/edit.ts';
import { confirmLease, deleteLease, renewLease } from '../../../src/scheduler/commands/leases/lifecycle.ts';
import { alice, DAY, HOUR, hosts, lease, refusalOf, Site, T0 } from '../../support/site.ts';

function booked(input, fields = {}) {
  const site = new Site(hosts(1, fields));
  return [site, site.book(input)] as const;
}

describe('left alone, a lease', () => {
  it.each([
    [
      'starts, warns an hour before its end, and ends',
      lease(HOUR, 3 * HOUR),
      { active: HOUR, expiring: 2 * HOUR, ended: 3 * HOUR },
    ],
    ['is not warned if it is shorter than warnBefore', lease(10, 70), { active: 10, ended: 70 }],
    [
      'is warned when warnBefore says',
      lease(10, 70, { warnBeforeSeconds: 5 }),
      { active: 10, expiring: 65, ended: 70 },
    ],
    ['expires if it is only held', lease(10, 700, { holdForSeconds: 120 }), { expired: 120 }],
    [
      'ends once renewWithin has passed from its start',
      lease(100, null, { renewWithinSeconds: 60 }),
      { active: 100, ended: 160 },
    ],
  ])('%s', (_, input, times) => {
    const [site, made] = booked(input);
    site.runTo(DAY);
    expect(site.history(made).slice(1)).toEqual(
      Object.entries(times).map(([type, time]) => [`lease.${type}`, time]),
    );
  });

  it('ends without starting if its whole window passed in downtime', () => {
    const [site, made] = booked(lease(10, 70));
    site.jumpTo(HOUR);
    site.restart();
    site.tick();
    expect(site.history(made).slice(1)).toEqual([['lease.ended', HOUR]]);
    expect(site.lease(made).end).toBe(T0 + 70);
  });

  it('ends before the next one on its host starts', () => {
    const [site] = booked(lease(70, 99));
    site.book(lease(0, 70));
    site.runTo(70);
    expect(
      site
        .events()
        .slice(-2)
        .map(({ event }) => event),
    ).toEqual(['lease.ended', 'lease.active']);
  });
});

describe('deleting a lease', () => {
  it.each([
    ['cancels it before its start, with nothing to clean', 0, 'cancelled', 100],
    ['ends it now once started, and keeps the cleaning time', 150, 'ended', 180],
  ])('%s', (_, when, status, freeFrom) => {
    const [site, { id }] = booked(lease(100, 900), { cleaningSeconds: 30 });
    site.runTo(when);
    const deleted = site.call(deleteLease, alice, id);
    expect(deleted.status).toBe(status);
    expect(site.call(deleteLease, alice, id)).toEqual(deleted);
    expect(site.book(lease(freeFrom, 900)).status).toBe('pending');
    expect(refusalOf(() => site.book(lease(freeFrom - 1, freeFrom))).code).toBe('no-capacity');
  });
});

describe('a hold', () => {
  it('becomes real when confirmed, and may be confirmed again', () => {
    const [site, { id }] = booked(lease(HOUR, DAY, { holdForSeconds: 120 }));
    const confirmed = site.call(confirmLease, alice, id);
    expect(site.call(confirmLease, alice, id)).toEqual(confirmed);
    site.runTo(HOUR);
    expect([confirmed.status, site.lease({ id }).status]).toEqual(['pending', 'active']);
  });

  it('starts at once when confirmed after its start', () => {
    const [site, { id }] = booked(lease(0, DAY, { holdForSeconds: 120 }));
    site.runTo(60);
    expect(site.call(confirmLease, alice, id)).toMatchObject({ status: 'active', end: T0 + DAY });
  });

  it.each(['runTo', 'jumpTo'])(
    'cannot be confirmed once it has run out, whether or not a tick ran (%s)',
    (move) => {
      const [site, { id }] = booked(lease(HOUR, DAY, { holdForSeconds: 120 }));
      site[move](120);
      expect(refusalOf(() => site.call(confirmLease, alice, id)).code).toBe('conflict');
    },
  );
});

describe('renewing a lease', () => {
  it('keeps it for another renewWithin', () => {
    const [site, made] = booked(lease(0, null, { renewWithinSeconds: 60 }));
    site.runTo(59);
    site.call(renewLease, alice, made.id);
    site.runTo(DAY);
    expect(site.lease(made)).toMatchObject({ status: 'ended', end: T0 + 119 });
  });

  it.each([
    ['too late, though no tick has run', { renewWithinSeconds: 60 }],
    ['that has no renewWithin', {}],
  ])('%s is a conflict', (_, fields) => {
    const [site, { id }] = booked(lease(0, DAY, fields));
    site.jumpTo(60);
    expect(refusalOf(() => site.call(renewLease, alice, id)).code).toBe('conflict');
  });
});

describe('the warning of an end', () => {
  it.each([
    ['is sent again for a later end', 200, [90, 190]],
    ['is sent at once for an end that is already near', 101, [90, 95]],
    ['is not repeated for the same end', 100, [90]],
  ])('%s', (_, end, times) => {
    const [site, made] = booked(lease(0, 100, { warnBeforeSeconds: 10 }));
    site.runTo(95);
    site.call(editLease, alice, made.id, { end: T0 + end, name: 'longer' });
    expect(site.state.agenda.next).toBeGreaterThan(site.now);
    site.runTo(DAY);
    expect(site.history(made).filter(([type]) => type === 'lease.expiring')).toEqual(
      times.map((time) => ['lease.expiring', time]),
    );
  });
});
