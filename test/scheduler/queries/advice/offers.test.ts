import { describe, expect, it } from 'vitest';
import { runToEnd } from '../../../../src/scheduler/admission/resumable-search.ts';
import {
  createLease,
  hypotheticalLease,
  offersFor,
} from '../../../../src/scheduler/commands/leases/create.ts';
import { editLease } from '../../../../src/scheduler/commands/leases/edit.ts';
import { decide } from '../../../../src/scheduler/engine.ts';
import { forecast } from '../../../../src/scheduler/queries/advice/forecast.ts';
import { adviseOn } from '../../../../src/scheduler/queries/advice/refusal.ts';
import { finish } from '../../../../src/scheduler/state/work.ts';
import { Random } from '../../../simulation/random.ts';
import { alice, hosts, job, lease, Site, T0 } from '../../../support/site.ts';
import { mixedLease, mixedSite } from '../../placement/mixed-site.ts';
import { leasesOf, missOf, seeds } from '../../placement/support.ts';

const LAST_START = 20;

function crowded(random) {
  const site = mixedSite(random);
  for (let turn = 0; turn < 7; turn++) missOf(() => site.book(mixedLease(random)));
  return site;
}

/** Runs a command and undoes it. */
function tryOut(site, command) {
  const draft = site.draft();
  const miss = missOf(() => decide(draft, command));
  draft.rollBack();
  return miss;
}

function earliest({ reservations }, durationSeconds, more = {}) {
  return { start: 'earliest' as const, durationSeconds, reservations, ...more };
}

function offered(site, input, limit = 100) {
  const { starts, exhaustive } = runToEnd(site, offersFor(site, alice, input, limit));
  return { starts: starts.map((start) => start - T0), exhaustive };
}

describe('on small mixed sites', () => {
  it('the offers are exactly the starts that book when the second before does not', () => {
    let compared = 0;
    for (const seed of seeds(25)) {
      const random = new Random(seed);
      const site = crowded(random);
      const seconds = random.int(1, 5);
      const asked = mixedLease(random, 0, seconds);
      const at = (start) => ({ ...asked, start: T0 + start, end: T0 + start + seconds });
      const misses = Array.from({ length: LAST_START }, (_, start) =>
        tryOut(site, (draft) => createLease(draft, alice, at(start))),
      );
      const { starts, exhaustive } = offered(site, earliest(asked, seconds));
      const context = `PLACEMENT_SEED=${seed}`;
      for (const start of starts) expect(misses[start], context).toBe(null);
      misses.forEach((miss, start) => {
        expect(finish(forecast(site, hypotheticalLease(site, alice, at(start)))).fits, context).toBe(!miss);
      });
      if (!exhaustive || misses.some((miss) => miss?.extras.exhaustive === false)) continue;
      expect(starts, context).toEqual(
        [...misses.keys()].filter((start) => !misses[start] && (start === 0 || misses[start - 1])),
      );
      compared++;
    }
    expect(compared).toBeGreaterThan(seeds(25).length * 0.8);
  });

  it('a refused extension gives the latest end that books', () => {
    let compared = 0;
    for (const seed of seeds(30)) {
      const site = crowded(new Random(seed));
      for (const { id, end: stored } of leasesOf(site)) {
        const missAt = (end) => tryOut(site, (draft) => editLease(draft, alice, id, { end }));
        const miss = missAt(T0 + LAST_START);
        if (!miss) continue;
        const { latestEnd } = runToEnd(site, adviseOn(site, miss))!;
        expect(latestEnd, `PLACEMENT_SEED=${seed}`).toBeGreaterThanOrEqual(stored);
        expect([missAt(latestEnd), missAt(latestEnd! + 1)?.code], `PLACEMENT_SEED=${seed}`).toEqual([
          null,
          'no-capacity',
        ]);
        compared++;
      }
    }
    expect(compared).toBeGreaterThan(0);
  });
});

describe('offers', () => {
  const one = lease(0, 1);

  it('end by notAfter, and stop at the limit', () => {
    const site = new Site(hosts(1));
    for (const start of [0, 20, 40]) site.book(lease(start, start + 10));
    expect(offered(site, earliest(one, 10)).starts).toEqual([10, 30, 50]);
    expect(offered(site, earliest(one, 10), 2).starts).toEqual([10, 30]);
    expect(offered(site, earliest(one, 10, { notAfter: T0 + 59 })).starts).toEqual([10, 30]);
    expect(offered(site, earliest(one, 10, { notBefore: T0 + 11 })).starts).toEqual([30, 50]);
  });

  it('are none, for certain, when no time would do', () => {
    const site = new Site(hosts(2, { labels: { rack: 'a' } }));
    for (let start = 0; start < 100; start++) site.book(lease(start, start + 1));
    const apart = lease(0, 1, { reservations: [{ count: 2, apart: 'rack' }] });
    const tooMany = lease(0, 1, { reservations: [{ count: 2 }, {}] });
    for (const bag of [apart, tooMany])
      expect(offered(site, earliest(bag, 5))).toEqual({ starts: [], exhaustive: true });
  });

  it('begin once the lease would outlast a notice', () => {
    const site = new Site(hosts(1));
    site.submit(job({ noticeSeconds: 100 }));
    expect(offered(site, earliest(one, 30)).starts).toEqual([71]);
  });

  it('go on from the next gap when the one that was found has been taken', () => {
    const site = new Site(hosts(1));
    site.book(lease(0, 10));
    const starts = [1, 2].map(() => site.call(createLease, alice, earliest(one, 5), T0 + 10).start - T0);
    expect(starts).toEqual([10, 15]);
  });
});
