import { describe, expect, it } from 'vitest';
import { editLease } from '../../../src/scheduler/commands/leases/edit.ts';
import { deleteProject } from '../../../src/scheduler/commands/people/projects.ts';
import { patchProvider, putProvider } from '../../../src/scheduler/commands/providers/commands.ts';
import { availability } from '../../../src/scheduler/queries/calendar/availability.ts';
import {
  admin,
  alice,
  bob,
  DAY,
  HOUR,
  host,
  job,
  lease,
  providersOf,
  refusalOf,
  Site,
  T0,
} from '../../support/site.ts';

const mine = (openWithinSeconds = 0) => host('mine', { owner: 'red', openWithinSeconds });

describe('an owned provider', () => {
  it.each([
    ['ends within openWithin', 2 * HOUR, true],
    ['ends a second later', 2 * HOUR + 1, false],
  ])("judges another project's lease that %s", (_, end, isAccepted) => {
    const book = () => new Site([mine(2 * HOUR)]).book(lease(HOUR, end), bob);
    if (isAccepted) expect(providersOf(book())).toEqual(['mine']);
    else expect(refusalOf(book).code).toBe('no-capacity');
  });

  it('opens a window as time goes by, and a running lease grows no further than that', () => {
    const site = new Site([mine(HOUR)]);
    const { id } = site.book(lease(0, HOUR), bob);
    site.runTo(600);
    expect(refusalOf(() => site.call(editLease, bob, id, { end: T0 + HOUR + 601 })).code).toBe('no-capacity');
    expect(site.call(editLease, bob, id, { end: T0 + HOUR + 600 }).end).toBe(T0 + HOUR + 600);
  });

  it('is the first choice of its owner, and the last of others', () => {
    const providers = [host('a', { owner: 'red', openWithinSeconds: DAY }), host('b')];
    expect(providersOf(new Site(providers).book(lease(0, HOUR), bob))).toEqual(['b']);
    expect(providersOf(new Site(providers).submit(job(), bob))).toEqual(['b']);
    expect(providersOf(new Site([host('b'), mine()]).book(lease(0, HOUR), alice))).toEqual(['mine']);
  });

  it("takes its owner's lease when that makes room for another project", () => {
    const site = new Site([host('b')]);
    const own = site.book(lease(HOUR, 2 * HOUR), alice);
    site.call(putProvider, admin, mine());
    expect(providersOf(site.book(lease(HOUR, 2 * HOUR), bob))).toEqual(['b']);
    expect(providersOf(site.lease(own))).toEqual(['mine']);
  });

  it("takes no other project's lease, to make room or as a repair", () => {
    const site = new Site([host('b'), mine()]);
    const guest = site.book(lease(HOUR, 2 * HOUR), bob);
    const squeeze = lease(HOUR, 2 * HOUR, { reservations: [{ where: 'name=b' }] });
    expect(refusalOf(() => site.book(squeeze, alice)).code).toBe('no-capacity');
    site.call(patchProvider, admin, 'b', { status: 'down' });
    expect(site.lease(guest).degraded).toBe(true);
  });

  it('keeps the leases that it had before it had an owner', () => {
    const site = new Site([host('b')]);
    const { id } = site.book(lease(HOUR, DAY), bob);
    site.call(patchProvider, admin, 'b', { owner: 'red' });
    site.call(editLease, bob, id, { end: T0 + 3 * HOUR });
    site.runTo(HOUR);
    expect(site.lease({ id })).toMatchObject({ status: 'active', degraded: false });
  });

  it.each([
    ['its owner', alice, undefined, [[0, 1]]],
    [
      'others',
      bob,
      undefined,
      [
        [0, 1],
        [5400, 0],
      ],
    ],
    [
      'others, in steps',
      bob,
      HOUR,
      [
        [0, 1],
        [HOUR, 0],
        [2 * HOUR, 0],
      ],
    ],
  ])('counts in the calendar of %s while they could lease it', (_, caller, stepSeconds, expected) => {
    const { slots } = availability(new Site([mine(5400)]), caller, {
      start: T0,
      end: T0 + 3 * HOUR,
      stepSeconds,
    });
    expect(slots.map(({ start, free }) => [start - T0, free.hosts])).toEqual(expected);
  });

  it('needs a project that exists, which then cannot be removed', () => {
    const site = new Site([mine()]);
    expect(refusalOf(() => site.call(patchProvider, admin, 'mine', { owner: 'green' })).message).toContain(
      'no project',
    );
    expect(refusalOf(() => site.call(deleteProject, admin, 'red')).message).toContain('owns 1 provider(s)');
  });
});
