import { describe, expect, it } from 'vitest';
import { editLease } from '../../../src/scheduler/commands/leases/edit.ts';
import { patchProvider, putProvider } from '../../../src/scheduler/commands/providers/commands.ts';
import { admin, alice, HOUR, host, hosts, lease, refusalOf, Site, T0 } from '../../support/site.ts';

const guarded = (fields = {}) => lease(0, HOUR, { reservations: [{ standby: true, ...fields }] });

/** The provider of each role in a lease of one copy. */
function rolesOf({ reservations }) {
  return Object.fromEntries(
    reservations[0].allocations.map(({ role, provider }) => [role ?? 'primary', provider]),
  );
}

describe('a standby', () => {
  it('needs a second host, even for a slice', () => {
    const site = new Site(hosts(1));
    expect(refusalOf(() => site.book(guarded({ resources: { cpu: 1 } }))).code).toBe('no-capacity');
  });

  it('takes over from a host that goes down, and is replaced once there is room', () => {
    const site = new Site(hosts(2));
    const booked = site.book(guarded());
    const { primary, standby } = rolesOf(booked);
    site.call(patchProvider, admin, primary, { status: 'down' });
    expect(rolesOf(site.lease(booked))).toEqual({ primary: standby });
    expect(site.lease(booked)).toMatchObject({ status: 'active', degraded: false });
    site.call(putProvider, admin, host('h3'));
    expect(rolesOf(site.lease(booked))).toEqual({ primary: standby, standby: 'h3' });
    expect(site.history(booked).map(([type]) => type)).not.toContain('lease.degraded');
  });

  it('takes over when a GPU fails and its host has no other', () => {
    const site = new Site(hosts(2, { resources: { cpu: 8, gpu: 1 } }));
    const booked = site.book(guarded({ resources: { gpu: 1 } }));
    site.call(patchProvider, admin, rolesOf(booked).primary, { downItems: { gpu: ['0'] } });
    expect(rolesOf(site.lease(booked))).toEqual({ primary: rolesOf(booked).standby });
  });

  it('moves when its own host goes down, and leaves the primary alone', () => {
    const site = new Site(hosts(3));
    const booked = site.book(guarded());
    const { primary, standby } = rolesOf(booked);
    site.call(patchProvider, admin, standby, { status: 'down' });
    const spare = ['h1', 'h2', 'h3'].find((name) => name !== primary && name !== standby);
    expect(rolesOf(site.lease(booked))).toEqual({ primary, standby: spare });
  });

  it('does not block an extension while it is missing', () => {
    const site = new Site(hosts(2));
    const booked = site.book(guarded());
    site.call(patchProvider, admin, rolesOf(booked).primary, { status: 'down' });
    expect(site.call(editLease, alice, booked.id, { end: T0 + 2 * HOUR }).end).toBe(T0 + 2 * HOUR);
  });
});
