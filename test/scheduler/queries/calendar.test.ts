import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Refusal } from '../../../src/model/refusal.ts';
import { availability } from '../../../src/scheduler/queries/calendar/availability.ts';
import { blocksOn } from '../../../src/scheduler/queries/calendar/blocks.ts';
import { at, bookedOn } from '../../simulation/model/uses.ts';
import { World } from '../../simulation/model/world.ts';
import {
  alice,
  amounts,
  bob,
  DAY,
  HOUR,
  host,
  hosts,
  job,
  lease,
  pool,
  refusalOf,
  Site,
  T0,
} from '../../support/site.ts';

const PROVIDERS = [
  ...hosts(2),
  host('slow', { resources: { cpu: 4 }, cleaningSeconds: 3 }),
  pool('net', { ip: 5 }),
];

const leases = fc
  .tuple(
    fc.nat(60),
    fc.integer({ min: 1, max: 25 }),
    fc.constantFrom(undefined, { cpu: 3 }, { memory: '8Gi' }, { ip: 2 }),
  )
  .map(([from, length, resources]) => lease(from, from + length, { reservations: [{ resources }] }));

function bookedSite(inputs) {
  const site = new Site(PROVIDERS);
  for (const input of inputs) {
    try {
      site.book(input);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
  return site;
}

/** What stays free throughout a window on each provider, summed, counted second by second. */
function freeThroughout(world, start, end) {
  const free = { hosts: 0, cpu: 0, memory: 0, ip: 0 };
  for (const provider of world.all('providers')) {
    const uses = bookedOn(world, provider);
    const seconds = Array.from({ length: end - start }, (_, index) => at(uses, start + index));
    if (provider.kind === 'host' && seconds.every((each) => each.length === 0)) free.hosts++;
    for (const [name, size] of Object.entries(provider.resources)) {
      const taken = seconds.map((each) => each.reduce((sum, use) => sum + (use.resources[name] ?? 0), 0));
      free[name] += size - Math.max(...taken);
    }
  }
  return free;
}

function checkCalendar(steps, cutsOf) {
  const given = [fc.array(leases, { maxLength: 25 }), fc.nat(40), fc.integer({ min: 1, max: 60 }), steps];
  const property = fc.property(...given, (inputs, from, length, stepSeconds) => {
    const site = bookedSite(inputs);
    const world = new World(T0).after(site.log);
    const [start, end] = [T0 + from, T0 + from + length];
    const cuts = cutsOf(
      Array.from({ length }, (_, index) => start + index),
      world,
      stepSeconds,
    );
    const slots = cuts.map((cut, index) => ({ start: cut, end: cuts[index + 1] ?? end }));
    expect(availability(site, alice, { start, end, stepSeconds })).toEqual({
      capacity: { hosts: 3, ...amounts({ cpu: 20, memory: '64Gi', ip: 5 }) },
      slots: slots.map((slot) => ({ ...slot, free: freeThroughout(world, slot.start, slot.end) })),
    });
  });
  fc.assert(property, { seed: 1, numRuns: 80 });
}

describe('the calendar', () => {
  it('is cut exactly where what is free changes', () => {
    checkCalendar(fc.constant(undefined), (seconds, world) => {
      const free = seconds.map((time) => JSON.stringify(freeThroughout(world, time, time + 1)));
      return seconds.filter((_, index) => free[index] !== free[index - 1]);
    });
  });

  it('gives each bucket what stays free throughout it on each provider', () => {
    checkCalendar(fc.integer({ min: 1, max: 20 }), (seconds, _, step) =>
      seconds.filter((_, index) => index % step === 0),
    );
  });

  it('counts the matching providers that could be leased, and no jobs', () => {
    const site = new Site([
      ...hosts(2),
      host('old', { status: 'draining' }),
      host('off', { status: 'down' }),
    ]);
    site.submit(job({ count: 2 }));
    const { capacity, slots } = availability(site, alice, { start: T0, end: T0 + DAY, where: 'name!=h2' });
    expect(capacity.hosts).toBe(1);
    expect(slots).toEqual([{ start: T0, end: T0 + DAY, free: capacity }]);
  });

  it.each([
    ['an empty range', { end: T0 }, 'after from'],
    ['too many buckets', { end: T0 + DAY, stepSeconds: 1 }, 'calendarSlots'],
  ])('refuses %s', (_, query, cause) => {
    expect(refusalOf(() => availability(new Site(), alice, { start: T0, ...query })).message).toContain(
      cause,
    );
  });
});

describe("a provider's row of the calendar", () => {
  function rowFor(caller, policy = {}) {
    const site = new Site(hosts(1), policy);
    site.book(lease(HOUR, 2 * HOUR, { name: 'pretrain' }), alice);
    site.submit(job({ name: 'sweep' }), bob);
    return blocksOn(site, caller, site.state.inventory.get('h1'), { start: T0, end: T0 + DAY });
  }

  it("names only the caller's own blocks", () => {
    const [borrowed, booked] = rowFor(bob);
    expect(borrowed).toMatchObject({ kind: 'job', start: T0, end: T0 + HOUR, name: 'sweep' });
    expect(booked).toEqual({
      kind: 'lease',
      start: T0 + HOUR,
      end: T0 + 2 * HOUR,
      resources: host('h1').resources,
    });
  });

  it('names every holder on a site that opens its calendar', () => {
    expect(rowFor(bob, { openCalendar: true })[1]).toMatchObject({
      name: 'pretrain',
      project: 'red',
      user: 'alice',
    });
  });
});
