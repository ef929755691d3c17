import type { z } from 'zod';
import { BOUNDS } from '../../model/bounds.ts';
import { allocationsOf } from '../../model/lease.ts';
import { itemNamesOf, type Provider } from '../../model/provider.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import { notFound } from '../../scheduler/access/rights.ts';
import { patchProvider, putProvider } from '../../scheduler/commands/providers/commands.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { derivedId, formatDate, formatStamp, stamps } from '../translation/dates-and-ids.ts';
import { floatingIpRequest } from '../translation/requests.ts';
import { IP } from '../translation/reservations.ts';
import { leasesOn } from './lookups.ts';
import { type BlazarRoute, read, type WriteContext, write } from './route.ts';

/**
 * A floating IP is an item of a pool. One that the native API added has no subnet, and counts as being as old
 * as its pool.
 */
interface FloatingIp {
  readonly pool: Provider;
  readonly address: string;
  readonly subnetId: string | null;
  readonly createdAt: number;
}

function idOf({ pool, address }: FloatingIp): string {
  return derivedId('floating ip', pool.name, address);
}

function addressesOf(pool: Provider): FloatingIp[] {
  const added = new Map(pool.blazar?.addresses?.map((entry) => [entry.address, entry]));
  const { createdAt } = pool;
  return itemNamesOf(pool.items, IP).map((address) => ({
    pool,
    address,
    subnetId: null,
    createdAt,
    ...added.get(address),
  }));
}

function floatingIpsById({ state: { inventory } }: View): ReadonlyMap<string, FloatingIp> {
  return inventory.memo('floating ips by id', () => {
    const all = inventory
      .matching(IP)
      .flatMap(({ provider }) => (provider.kind === 'pool' ? addressesOf(provider) : []));
    return new Map(all.map((ip) => [idOf(ip), ip]));
  });
}

function floatingIpWithId(view: View, id: string): FloatingIp {
  const ip = floatingIpsById(view).get(id);
  if (!ip) throw notFound('floating IP', id);
  return ip;
}

function floatingIpReply(ip: FloatingIp, format = formatStamp): object {
  const { pool, address } = ip;
  return {
    id: idOf(ip),
    floating_network_id: pool.name,
    subnet_id: ip.subnetId,
    floating_ip_address: address,
    reservable: pool.status === 'up' && !itemNamesOf(pool.downItems, IP).includes(address),
    ...stamps(ip.createdAt, null, format),
  };
}

function addAddress({ draft, caller, body }: WriteContext<z.output<typeof floatingIpRequest>>): FloatingIp {
  const { floating_network_id: name, floating_ip_address: address } = body;
  const stored =
    draft.state.records.providers.get(name) ?? putProvider(draft, caller, { name, kind: 'pool' }).record;
  const names = itemNamesOf(stored.items, IP);
  if (stored.kind !== 'pool') throw new Refusal('conflict', `${name} is a host; name a network`);
  if (names.length === 0 && Object.hasOwn(stored.resources, IP))
    throw new Refusal(
      'conflict',
      `${name} counts its addresses without naming them; give the pool items first`,
    );
  if (names.includes(address)) throw new Refusal('conflict', `${name} already has ${address}; add another`);
  if (names.length >= BOUNDS.itemsPerClass)
    throw invalid(
      'floating_network_id',
      `a network has at most ${BOUNDS.itemsPerClass} addresses (itemsPerClass)`,
    );
  const added = { address, subnetId: body.subnet_id ?? null, createdAt: draft.now };
  const pool = patchProvider(draft, caller, name, {
    items: { [IP]: [...names, address] },
    blazar: { ...stored.blazar, addresses: [...(stored.blazar?.addresses ?? []), added] },
  });
  return { pool, ...added };
}

function removeAddress({ draft, caller, key }: WriteContext<unknown>): null {
  const { pool, address } = floatingIpWithId(draft, key);
  const holder = leasesOn(draft, pool).find((lease) =>
    allocationsOf(lease).some(
      ({ provider, items }) => provider === pool.name && itemNamesOf(items, IP).includes(address),
    ),
  );
  if (holder)
    throw new Refusal('conflict', `The lease ${holder.id} holds ${address}; delete it once that is over`);
  patchProvider(draft, caller, pool.name, {
    items: { [IP]: itemNamesOf(pool.items, IP).filter((other) => other !== address) },
    blazar: {
      ...pool.blazar,
      addresses: pool.blazar?.addresses?.filter((other) => other.address !== address) ?? [],
    },
  });
  return null;
}

export const floatingIpRoutes: readonly BlazarRoute[] = [
  read({
    id: 'listBlazarFloatingIps',
    at: 'GET /floatingips',
    role: 'reader',
    look: ({ view }) => ({
      floatingips: Array.from(floatingIpsById(view).values(), (ip) => floatingIpReply(ip)),
    }),
  }),
  write({
    id: 'createBlazarFloatingIp',
    at: 'POST /floatingips',
    role: 'admin',
    body: floatingIpRequest,
    decide: (writing) => ({ floatingip: floatingIpReply(addAddress(writing), formatDate) }),
  }),
  read({
    id: 'getBlazarFloatingIp',
    at: 'GET /floatingips/{id}',
    role: 'reader',
    look: ({ view, key }) => ({ floatingip: floatingIpReply(floatingIpWithId(view, key)) }),
  }),
  write({
    id: 'deleteBlazarFloatingIp',
    at: 'DELETE /floatingips/{id}',
    role: 'admin',
    decide: removeAddress,
  }),
];
