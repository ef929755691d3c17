import { describe, expect, it } from 'vitest';
import {
  NeedsPlanning,
  NO_PLANS,
  type Plans,
  plan,
  withinBudget,
} from '../../../src/scheduler/admission/planning.ts';
import { createLease } from '../../../src/scheduler/commands/leases/create.ts';
import { deleteLease } from '../../../src/scheduler/commands/leases/lifecycle.ts';
import { putProviders } from '../../../src/scheduler/commands/providers/commands.ts';
import { copyOf, finish } from '../../../src/scheduler/state/work.ts';
import { admin, alice, bob, HOUR, hosts, lease, providersOf, refusalOf, Site } from '../../support/site.ts';

const HOSTS = 200;

/** Half of the hosts are booked in each of eight hours, and no host is free throughout. */
function chequered() {
  const site = new Site(hosts(HOSTS));
  const booked = Array.from({ length: 8 }, (_, hour) =>
    site.book(
      lease((hour + 1) * HOUR, (hour + 2) * HOUR, {
        reservations: [{ count: HOSTS / 2, prefer: halfOf(hour) }],
      }),
      bob,
    ),
  );
  return { site, booked };
}

function halfOf(hour: number) {
  return `name in (${Array.from({ length: HOSTS / 2 }, (_, n) => `h${2 * n + 1 + (hour % 2)}`)})`;
}

function bookWith(site: Site, plans: Plans, count: number) {
  const input = lease(HOUR, 9 * HOUR, { reservations: [{ count }] });
  return site.run((draft) => withinBudget(draft, plans, () => createLease(draft, alice, input)));
}

function plansFor(site: Site, count: number): Plans {
  const { seq } = site.state;
  try {
    bookWith(site, NO_PLANS, count);
  } catch (error) {
    if (!(error instanceof NeedsPlanning)) throw error;
    const plans = finish(plan(finish(copyOf(site)), error));
    expect(site.state.seq).toBe(seq);
    return plans;
  }
  throw new Error('It needed no planning');
}

describe('a booking that needs many moves', () => {
  it('is planned on a copy, and then takes all the room that counting promises', () => {
    const { site } = chequered();
    expect(new Set(providersOf(bookWith(site, plansFor(site, 100), 100))).size).toBe(100);
  });

  it('is fitted around what was booked and cancelled since it was planned', () => {
    const { site, booked } = chequered();
    const plans = plansFor(site, 98);
    site.call(deleteLease, bob, booked[3]!.id);
    for (const hour of [2, 5])
      site.book(lease(hour * HOUR, (hour + 1) * HOUR, { reservations: [{ count: 2 }] }), bob);
    expect(new Set(providersOf(bookWith(site, plans, 98))).size).toBe(98);
  });

  it('is not granted from a plan whose room has been taken', () => {
    const { site } = chequered();
    const plans = plansFor(site, 100);
    site.book(lease(2 * HOUR, 3 * HOUR), bob);
    expect(refusalOf(() => bookWith(site, plans, 100)).code).toBe('no-capacity');
  });
});

describe('repairs of many leases', () => {
  it('are made in slices that outlast a restart, and only a lease that stays broken is announced as degraded', () => {
    const site = new Site(hosts(190));
    const leases = Array.from({ length: 100 }, () => site.book(lease(HOUR, 2 * HOUR)));
    const failed = new Set(leases.flatMap(providersOf));
    site.call(
      putProviders,
      admin,
      hosts(190, { status: 'down' }).filter(({ name }) => failed.has(name)),
    );
    expect(leases.some((each) => site.lease(each).owedRepair)).toBe(true);
    site.restart();
    site.tick();
    const degraded = leases.filter((each) => site.lease(each).degraded).map(({ id }) => id);
    expect(degraded).toEqual(leases.slice(90).map(({ id }) => id));
    expect(site.events().filter(({ event }) => event === 'lease.degraded')).toHaveLength(10);
    expect(leases.filter((each) => site.lease(each).owedRepair)).toEqual([]);
  });
});
