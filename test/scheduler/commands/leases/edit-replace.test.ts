import { describe, expect, it } from 'vitest';
import { replaceProvider } from '../../../../src/scheduler/commands/leases/edit.ts';
import { alice, bob, HOUR, hosts, lease, providersOf, refusalOf, Site } from '../../../support/site.ts';

const onH1 = (from) => lease(from, 2 * HOUR, { reservations: [{ prefer: 'name=h1' }] });

describe('replacing a host', () => {
  it.each([0, HOUR])('swaps that host alone, in a lease that starts at %i', (start) => {
    const site = new Site(hosts(3));
    const booked = site.book(lease(start, 2 * HOUR, { reservations: [{ count: 2, avoid: 'name=h3' }] }));
    const replaced = site.call(replaceProvider, alice, booked.id, { provider: 'h1' });
    expect(providersOf(replaced).sort()).toEqual(['h2', 'h3']);
    expect(replaced).toMatchObject({ status: booked.status, start: booked.start, end: booked.end });
    expect(site.history(booked).at(-1)).toEqual(['lease.moved', 0]);
  });

  it('takes a host that matches `where`, and moves a pending lease out of its way', () => {
    const site = new Site(hosts(3));
    const booked = site.book(onH1(0));
    const other = site.book(lease(HOUR, 2 * HOUR, { reservations: [{ prefer: 'name=h3' }] }), bob);
    const replaced = site.call(replaceProvider, alice, booked.id, { provider: 'h1', where: 'name=h3' });
    expect(providersOf(replaced)).toEqual(['h3']);
    expect(providersOf(site.lease(other))).not.toEqual(['h3']);
  });

  it('keeps the host that was in use for cleaning', () => {
    const site = new Site(hosts(2, { cleaningSeconds: 60 }));
    site.call(replaceProvider, alice, site.book(onH1(0)).id, { provider: 'h1' });
    expect(refusalOf(() => site.book(lease(59, HOUR))).code).toBe('no-capacity');
    expect(providersOf(site.book(lease(60, HOUR)))).toEqual(['h1']);
  });

  it.each([
    ['no other host is free', alice, { provider: 'h1', where: 'name!=h2' }, 'no-capacity'],
    ['the lease is not on it', alice, { provider: 'h2' }, 'invalid-request'],
    ['the lease is another project’s', bob, { provider: 'h1' }, 'not-found'],
  ])('changes nothing when %s', (_, caller, input, code) => {
    const site = new Site(hosts(2));
    const booked = site.book(onH1(HOUR));
    const { seq } = site.state;
    expect(refusalOf(() => site.call(replaceProvider, caller, booked.id, input)).code).toBe(code);
    expect(site.state.seq).toBe(seq);
  });
});
