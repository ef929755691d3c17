import { describe, expect, it } from 'vitest';
import type { WaitlistEntry } from '../../../src/model/waitlist.ts';
import { createUrgentLease, displacedBy } from '../../../src/scheduler/commands/leases/displace.ts';
import { editLease } from '../../../src/scheduler/commands/leases/edit.ts';
import { confirmLease, deleteLease } from '../../../src/scheduler/commands/leases/lifecycle.ts';
import { putProject } from '../../../src/scheduler/commands/people/projects.ts';
import { patchUser, putUser } from '../../../src/scheduler/commands/people/users.ts';
import { patchProvider, putProviders } from '../../../src/scheduler/commands/providers/commands.ts';
import { approveEntry, joinWaitlist, withdrawEntry } from '../../../src/scheduler/commands/waitlist.ts';
import { positionsIn } from '../../../src/scheduler/queries/waitlist.ts';
import { finish } from '../../../src/scheduler/state/work.ts';
import {
  admin,
  alice,
  amounts,
  bob,
  DAY,
  HOUR,
  host,
  hosts,
  lease,
  person,
  program,
  providersOf,
  refusalOf,
  reservation,
  Site,
  T0,
} from '../../support/site.ts';

const carol = person('carol', 'red', 'lead');

/** A request between so many hours. */
const during = (from: number, to: number, more = {}) => lease(from * HOUR, to * HOUR, more);
const earliest = (hours: number, more = {}) => ({
  start: 'earliest' as const,
  durationSeconds: hours * HOUR,
  reservations: [reservation()],
  ...more,
});
const hour = (hours: number) => T0 + hours * HOUR;

class WaitingSite extends Site {
  constructor(providers = hosts(1)) {
    super(providers);
    for (const { user, projects } of [alice, bob, carol]) this.call(putUser, admin, user!, { projects });
  }

  join(booking, caller = alice) {
    return this.call(joinWaitlist, caller, { booking });
  }

  entry({ id }: { id: string }) {
    return this.log.findLast(({ record }) => 'id' in record && record.id === id)!.record as WaitlistEntry;
  }

  states(...entries: { id: string }[]) {
    return entries.map((each) => this.entry(each).waitingFor ?? this.entry(each).status);
  }

  leaseFor(entry: { id: string }) {
    return this.lease({ id: this.entry(entry).lease! });
  }

  hoursOf(holding: { id: string }) {
    const { start, end } = this.lease(holding);
    return [(start - T0) / HOUR, (end! - T0) / HOUR];
  }

  block(from: number, to: number, terms = {}) {
    return this.book(during(from, to, { reservations: [terms] }), admin);
  }

  cancel({ id }: { id: string }) {
    this.call(deleteLease, admin, id);
  }

  limit(...limits) {
    this.call(putProject, admin, 'red', { limits });
  }
}

