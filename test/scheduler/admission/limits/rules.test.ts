import { describe, expect, it } from 'vitest';
import { editLease, replaceProvider } from '../../../../src/scheduler/commands/leases/edit.ts';
import { confirmLease, deleteLease } from '../../../../src/scheduler/commands/leases/lifecycle.ts';
import { patchProvider } from '../../../../src/scheduler/commands/providers/commands.ts';
import {
  admin,
  alice,
  bob,
  DAY,
  HOUR,
  host,
  hosts,
  lease,
  person,
  providersOf,
  refusalOf,
  Site,
  T0,
} from '../../../support/site.ts';
import { atOnce, budget, limited, ruleAgainst, setLimits } from './support.ts';

const gpus = (name, labels = {}) => host(name, { resources: { cpu: 8, gpu: 4 }, labels });
const hours = (from, to, more = {}) => lease(from * HOUR, to === null ? null : to * HOUR, more);
const slice = (gpu) => ({ reservations: [{ resources: { gpu } }] });
const untilReleased = { renewWithinSeconds: DAY };

describe.each([
  ['maxDuration', { maxDurationSeconds: 2 * HOUR }, [], hours(1, 3), hours(1, 4)],
  ['maxDuration', { maxDurationSeconds: DAY }, [], hours(1, 2, untilReleased), hours(1, null, untilReleased)],
  ['maxDuration', { maxDurationSeconds: HOUR, exemptWithinSeconds: 5 * HOUR }, [], hours(1, 5), hours(2, 6)],
  ['maxAhead', { maxAheadSeconds: DAY }, [], hours(24, 99), hours(25, 26)],
  ['concurrent', atOnce({ hosts: 1 }), [hours(1, 3)], hours(3, 4), hours(2, 4)],
  ['concurrent', atOnce({ gpu: 5 }), [hours(1, 3)], hours(1, 3, slice(1)), hours(1, 3, slice(2))],
  [
    'concurrent',
    atOnce({ hosts: 1 }),
    [hours(1, 3, { holdForSeconds: 60 })],
    hours(1, 3, slice(1)),
    hours(1, 3),
  ],
  ['budget', budget(DAY, { hosts: 10 }), [hours(0, 6)], hours(20, 30), hours(19, 24)],
  [
    'budget',
    budget(DAY, { gpu: 48 }),
    [],
    hours(0, null, { ...untilReleased, ...slice(2) }),
    hours(0, null, untilReleased),
  ],
])('%s, as %j', (rule, limit, earlier, within, beyond) => {
  it('accepts what is just within, refuses what is just beyond, and leaves other projects alone', () => {
    const after = (input, caller = alice) => {
      const site = limited([gpus('h1'), gpus('h2')], limit);
      for (const each of earlier) site.book(each);
      return ruleAgainst(() => site.book(input, caller));
    };
    expect([after(within), after(beyond), after(beyond, bob)]).toEqual([null, rule, null]);
  });
});

