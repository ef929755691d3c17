import { expect, test } from 'vitest';
import { runToEnd } from '../../../../src/scheduler/admission/resumable-search.ts';
import { createLease, offersFor } from '../../../../src/scheduler/commands/leases/create.ts';
import { editLease } from '../../../../src/scheduler/commands/leases/edit.ts';
import { deleteLease } from '../../../../src/scheduler/commands/leases/lifecycle.ts';
import { Random } from '../../../simulation/random.ts';
import { alice, HOUR, hosts, lease, T0 } from '../../../support/site.ts';
import { leasesOf, seeds } from '../../placement/support.ts';
import { atOnce, budget, limited, ruleAgainst } from './support.ts';

const HOURS = 200;

test('limits refuse exactly what counting hour by hour refuses, and the first offer is the first start that passes', () => {
  const refusals = new Set();
  for (const seed of seeds(30)) {
    const random = new Random(seed);
    const [most, per, allowed] = [random.int(2, 5), random.int(4, 16), random.int(8, 24)];
    const site = limited(hosts(12), {
      ...atOnce({ hosts: most }),
      ...budget(per * HOUR, { hosts: allowed }),
    });
    const held = Array(HOURS).fill(0);
    const add = (load, from, to, count) =>
      load.map((each, hour) => each + (hour >= from && hour < to ? count : 0));
    const passes = (load) =>
      load.every(
        (each, hour) => each <= most && load.slice(hour, hour + per).reduce((a, b) => a + b) <= allowed,
      );
    const hourOf = (time) => (time - T0) / HOUR;
    for (let turn = 0; turn < 60; turn++) {
      const context = `PLACEMENT_SEED=${seed}, turn ${turn}`;
      const now = hourOf(site.now);
      const target = leasesOf(site).length > 0 && random.chance(0.4) && random.pick(leasesOf(site));
      const count = target ? target.reservations[0].count : random.int(1, 2);
      const from = target ? hourOf(target.end) : now + random.int(0, 20);
      const to = from + random.int(1, 4);
      let next = add(held, from, to, count);
      if (target && random.chance(0.3)) {
        site.call(deleteLease, alice, target.id);
        next = add(held, Math.max(now, hourOf(target.start)), from, -count);
      } else {
        const input = lease(from * HOUR, to * HOUR, { reservations: [{ count }] });
        const asked = {
          ...input,
          start: 'earliest' as const,
          end: undefined,
          notBefore: input.start,
          durationSeconds: (to - from) * HOUR,
        };
        const [offer] = runToEnd(site, offersFor(site, alice, asked, 1)).starts.map(hourOf);
        const first = [...held.keys()].find(
          (hour) => hour >= from && passes(add(held, hour, hour + to - from, count)),
        );
        // A budget may also let it start part of the way through an hour.
        expect(offer, context).toBeLessThanOrEqual(first!);
        expect(offer === from, context).toBe(first === from);
        const rule = ruleAgainst(() =>
          target ? site.call(editLease, alice, target.id, { end: input.end }) : site.book(input),
        );
        expect(rule === null, context).toBe(passes(next));
        refusals.add(rule);
        if (rule) next = held;
      }
      held.splice(0, HOURS, ...next);
      if (random.chance(0.3)) site.runTo((now + random.int(1, 3)) * HOUR);
      if (random.chance(0.05)) site.restart();
    }
  }
  expect(refusals).toEqual(new Set([null, 'concurrent', 'budget']));
});

test('with dates, the first offer is the first start that passes', () => {
  for (const seed of seeds(40)) {
    const random = new Random(seed);
    const from = random.int(0, 12) * HOUR;
    const rule = random.pick<object>([
      atOnce({ hosts: random.int(0, 2) }),
      budget(random.int(3, 9) * HOUR, { hosts: random.int(2, 6) }),
      { maxDurationSeconds: random.int(1, 3) * HOUR },
      { maxAheadSeconds: random.int(1, 8) * HOUR },
    ]);
    const site = limited(hosts(12), {
      ...rule,
      from: T0 + from,
      until: T0 + from + random.int(2, 14) * HOUR,
    });
    const isRefused = (input) => {
      const draft = site.draft();
      const broken = ruleAgainst(() => createLease(draft, alice, input));
      draft.rollBack();
      return broken !== null;
    };
    for (let turn = 0; turn < 8; turn++) {
      const [notBefore, durationSeconds] = [T0 + random.int(0, 20) * HOUR, random.int(1, 6) * HOUR];
      const at = (start: number) => lease(start - T0, start - T0 + durationSeconds);
      const asked = {
        ...at(notBefore),
        start: 'earliest' as const,
        end: undefined,
        notBefore,
        durationSeconds,
      };
      const [offer] = runToEnd(site, offersFor(site, alice, asked, 1)).starts;
      for (let start = notBefore; start < offer!; start += HOUR / 2)
        expect(isRefused(at(start)), `PLACEMENT_SEED=${seed}, turn ${turn}`).toBe(true);
      expect(site.book(at(offer!)).start).toBe(offer);
    }
  }
});