describe('an entry that waits for room', () => {
  it('is booked at once if it fits, with all its terms', () => {
    const site = new WaitingSite();
    const terms = { name: 'run', labels: { a: 1 }, lendIdle: true, warnBeforeSeconds: 60 };
    expect(site.join(during(1, 2, terms))).toMatchObject({ status: 'booked' });
    const waiting = site.join(during(1, 2, terms));
    site.restart();
    site.cancel([...site.state.records.leases.values()][0]!);
    expect(site.leaseFor(waiting)).toMatchObject({ ...terms, user: 'alice', start: hour(1), end: hour(2) });
  });

  it.each<[string, (site: WaitingSite, blocker: { id: string }) => unknown]>([
    ['a shorter lease', (site, { id }) => site.call(editLease, admin, id, { end: hour(2) })],
    ['a later lease', (site, { id }) => site.call(editLease, admin, id, { start: hour(4) })],
    ['a new host', (site) => site.call(putProviders, admin, [host('h2')])],
    ['a hold that expires', (site) => site.runTo(600)],
  ])('takes the room of %s', (_, free) => {
    const site = new WaitingSite();
    const blocker = site.book(during(1, 8, { holdForSeconds: 600 }), admin);
    const entry = site.join(during(2, 4));
    expect(site.states(entry)).toEqual(['room']);
    free(site, blocker);
    expect(site.states(entry)).toEqual(['booked']);
  });

  it('waits for a host that is down, and is refused if no hosts could ever hold it', () => {
    const site = new WaitingSite(hosts(2));
    site.call(patchProvider, admin, 'h2', { status: 'down' });
    site.book(lease(0, null, { renewWithinSeconds: DAY }), admin);
    const entry = site.join(during(2, 4));
    expect(site.states(site.join(during(2, 4, { reservations: [{ count: 2 }] })))).toEqual(['room']);
    for (const reservations of [
      [{ count: 3 }],
      [{ count: 2 }, {}],
      [{ resources: { cpu: 9 } }],
      [{ where: 'a=b' }],
    ])
      expect(refusalOf(() => site.join(during(2, 4, { reservations }))).code).toBe('no-capacity');
    site.call(patchProvider, admin, 'h2', { status: 'up' });
    expect(providersOf(site.leaseFor(entry))).toEqual(['h2']);
  });

  it('gets its host when the lease on it can move to one that was freed at another time', () => {
    const site = new WaitingSite(hosts(2));
    const blocker = site.block(8, 10, { where: 'name=h2' });
    const movable = site.block(1, 10);
    const entry = site.join(during(1, 2, { reservations: [{ where: 'name=h1' }] }));
    site.cancel(blocker);
    expect([site.leaseFor(entry), site.lease(movable)].map(providersOf)).toEqual([['h1'], ['h2']]);
  });

  it('is booked when an owned host opens to it', () => {
    const site = new WaitingSite([host('h1', { owner: 'blue', openWithinSeconds: 4 * HOUR })]);
    const [fixed, flexible] = [site.join(during(9, 10)), site.join(earliest(1, { notBefore: hour(12) }))];
    expect(refusalOf(() => site.join(during(9, 14))).code).toBe('no-capacity');
    site.runTo(10 * HOUR - 1801);
    expect(site.history(fixed).at(-1)).toEqual(['waitlist.booked', 6 * HOUR]);
    expect(site.history(flexible).at(-1)).toEqual(['waitlist.booked', 9 * HOUR]);
  });

  it('starts in the second in which an active lease is released', () => {
    const site = new WaitingSite();
    const blocker = site.block(0, 8);
    const entry = site.join(earliest(2, { notAfter: hour(6) }));
    site.runTo(HOUR);
    site.cancel(blocker);
    expect(site.leaseFor(entry)).toMatchObject({ status: 'active', start: hour(1), end: hour(3) });
  });

  it('lapses once its last start has passed', () => {
    const site = new WaitingSite();
    site.block(0, 8);
    const entries = [site.join(during(2, 4)), site.join(earliest(2, { notAfter: hour(6) }))];
    site.runTo(DAY);
    expect(entries.map((entry) => site.history(entry).at(-1))).toEqual([
      ['waitlist.lapsed', 2 * HOUR + 1],
      ['waitlist.lapsed', 4 * HOUR + 1],
    ]);
  });

  it('is withdrawn when its user is disabled or leaves the project', () => {
    const site = new WaitingSite();
    site.block(0, 8);
    const entries = [site.join(during(2, 4)), site.join(during(2, 4), bob)];
    site.call(patchUser, admin, 'alice', { disabled: true });
    site.call(patchUser, admin, 'bob', { projects: { blue: null } });
    expect(site.states(...entries)).toEqual(['withdrawn', 'withdrawn']);
  });
});

