import type { Lease } from '../../model/lease.ts';
import type { Provider } from '../../model/provider.ts';
import { notFound } from '../../scheduler/access/rights.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { hostIdOf } from '../translation/dates-and-ids.ts';
import type { Flavor } from '../translation/flavors.ts';
import type { Catalog } from '../translation/reservations.ts';

/** Returns every host by its Blazar id, in the order of their names. */
export function hostsById({ state: { inventory } }: View): ReadonlyMap<string, Provider> {
  return inventory.memo('hosts by id', () => {
    const hosts = inventory.matching().filter(({ provider }) => provider.kind === 'host');
    return new Map(hosts.map(({ provider }) => [hostIdOf(provider), provider]));
  });
}

export function hostWithId(view: View, id: string): Provider {
  const host = hostsById(view).get(id);
  if (!host) throw notFound('host', id);
  return host;
}

/** Returns the unfinished leases that have any part of a provider, earliest first. */
export function leasesOn({ state }: View, { name }: Provider): Lease[] {
  const owners = new Set(
    state.inventory
      .get(name)
      .allBookings()
      .map(({ owner }) => owner),
  );
  return [...owners].flatMap((id) => state.records.leases.get(id) ?? []).sort((a, b) => a.start - b.start);
}

/** Returns what the translation of a reservation needs to know of this site. */
export function catalogOf(view: View, flavors: readonly Flavor[] = []): Catalog {
  return {
    flavors,
    nameOfHost: (id) => hostsById(view).get(id)?.name,
    hasProperty: (name) => name !== 'name' && view.state.inventory.matching(name).length > 0,
  };
}
