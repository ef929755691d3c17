import { describe, expect, test } from 'vitest';
import { allocationsOf } from '../../../src/model/lease.ts';
import { editLease } from '../../../src/scheduler/commands/leases/edit.ts';
import { deleteLease } from '../../../src/scheduler/commands/leases/lifecycle.ts';
import { Random } from '../../simulation/random.ts';
import { alice, host, hosts, lease, Site, T0 } from '../../support/site.ts';
import { leasesOf, missOf, seeds } from './support.ts';

/** Two things to count, each with its providers, its way of asking for so many, and the units that a lease got. */
const UNITS = {
  'equal hosts': {
    providers: (count, cleaningSeconds) => hosts(count, { cleaningSeconds }),
    ask: (count) => ({ count }),
    held: (each) => allocationsOf(each).map(({ provider }) => provider),
  },
  "one host's whole GPUs": {
    providers: (gpu, cleaningSeconds) => [host('h1', { resources: { gpu }, cleaningSeconds })],
    ask: (gpu, random?) =>
      random?.chance(0.3) ? { count: gpu, resources: { gpu: 1 } } : { resources: { gpu } },
    held: (each) => allocationsOf(each).flatMap(({ items }) => items!.gpu),
  },
};

describe.each(Object.entries(UNITS))('on %s', (_, { providers, ask, held }) => {
  /** What is taken and when, with the cleaning gap, counting capacity that a lease has just left. */
  function spansOf(site, gap) {
    const cleanings = [...site.state.records.cleanings.values()].map(({ id, start, end, allocation }) => {
      return { id, start, end, units: held({ reservations: [{ allocations: [allocation] }] }) };
    });
    const leases = leasesOf(site).map((each) => ({ ...each, end: each.end + gap, units: held(each) }));
    return [...leases, ...cleanings];
  }

  function peak(spans, start, end) {
    const at = (time) =>
      spans.filter((span) => span.start <= time && time < span.end).flatMap(({ units }) => units);
    return Math.max(...Array.from({ length: end - start }, (_, offset) => at(start + offset).length));
  }

  function isDoubleBooked(spans) {
    return spans.some(({ start }) => {
      const units = spans
        .filter((span) => span.start <= start && start < span.end)
        .flatMap((span) => span.units);
      return new Set(units).size < units.length;
    });
  }

  test('a booking or an extension is accepted exactly when it fits by count', () => {
    let moves = 0;
    for (const seed of seeds(12)) {
      const random = new Random(seed);
      const [size, gap] = [random.int(2, 12), random.pick([0, 0, 2])];
      const site = new Site(providers(size, gap));
      for (let turn = 0; turn < 200; turn++) {
        const context = `PLACEMENT_SEED=${seed}, turn ${turn}`;
        const now = site.now - T0;
        const started = leasesOf(site).filter(({ status }) => status === 'active');
        const target =
          leasesOf(site).length > 0 &&
          random.chance(0.4) &&
          random.pick(random.chance(0.5) && started.length > 0 ? started : leasesOf(site));
        const others = spansOf(site, gap).filter(({ id }) => id !== target?.id);
        if (target && random.chance(0.2)) site.call(deleteLease, alice, target.id);
        else {
          const start = target ? Math.max(target.start - T0, now) : now + random.int(0, 60);
          const end = (target ? target.end - T0 : start) + random.int(1, 15);
          const counts = target
            ? [held(target).length]
            : [random.int(1, 3), ...(random.chance(0.2) ? [1] : [])];
          const reservations = counts.map((count) => ask(count, random));
          const miss = missOf(() =>
            target
              ? site.call(editLease, alice, target.id, { end: T0 + end })
              : site.book(lease(start, end, { reservations })),
          );
          const fits = peak(others, T0 + start, T0 + end + gap) + counts.reduce((a, b) => a + b) <= size;
          expect(!miss, context).toBe(fits);
          expect(miss?.extras.exhaustive, context).not.toBe(false);
          for (const each of started) expect(held(site.lease(each)), context).toEqual(held(each));
        }
        expect(isDoubleBooked(spansOf(site, gap)), context).toBe(false);
        if (random.chance(0.15)) site.runTo(now + random.int(1, 4));
      }
      moves += site.events().filter(({ event }) => event === 'lease.moved').length;
    }
    expect(moves).toBeGreaterThan(0);
  });

  test('a nearly full site of many takes every booking that is left by count', () => {
    const random = new Random(7);
    const size = 300;
    const site = new Site(providers(size, 0));
    const load = Array(48).fill(0);
    const book = (start, end, count) => {
      site.book(lease(start + 1, end + 1, { reservations: [ask(count)] }));
      for (let time = start; time < end; time++) load[time] += count;
    };
    while (Math.max(...load) < size - 40) {
      const start = random.int(0, 44);
      book(start, start + random.int(1, 4), random.int(1, 4));
    }
    book(0, 48, size - Math.max(...load));
    expect(missOf(() => book(0, 48, 1))?.extras.exhaustive).toBe(true);
    expect(isDoubleBooked(spansOf(site, 0))).toBe(false);
  });
});