describe('the order of entries', () => {
  it('is oldest first, and one that does not fit blocks nobody', () => {
    const site = new WaitingSite(hosts(2));
    const [blocker] = [site.block(1, 8), site.block(1, 8)];
    const large = site.join(during(2, 4, { reservations: [{ count: 2 }] }));
    const entries = [
      large,
      site.join(during(2, 4), bob),
      site.join(during(2, 4), carol),
      site.join(during(5, 6)),
    ];
    expect(entries.map(positionsIn(site))).toEqual([1, 2, 3, 1]);
    site.cancel(blocker);
    expect(site.states(...entries)).toEqual(['room', 'booked', 'room', 'booked']);
  });

  it.each([
    ['at once', [3]],
    ['bit by bit', [1, 1, 1]],
  ])('gives nobody a second turn before the others, when room turns up %s', (_, counts) => {
    const site = new WaitingSite(hosts(3));
    const blockers = counts.map((count) => site.block(1, 8, { count }));
    const entries = [alice, alice, alice, bob, bob].map((caller) => site.join(during(2, 4), caller));
    for (const blocker of blockers) {
      site.cancel(blocker);
      site.restart();
    }
    expect(site.states(...entries)).toEqual(['booked', 'booked', 'room', 'booked', 'room']);
  });

  it('remembers a turn when the next entry of its holder is withdrawn', () => {
    const site = new WaitingSite(hosts(2));
    const blockers = [site.block(1, 8), site.block(1, 8)];
    const entries = [alice, alice, alice, bob].map((caller) => site.join(during(2, 4), caller));
    site.cancel(blockers[0]!);
    site.call(withdrawEntry, alice, entries[1]!.id);
    site.cancel(blockers[1]!);
    expect(site.states(...entries)).toEqual(['booked', 'withdrawn', 'room', 'booked']);
  });

  it('is kept when there are too many to book in one decision', () => {
    const site = new WaitingSite(hosts(300));
    const blocker = site.block(1, 8, { count: 300 });
    const entries = [alice, bob].flatMap((caller) =>
      Array.from({ length: 200 }, () => site.join(during(2, 4), caller)),
    );
    site.cancel(blocker);
    expect(site.state.records.leases.size).toBeLessThan(100);
    site.call(withdrawEntry, admin, [...site.state.waiters.resuming][0]!.record.id);
    site.restart();
    site.tick();
    const booked = site.events().filter(({ event }) => event === 'waitlist.booked');
    const users = booked.map(({ record }) => (record as WaitlistEntry).user);
    expect(users).toEqual(Array.from({ length: 300 }, (_, turn) => (turn % 2 ? 'bob' : 'alice')));
    expect(site.states(entries[0]!, entries[199]!)).toEqual(['booked', 'room']);
  });
});