describe('a limit', () => {
  it('counts each user apart if it says so', () => {
    const site = limited(hosts(3), atOnce({ hosts: 1 }, { perUser: true }));
    const callers = [alice, person('carol', 'red'), alice];
    expect(callers.map((caller) => ruleAgainst(() => site.book(hours(1, 2), caller)))).toEqual([
      null,
      null,
      'concurrent',
    ]);
  });

  it('sends copies to providers that it does not bind, and uses the others only as far as it must', () => {
    const limit = atOnce({ hosts: 1 }, { where: 'model=A100' });
    const site = limited(
      [gpus('a1', { model: 'A100' }), gpus('a2', { model: 'A100' }), gpus('t1', { model: 'T4' })],
      limit,
    );
    expect(
      providersOf(site.book(hours(1, 2, { reservations: [{ count: 2, prefer: 'model=A100' }] }))),
    ).toEqual(['t1', 'a1']);
    expect(providersOf(site.book(hours(2, 3, { reservations: [{ count: 3, minCount: 1 }] })))).toHaveLength(
      2,
    );
  });

  it("does not bind the project's own providers, and follows a change of owner or label", () => {
    const site = limited(hosts(2), atOnce({ hosts: 1 }));
    const [first] = providersOf(site.book(hours(1, 2)));
    expect(ruleAgainst(() => site.book(hours(1, 2)))).toBe('concurrent');
    site.call(patchProvider, admin, first!, { owner: 'red' });
    expect(ruleAgainst(() => site.book(hours(1, 2)))).toBe(null);
  });

  it('is overridden by an administrator alone, and not for what is added later', () => {
    const site = limited(hosts(1), { maxDurationSeconds: HOUR });
    const long = hours(1, 5, { overrideLimits: true, project: 'red', holdForSeconds: 60 });
    expect(refusalOf(() => site.book(long)).code).toBe('forbidden');
    const { id } = site.book(long, admin);
    const lead = person('carol', 'red', 'lead');
    const commands = [
      () => site.call(confirmLease, lead, id),
      ...[6, 4].map((end) => () => site.call(editLease, lead, id, { end: T0 + end * HOUR })),
    ];
    expect(commands.map(ruleAgainst)).toEqual([null, 'maxDuration', null]);
  });

  it('that is lowered takes nothing back, lets leases shrink, and is checked when a hold is confirmed', () => {
    const site = new Site(hosts(3));
    const [first] = [site.book(hours(1, 9)), site.book(hours(1, 9))];
    const hold = site.book(hours(1, 9, { holdForSeconds: 60 }));
    setLimits(site, { ...atOnce({ hosts: 1 }), ...budget(DAY, { hosts: 2 }), maxDurationSeconds: HOUR });
    expect(ruleAgainst(() => site.call(editLease, alice, first.id, { end: T0 + 8 * HOUR }))).toBe(null);
    expect(ruleAgainst(() => site.call(confirmLease, alice, hold.id))).toBe('maxDuration');
  });

  it('keeps a lease from being moved or swapped to where it would count, but not from being repaired', () => {
    const site = limited(
      [gpus('a1', { model: 'A100' }), host('cpu')],
      atOnce({ hosts: 0 }, { where: 'model=A100' }),
    );
    const mine = site.book(hours(1, 2));
    expect(refusalOf(() => site.book(hours(1, 2, { reservations: [{ where: 'name=cpu' }] }), bob)).code).toBe(
      'no-capacity',
    );
    expect(ruleAgainst(() => site.call(replaceProvider, alice, mine.id, { provider: 'cpu' }))).toBe(
      'concurrent',
    );
    site.call(patchProvider, admin, 'cpu', { status: 'down' });
    expect(providersOf(site.lease(mine))).toEqual(['a1']);
  });

  it('does not let a long lease that was exempt be moved to where it is not', () => {
    const site = limited(hosts(1), { maxDurationSeconds: HOUR, exemptWithinSeconds: DAY });
    const { id } = site.book(hours(1, 9));
    const moveTo = (start) => () =>
      site.call(editLease, alice, id, { start: T0 + start, durationSeconds: 8 * HOUR });
    expect([moveTo(2 * DAY), moveTo(2 * HOUR)].map(ruleAgainst)).toEqual(['maxDuration', null]);
  });

  it.each([
    ['maxDuration', { maxDurationSeconds: HOUR }],
    ['maxAhead', { maxAheadSeconds: HOUR }],
  ])('lets a lease that is past %s already shrink, and not grow', (rule, limit) => {
    const site = new Site(hosts(3));
    const { id, reservations } = site.book(hours(2, 9, { reservations: [{ count: 2 }] }));
    setLimits(site, limit);
    const resize = (count) => () =>
      site.call(editLease, alice, id, { reservations: [{ id: reservations[0]!.id, count }] });
    expect([resize(3), resize(1)].map(ruleAgainst)).toEqual([rule, null]);
  });

  it('imposes its releaseIfIdle, which an edit may shorten and not lift', () => {
    const site = limited(hosts(1), { releaseIfIdleSeconds: HOUR });
    const { id, releaseIfIdleSeconds } = site.book(hours(0, 9));
    const rules = [null, 60].map((seconds) =>
      ruleAgainst(() => site.call(editLease, alice, id, { releaseIfIdleSeconds: seconds })),
    );
    expect([releaseIfIdleSeconds, ...rules]).toEqual([HOUR, 'releaseIfIdle', null]);
  });
});

describe('a budget', () => {
  it('counts what was used, across a restart, gives back what was released, and forgets in time', () => {
    const site = limited(hosts(1), budget(DAY, { hosts: 10 }));
    const { id } = site.book(hours(0, 10));
    site.runTo(4 * HOUR);
    site.call(deleteLease, alice, id);
    site.restart();
    expect([hours(5, 12), hours(5, 11)].map((input) => ruleAgainst(() => site.book(input)))).toEqual([
      'budget',
      null,
    ]);
    site.runTo(2 * DAY);
    expect(site.state.records.stints.size).toBe(0);
  });

  it('charges each size of a lease for the time that it had it', () => {
    const site = limited(hosts(4), budget(DAY, { hosts: 14 }));
    const { id, reservations } = site.book(hours(0, 6));
    site.runTo(2 * HOUR);
    const grow = (count) => () =>
      site.call(editLease, alice, id, { reservations: [{ id: reservations[0]!.id, count }] });
    expect([grow(4), grow(3)].map(ruleAgainst)).toEqual(['budget', null]);
  });
});
