import { describe, expect, it } from 'vitest';
import { identify } from '../../../src/scheduler/access/callers.ts';
import { deleteLease } from '../../../src/scheduler/commands/leases/lifecycle.ts';
import { deleteProject, putProject } from '../../../src/scheduler/commands/people/projects.ts';
import { createToken, deleteToken } from '../../../src/scheduler/commands/people/tokens.ts';
import { patchUser, putUser } from '../../../src/scheduler/commands/people/users.ts';
import { putProvider } from '../../../src/scheduler/commands/providers/commands.ts';
import {
  admin,
  alice,
  bob,
  HOUR,
  host,
  hosts,
  job,
  lease,
  person,
  program,
  refusalOf,
  Site,
} from '../../support/site.ts';
import { publicKey } from '../../support/ssh-keys.ts';

const ofBoth = { ...alice, projects: { red: 'member', blue: 'member' } } as const;

function siteWithAlice() {
  const site = new Site(hosts(3));
  site.call(putUser, admin, 'alice', { projects: { red: 'member' } });
  return site;
}

describe('a lease may be changed', () => {
  it.each([
    ['by the member who made it', alice, alice],
    ['by a lead of its project', alice, person('carol', 'red', 'lead')],
    ['by an administrator', alice, admin],
    [
      'by any program of the project whose program made it',
      program('red'),
      { ...program('red'), actor: 'token:ci' },
    ],
  ])('%s', (_, maker, caller) => {
    const site = new Site(hosts(1));
    const booked = site.book(lease(10, HOUR), maker);
    expect(site.call(deleteLease, caller, booked.id)).toMatchObject({
      status: 'cancelled',
      user: maker.user,
    });
    expect(site.events(booked).map(({ actor }) => actor)).toEqual([maker.actor, caller.actor]);
  });

  it.each([
    ['another member', alice, person('carol', 'red'), 'forbidden'],
    ['its maker, who is now a reader', alice, person('alice', 'red', 'reader'), 'forbidden'],
    ['a program, if a person made it', alice, program('red'), 'forbidden'],
    ['a member, if a program made it', program('red'), alice, 'forbidden'],
    ['a lead of another project', alice, person('bob', 'blue', 'lead'), 'not-found'],
  ])('but not by %s', (_, maker, caller, code) => {
    const site = new Site(hosts(1));
    const { id } = site.book(lease(10, HOUR), maker);
    expect(refusalOf(() => site.call(deleteLease, caller, id)).code).toBe(code);
  });
});

describe('the project of a booking', () => {
  it.each([
    ["is the caller's only one", alice, undefined, 'red'],
    ['is the one named', ofBoth, 'blue', 'blue'],
    ['is admin for an administrator who names none', admin, undefined, 'admin'],
  ])('%s', (_, caller, project, expected) => {
    expect(new Site(hosts(1)).book(lease(0, HOUR, { project }), caller).project).toBe(expected);
  });

  it.each([
    ['must be named by someone in several', ofBoth, undefined, 'invalid-request'],
    ["must be the caller's", alice, 'blue', 'forbidden'],
    ['must not be found in a prototype', alice, 'constructor', 'forbidden'],
    ['must exist', admin, 'green', 'invalid-request'],
    [
      'must be one where the caller is more than a reader',
      person('dana', 'red', 'reader'),
      'red',
      'forbidden',
    ],
  ])('%s', (_, caller, project, code) => {
    expect(refusalOf(() => new Site(hosts(1)).book(lease(0, HOUR, { project }), caller)).code).toBe(code);
  });
});

describe('only an administrator may', () => {
  it.each([
    ['add a project', putProject, ['green']],
    ['add a user', putUser, ['dana', {}]],
    ['add a provider', putProvider, [host('h9')]],
    ['make themselves one', patchUser, ['alice', { admin: true }]],
    ["change another's keys", patchUser, ['bob', { sshKeys: [] }]],
    ["make another's token", createToken, [{ hash: 'a', user: 'bob' }]],
    ["make a program's token", createToken, [{ hash: 'a', project: 'red', role: 'lead' }]],
    ["make an administrator's token", createToken, [{ hash: 'a', role: 'admin' }]],
  ])('%s', (_, command, args) => {
    expect(refusalOf(() => siteWithAlice().call(command, alice, ...args)).code).toBe('forbidden');
  });
});

describe('a person', () => {
  it('manages their own keys and tokens', () => {
    const site = siteWithAlice();
    const sshKeys = [publicKey('alice')];
    expect(site.call(patchUser, alice, 'alice', { sshKeys }).sshKeys).toEqual(sshKeys);
    const { id } = site.call(createToken, alice, { hash: 'a' });
    expect(identify(site, 'a')).toEqual(alice);
    expect(refusalOf(() => site.call(deleteToken, bob, id)).code).toBe('not-found');
    site.call(deleteToken, alice, id);
    expect(refusalOf(() => identify(site, 'a')).code).toBe('unauthenticated');
  });

  it('is turned away once their token expires', () => {
    const site = siteWithAlice();
    site.call(createToken, alice, { hash: 'a', expires: { afterSeconds: 60 } });
    site.jumpTo(60);
    expect(refusalOf(() => identify(site, 'a')).message).toContain('expired');
  });

  it('loses their tokens and all they hold when disabled', () => {
    const site = siteWithAlice();
    site.call(createToken, alice, { hash: 'a' });
    const leases = [site.book(lease(0, HOUR)), site.book(lease(10, HOUR)), site.book(lease(0, HOUR), bob)];
    const queued = site.submit(job(), alice);
    site.call(patchUser, admin, 'alice', { disabled: true });
    expect(leases.map((each) => site.lease(each).status)).toEqual(['ended', 'cancelled', 'active']);
    expect(site.job(queued).status).toBe('cancelled');
    expect(refusalOf(() => identify(site, 'a')).code).toBe('unauthenticated');
  });
});

it('a project is deleted only once it holds nothing, and takes its tokens and memberships along', () => {
  const site = siteWithAlice();
  site.call(createToken, admin, { hash: 'a', project: 'red', role: 'member' });
  site.book(lease(0, HOUR));
  expect(refusalOf(() => site.call(deleteProject, admin, 'red')).code).toBe('conflict');
  site.runTo(HOUR);
  site.call(deleteProject, admin, 'red');
  expect(site.state.records.users.get('alice').projects).toEqual({});
  expect(refusalOf(() => identify(site, 'a')).code).toBe('unauthenticated');
});