describe('an entry for a change', () => {
  it('extends an active lease once the next one has gone, and lapses if that comes too late', () => {
    const site = new WaitingSite();
    const own = site.book(during(0, 2));
    const [next] = [site.block(2, 4), site.block(4, 8)];
    const entries = [4, 6].map((end) =>
      site.call(joinWaitlist, alice, { lease: own.id, change: { end: hour(end) } }),
    );
    site.cancel(next);
    expect([site.states(...entries), site.hoursOf(own)]).toEqual([
      ['booked', 'room'],
      [0, 4],
    ]);
    site.runTo(4 * HOUR);
    expect(site.entry(entries[1]!)).toMatchObject({ status: 'lapsed', reason: 'its lease is over' });
  });

  it('gets an approval for that one change', () => {
    const site = new WaitingSite();
    site.limit({ maxDurationSeconds: 2 * HOUR, waivableBy: 'lead' });
    const own = site.book(during(0, 2));
    const entry = site.call(joinWaitlist, alice, { lease: own.id, change: { end: hour(4) } });
    expect(site.call(approveEntry, carol, entry.id).status).toBe('booked');
    expect(site.hoursOf(own)).toEqual([0, 4]);
    expect(refusalOf(() => site.call(editLease, alice, own.id, { end: hour(5) })).code).toBe(
      'limit-exceeded',
    );
  });

  it.each<[string, (id: string) => object[]]>([
    ['a later end', () => [{ end: hour(9) }, { end: hour(7) }]],
    ['an earlier start', () => [{ start: hour(1) }, { start: hour(3) }]],
    ['more copies', (id) => [3, 2].map((count) => ({ reservations: [{ id, count }] }))],
  ])('does not take back %s that an older entry has got', (_, changesOf) => {
    const site = new WaitingSite(hosts(3));
    const own = site.book(during(4, 6));
    const blocker = site.block(1, 9, { count: 2 });
    const neighbours = [site.block(1, 4), site.block(6, 9)];
    const entries = changesOf(own.reservations[0]!.id).map((change) =>
      site.call(joinWaitlist, alice, { lease: own.id, change }),
    );
    for (const each of [blocker, ...neighbours]) site.cancel(each);
    expect(site.states(...entries)).toEqual(['booked', 'lapsed']);
    expect(site.lease(own).version).toBe(2);
  });

  it('may ask for a later start than maxAhead allows', () => {
    const site = new WaitingSite();
    site.limit({ maxAheadSeconds: 2 * HOUR });
    const own = site.book(during(1, 9));
    const entry = site.call(joinWaitlist, alice, { lease: own.id, change: { start: hour(5) } });
    site.call(approveEntry, admin, entry.id);
    expect([entry.waitingFor, site.hoursOf(own)]).toEqual(['approval', [5, 9]]);
  });

  it('does not extend a lease past its grace', () => {
    const site = new WaitingSite();
    const own = site.book(during(0, 2));
    const next = site.block(2, 4);
    const entry = site.call(joinWaitlist, alice, { lease: own.id, change: { end: hour(4) } });
    site.call(deleteLease, admin, own.id, HOUR);
    site.cancel(next);
    expect([site.states(entry), site.hoursOf(own)]).toEqual([['lapsed'], [0, 1]]);
  });

  it('needs a new approval if an edit of its lease makes it longer', () => {
    const site = new WaitingSite();
    site.limit({ maxDurationSeconds: 2 * HOUR, waivableBy: 'lead' });
    const own = site.book(during(20, 22));
    const next = site.block(22, 30);
    const entry = site.call(joinWaitlist, alice, { lease: own.id, change: { end: hour(24) } });
    site.call(approveEntry, carol, entry.id);
    site.call(editLease, alice, own.id, { start: hour(1), end: hour(3) });
    site.cancel(next);
    expect([site.states(entry), site.hoursOf(own)]).toEqual([['approval'], [1, 3]]);
    site.call(approveEntry, carol, entry.id);
    expect(site.hoursOf(own)).toEqual([1, 24]);
  });

  it('gives its reason to the event of its lease', () => {
    const site = new WaitingSite();
    const own = site.book(during(1, 2));
    const next = site.block(2, 4);
    site.call(joinWaitlist, alice, { lease: own.id, change: { end: hour(4), reason: 'a slow run' } });
    site.cancel(next);
    expect(site.log.filter(({ reason }) => reason).map(({ event, reason }) => [event, reason])).toEqual([
      ['lease.updated', 'a slow run'],
    ]);
  });

  it('may ask to keep a lease that is idle', () => {
    const site = new WaitingSite();
    site.limit({ releaseIfIdleSeconds: HOUR });
    const own = site.book(during(1, 9));
    const entry = site.call(joinWaitlist, alice, { lease: own.id, change: { releaseIfIdleSeconds: null } });
    site.call(approveEntry, admin, entry.id);
    expect([entry.waitingFor, site.lease(own).releaseIfIdleSeconds]).toEqual(['approval', null]);
  });
});

