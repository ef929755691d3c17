import { describe, expect, it } from 'vitest';
import { deleteLease } from '../../../src/scheduler/commands/leases/lifecycle.ts';
import {
  deleteProvider,
  patchProvider,
  putProvider,
  putProviders,
} from '../../../src/scheduler/commands/providers/commands.ts';
import {
  admin,
  alice,
  amounts,
  HOUR,
  host,
  hosts,
  job,
  lease,
  providersOf,
  refusalOf,
  Site,
} from '../../support/site.ts';

function asking(resources) {
  return lease(0, HOUR, { reservations: [{ resources }] });
}

describe('a provider', () => {
  it('is an idle host that is up, unless it says otherwise', () => {
    expect(new Site().call(putProvider, admin, { name: 'h1' })).toMatchObject({
      created: true,
      record: { kind: 'host', status: 'up', cleaningSeconds: 0, reclaimMarginSeconds: 0, version: 1 },
    });
  });

  it('gets no new version or event from a PUT that changes nothing', () => {
    const site = new Site(hosts(1));
    expect(site.call(putProvider, admin, host('h1'))).toMatchObject({
      created: false,
      record: { version: 1 },
    });
    expect(site.events().map(({ event }) => event)).toEqual(['provider.created']);
  });

  it('merges the maps of a PATCH, and selectors see them at once', () => {
    const site = new Site(hosts(1, { labels: { rack: 'r1', old: true } }));
    const wanted = lease(0, HOUR, { reservations: [{ where: 'rack=r1,!old,!memory,gpu=2,cpu=8' }] });
    expect(refusalOf(() => site.book(wanted)).code).toBe('no-capacity');
    site.call(patchProvider, admin, 'h1', { labels: { old: null }, resources: { memory: null, gpu: 2000 } });
    expect(site.book(wanted).status).toBe('active');
  });

  it('is stored with the rest of its batch, or not at all', () => {
    const site = new Site();
    expect(refusalOf(() => site.call(putProviders, admin, [...hosts(2), host('h1')])).message).toContain(
      'twice',
    );
    expect(site.state.inventory.size).toBe(0);
  });

  it('starts a waiting job when it comes up', () => {
    const site = new Site(hosts(1, { status: 'down' }));
    const waiting = site.submit();
    site.call(patchProvider, admin, 'h1', { status: 'up' });
    expect([waiting.status, site.job(waiting).status]).toEqual(['queued', 'running']);
  });

  it('keeps what it has while draining, and takes nothing new', () => {
    const site = new Site(hosts(1));
    const [booked, running] = [site.book(asking({ cpu: 1 })), site.submit(job({ resources: { cpu: 1 } }))];
    site.call(patchProvider, admin, 'h1', { status: 'draining' });
    expect([site.lease(booked), site.job(running)]).toEqual([booked, running]);
    expect(site.submit(job({ resources: { cpu: 1 } })).status).toBe('queued');
  });

  it.each([
    ['goes down', { status: 'down' }],
    ['shrinks', { resources: amounts({ cpu: 3 }) }],
  ])('degrades its lease when it %s, until it is back', (_, patch) => {
    const site = new Site(hosts(1));
    const booked = site.book(asking({ cpu: 4 }));
    site.call(patchProvider, admin, 'h1', patch);
    expect(site.lease(booked)).toMatchObject({ status: 'active', degraded: true });
    expect(site.history(booked).at(-1)).toEqual(['lease.degraded', 0]);
    site.call(putProvider, admin, host('h1'));
    expect(site.lease(booked).degraded).toBe(false);
  });

  it('degrades only the later lease when one of two still fits', () => {
    const site = new Site(hosts(1));
    const [first, second] = [site.book(asking({ cpu: 4 })), site.book(asking({ cpu: 4 }))];
    site.call(patchProvider, admin, 'h1', { resources: amounts({ cpu: 6 }) });
    expect([site.lease(first).degraded, site.lease(second).degraded]).toEqual([false, true]);
    site.call(deleteLease, alice, first.id);
    expect(site.lease(second).degraded).toBe(false);
  });

  it.each([
    ['goes down', patchProvider, { status: 'down' }],
    ['is deleted', deleteProvider, undefined],
  ])('reclaims its job when it %s, and the job resumes elsewhere', (_, command, patch) => {
    const site = new Site(hosts(2));
    const running = site.submit();
    site.call(command, admin, providersOf(running)[0], patch);
    expect(site.job(running)).toMatchObject({ status: 'running', reclaims: 1 });
    expect(providersOf(site.job(running))).not.toEqual(providersOf(running));
  });

  it('cannot be deleted until its leases are finished', () => {
    const site = new Site(hosts(1, { cleaningSeconds: 60 }));
    const { id } = site.book(lease(0, HOUR));
    expect(refusalOf(() => site.call(deleteProvider, admin, 'h1')).code).toBe('conflict');
    site.call(deleteLease, alice, id);
    site.call(deleteProvider, admin, 'h1');
    expect(refusalOf(() => site.call(deleteProvider, admin, 'h1')).code).toBe('not-found');
  });

  it.each(['constructor', 'toString'])('treats a class called %s like any other', (name) => {
    const site = new Site([host('plain'), host('odd', { resources: { cpu: 8, [name]: 2 } })]);
    site.book(lease(0, HOUR, { reservations: [{ resources: { cpu: 1 }, where: 'name=odd' }] }));
    expect(providersOf(site.submit(job({ resources: { [name]: 1 } })))).toEqual(['odd']);
    expect(providersOf(site.book(asking({ [name]: 1 })))).toEqual(['odd']);
    expect(refusalOf(() => site.book(asking({ [name]: 2 }))).code).toBe('no-capacity');
  });
});
