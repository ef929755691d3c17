import { describe, expect, it } from 'vitest';
import { editLease } from '../../../../src/scheduler/commands/leases/edit.ts';
import { deleteLease } from '../../../../src/scheduler/commands/leases/lifecycle.ts';
import { putProject } from '../../../../src/scheduler/commands/people/projects.ts';
import { deleteUser, patchUser, putUser } from '../../../../src/scheduler/commands/people/users.ts';
import {
  admin,
  alice,
  amounts,
  bob,
  DAY,
  HOUR,
  hosts,
  job,
  lease,
  person,
  providersOf,
  refusalOf,
  Site,
  T0,
} from '../../../support/site.ts';

const [amy, lead] = [person('amy', 'red'), person('lea', 'red', 'lead')];

function lab(limits: object[] = [], fields = {}) {
  const site = new Site(hosts(4, fields));
  site.call(putProject, admin, 'red', { limits });
  for (const { user, projects } of [alice, amy, lead, bob]) site.call(putUser, admin, user, { projects });
  return site;
}

describe('a transfer', () => {
  const oneHost = { concurrent: amounts({ hosts: 1 }) };

  it("is within the receiver's limits, and frees the giver's", () => {
    const site = lab([{ ...oneHost, perUser: true }]);
    const [given, own] = [site.book(lease(HOUR, DAY)), site.book(lease(HOUR, DAY), amy)];
    const transfer = () => site.call(editLease, lead, given.id, { user: 'amy' });
    expect(refusalOf(transfer).code).toBe('limit-exceeded');
    site.call(deleteLease, amy, own.id);
    expect(transfer().user).toBe('amy');
    expect(site.book(lease(HOUR, DAY)).user).toBe('alice');
    expect(refusalOf(() => site.call(deleteLease, alice, given.id)).code).toBe('forbidden');
  });

  it("is not refused by the project's own limit, which it adds nothing to", () => {
    const site = lab([oneHost]);
    expect(site.call(editLease, lead, site.book(lease(0, DAY)).id, { user: 'amy' }).user).toBe('amy');
  });

  it.each([
    ['by a member', alice, 'amy', 'forbidden'],
    ['to someone outside the project', lead, 'bob', 'invalid-request'],
  ])('%s is refused', (_, caller, user, code) => {
    const site = lab();
    expect(refusalOf(() => site.call(editLease, caller, site.book(lease(0, DAY)).id, { user })).code).toBe(
      code,
    );
  });

  it('leaves the time so far with the former holder, whom its event names', () => {
    const site = lab();
    const made = site.book(lease(0, 3 * HOUR));
    site.runTo(HOUR);
    site.call(editLease, lead, made.id, { user: 'amy' });
    expect(site.events(made).at(-1)).toMatchObject({ actor: 'lea', previous: { user: 'alice' } });
    site.runTo(DAY);
    const intervals = site.log.flatMap(({ kind, record }) =>
      kind === 'stints' ? [[record.user, record.end - record.start]] : [],
    );
    expect(intervals).toEqual([
      ['alice', HOUR],
      ['amy', 2 * HOUR],
    ]);
  });
});

describe('when its holder is disabled, a lease', () => {
  const handedOut = { reservations: [{}, { count: 3, assignTo: ['alice', 'amy', 'bob'] }] };

  it.each([
    ['disabled', (site) => site.call(patchUser, admin, 'alice', { disabled: true })],
    ['removed', (site) => site.call(deleteUser, admin, 'alice')],
  ])("passes to the project with its assignees' copies and jobs (%s)", (_, leave) => {
    const site = lab();
    const made = site.book(lease(0, DAY, handedOut));
    const work = site.submit(job({ lease: made.id }), bob);
    leave(site);
    expect(site.lease(made)).toMatchObject({
      status: 'active',
      user: null,
      reservations: [{ count: 2, assignTo: ['amy', 'bob'] }],
    });
    expect(providersOf(site.lease(made))).toEqual(providersOf(made).slice(2));
    expect(site.job(work)).toMatchObject({ status: 'running', reclaims: 0 });
    expect(providersOf(site.book(lease(0, DAY, { reservations: [{ count: 2 }] }), bob)).sort()).toEqual(
      providersOf(made).slice(0, 2).sort(),
    );
  });

  it("keeps its assignees' grants", () => {
    const site = lab([], { driver: 'agent' });
    site.book(lease(0, DAY, handedOut));
    const wanted = () => [...site.state.records.grants.values()].filter(({ want }) => want === 'present');
    const before = wanted().filter(({ user }) => user !== 'alice');
    site.call(patchUser, admin, 'alice', { disabled: true });
    expect(wanted().map(({ id }) => id)).toEqual(before.map(({ id }) => id));
  });

  it('ends if nobody else has a copy', () => {
    const site = lab();
    const made = site.book(lease(0, DAY, { reservations: [{ assignTo: ['alice'] }, {}] }));
    site.call(patchUser, admin, 'alice', { disabled: true });
    expect(site.lease(made).status).toBe('ended');
  });
});

describe('a grace', () => {
  it('ends an active lease that much later, and its jobs get their notice', () => {
    const site = lab();
    const made = site.book(lease(0, DAY));
    const work = site.submit(job({ lease: made.id, noticeSeconds: 60 }), alice);
    site.call(deleteLease, admin, made.id, 600);
    site.runTo(100);
    expect(site.call(deleteLease, admin, made.id, 600).end).toBe(T0 + 600);
    site.runTo(DAY);
    expect(site.history(made).at(-1)).toEqual(['lease.ended', 600]);
    expect(site.history(work)).toContainEqual(['job.reclaiming', 539]);
  });

  it('never lengthens a lease, and does not put off cancelling one that has not started', () => {
    const site = lab();
    const [short, later] = [site.book(lease(0, 60)), site.book(lease(HOUR, DAY))];
    expect(site.call(deleteLease, alice, short.id, 600)).toEqual(short);
    expect(site.call(deleteLease, alice, later.id, 2 * HOUR).status).toBe('cancelled');
  });
});