describe('an entry that a limit refuses', () => {
  const oneHost = { concurrent: amounts({ hosts: 1 }) };

  it('needs the strictest approver of all its limits, and then waits for room', () => {
    const site = new WaitingSite(hosts(2));
    site.limit({ maxDurationSeconds: HOUR, waivableBy: 'lead' }, oneHost);
    const blocker = site.block(1, 8);
    const entry = site.join(during(2, 4, { reservations: [{ count: 2 }], holdForSeconds: 600 }));
    expect(entry.blockedBy.map(({ finding }) => finding.rule)).toEqual(['maxDuration', 'concurrent']);
    expect(refusalOf(() => site.call(approveEntry, carol, entry.id)).code).toBe('forbidden');
    expect(site.call(approveEntry, admin, entry.id).waitingFor).toBe('room');
    site.cancel(blocker);
    expect(site.call(confirmLease, alice, site.leaseFor(entry).id).status).toBe('pending');
  });

  it('is not approved by the lead who holds it or made it', () => {
    const site = new WaitingSite();
    site.limit({ maxDurationSeconds: HOUR, waivableBy: 'lead' });
    for (const entry of [site.join(during(2, 4), carol), site.join(during(2, 4, { user: 'alice' }), carol)])
      expect(refusalOf(() => site.call(approveEntry, carol, entry.id)).code).toBe('forbidden');
  });

  it('is refused if nobody may waive the limit, whether or not there is room', () => {
    const site = new WaitingSite();
    site.limit({ maxDurationSeconds: HOUR, waivableBy: 'nobody' });
    site.block(1, 8);
    for (const request of [during(2, 4), during(10, 12), earliest(2)])
      expect(refusalOf(() => site.join(request)).code).toBe('limit-exceeded');
  });

  it.each([
    ['admin', 'approval'],
    ['nobody', 'room'],
  ])('is checked again when room turns up, and is booked once it passes (%s)', (waivableBy, waitingFor) => {
    const site = new WaitingSite(hosts(2));
    site.limit({ ...oneHost, waivableBy });
    const blocker = site.block(1, 8, { count: 2 });
    const entries = [site.join(during(2, 4)), site.join(during(3, 5))];
    site.cancel(blocker);
    expect(site.states(...entries)).toEqual(['booked', waitingFor]);
    site.cancel(site.leaseFor(entries[0]!));
    expect(site.states(entries[1]!)).toEqual(['booked']);
  });

  it('needs no approval once the limit is lifted, or the clock lets it through', () => {
    const site = new WaitingSite();
    site.limit({ maxDurationSeconds: HOUR }, { maxAheadSeconds: 4 * HOUR });
    const entries = [site.join(during(2, 4)), site.join(during(10, 11))];
    site.limit({ maxAheadSeconds: 4 * HOUR });
    expect(site.states(...entries)).toEqual(['booked', 'approval']);
    site.runTo(7 * HOUR);
    expect(site.history(entries[1]!).at(-1)).toEqual(['waitlist.booked', 6 * HOUR]);
  });
});

describe('a lease with moveUp', () => {
  const movesUp = { moveUpSeconds: HOUR / 2 };

  it('keeps its warning and its length, and the next one follows it', () => {
    const site = new WaitingSite();
    const blocker = site.block(0, 10);
    const leases = [site.book(earliest(4, movesUp)), site.book(earliest(2, movesUp)), site.book(earliest(1))];
    site.runTo(HOUR);
    site.cancel(blocker);
    expect(leases.map((each) => site.hoursOf(each))).toEqual([
      [1.5, 5.5],
      [5.5, 7.5],
      [16, 17],
    ]);
    expect(site.history(leases[1]!).slice(1)).toEqual([['lease.moved', HOUR]]);
  });

  it('slides over its own window, but not before its notBefore', () => {
    const site = new WaitingSite();
    const blocker = site.block(0, 10);
    const own = site.book(during(10, 14, { ...movesUp, notBefore: hour(8) }));
    site.call(editLease, admin, blocker.id, { end: hour(9) });
    expect(site.hoursOf(own)).toEqual([9, 13]);
    site.cancel(blocker);
    expect(site.hoursOf(own)).toEqual([8, 12]);
  });

  it('comes after the waiting entries, also for the room that another lease leaves by moving up', () => {
    const site = new WaitingSite();
    const blocker = site.block(0, 10);
    const leases = [4, 4].map((hours) => site.book(earliest(hours, { ...movesUp, notBefore: hour(2) })));
    const entries = [site.join(during(2, 4), bob), site.join(during(11, 12), bob)];
    site.cancel(blocker);
    expect(site.states(...entries)).toEqual(['booked', 'booked']);
    expect(leases.map((each) => site.hoursOf(each)[0])).toEqual([4, 12]);
  });

  it('gives up no copy for an earlier start', () => {
    const site = new WaitingSite(hosts(2));
    const blockers = [site.block(0, 10), site.block(0, 10)];
    const own = site.book(during(10, 12, { ...movesUp, reservations: [{ count: 2, minCount: 1 }] }));
    site.cancel(blockers[0]!);
    expect(site.hoursOf(own)).toEqual([10, 12]);
    site.cancel(blockers[1]!);
    expect(site.lease(own)).toMatchObject({ start: hour(0.5), reservations: [{ count: 2, minCount: 1 }] });
  });

  it('moves when it is given the option, and any lease takes the earliest start when asked', () => {
    const site = new WaitingSite();
    site.block(0, 3);
    const [first, second] = [site.book(during(10, 12)), site.book(during(20, 24))];
    site.call(editLease, alice, first.id, movesUp);
    const moved = site.call(editLease, alice, second.id, { start: 'earliest' });
    expect([site.hoursOf(first), site.hoursOf(second)]).toEqual([
      [3, 5],
      [5, 9],
    ]);
    expect(site.call(editLease, alice, second.id, { start: 'earliest' }).version).toBe(moved.version);
    const tooSoon = { start: 'earliest', notAfter: hour(8) } as const;
    expect(refusalOf(() => site.call(editLease, alice, second.id, tooSoon)).code).toBe('no-capacity');
  });
});

describe('an urgent booking', () => {
  const urgent = (count = 1) => ({ ...during(2, 4, { reservations: [{ count }] }), reason: 'an incident' });
  const idsOf = (...leases) => leases.map(({ id }) => id);

  it('displaces nobody if a move is enough', () => {
    const site = new WaitingSite(hosts(2));
    const other = site.book(during(1, 8, { reservations: [{ prefer: 'name=h1' }] }));
    site.call(createUrgentLease, admin, { ...urgent(), reservations: [reservation({ where: 'name=h1' })] });
    expect(site.lease(other).status).toBe('pending');
  });

  it('takes the newest leases that help, and one large lease in place of two', () => {
    const site = new WaitingSite(hosts(5));
    const [large, ...small] = [2, 1, 1, 1].map((count) =>
      site.book(during(1, 8, { reservations: [{ count }] })),
    );
    site.book(during(8, 9));
    const displaced = (count: number) => finish(displacedBy(site, admin, urgent(count)));
    expect([1, 2, 3].map(displaced)).toEqual([idsOf(small[2]), idsOf(large), idsOf(small[2], large)]);
  });

  it('never takes an active lease or its own, and then cancels nothing', () => {
    const site = new WaitingSite(hosts(3));
    const pending = site.book(during(1, 8));
    site.book(during(0, 8));
    site.block(1, 8);
    expect(refusalOf(() => site.call(createUrgentLease, admin, urgent(2))).code).toBe('no-capacity');
    expect(site.lease(pending).status).toBe('pending');
  });

  it("takes a program's lease in the project that it books for", () => {
    const site = new WaitingSite();
    const other = site.book(during(1, 8), program('red'));
    site.call(createUrgentLease, admin, { ...urgent(), project: 'red' });
    expect(site.lease(other).status).toBe('cancelled');
  });

  it('leaves an entry that gets the same lease back', () => {
    const site = new WaitingSite();
    const lost = site.book(during(1, 8, { name: 'mine', lendIdle: true }));
    const booked = site.call(createUrgentLease, admin, urgent());
    const [entry] = site.state.records.waitlist.values();
    expect(entry).toMatchObject({ displaced: lost.id, user: 'alice', waitingFor: 'room' });
    site.cancel(booked);
    expect(site.leaseFor(entry!)).toMatchObject({
      name: 'mine',
      lendIdle: true,
      start: hour(1),
      end: hour(8),
    });
  });
});
