import { isDeepStrictEqual } from 'node:util';
import type { Allocation, Demand } from '../../../src/model/allocation.ts';
import type { Lease } from '../../../src/model/lease.ts';
import type { Provider } from '../../../src/model/provider.ts';
import type { Reservation, ReservationSpec } from '../../../src/model/reservation.ts';
import { UNIT } from './hardware.ts';
import { allocationsOf, SELECTORS } from './uses.ts';
import type { World } from './world.ts';

const BINDING_TERMS = ['proportional', 'numa', 'items', 'together', 'apart', 'group', 'standby'] as const;

/** Whether room alone decides where its copies may go. */
export function isPlain(spec: ReservationSpec) {
  return BINDING_TERMS.every((term) => !spec[term]);
}

/** A reservation's allocation for the same copy and role. */
export function sameSeat(reservation: Reservation | undefined, { copy, role }: Allocation) {
  return reservation?.allocations.find((each) => each.copy === copy && each.role === role);
}

export function isSamePlace(a: Allocation | undefined, b: Allocation) {
  return (
    a?.provider === b.provider &&
    isDeepStrictEqual([a.resources, a.items, a.numa], [b.resources, b.items, b.numa])
  );
}

export function hasItsAmounts(provider: Provider, { resources, proportional }: Demand, got: Allocation) {
  if (!resources) return got.whole === true;
  const special = Object.keys(resources).filter((name) => name !== 'cpu' && name !== 'memory');
  const inProportion = (basic: string) =>
    Math.max(
      ...(special.length > 0 ? special : Object.keys(resources)).map((name) =>
        Math.floor(provider.resources[basic]! * (resources[name]! / provider.resources[name]!) + 1e-4),
      ),
    );
  const basics = proportional ? ['cpu', 'memory'].filter((name) => provider.resources[name]) : [];
  const added = Object.fromEntries(basics.map((name) => [name, inProportion(name)]));
  return !got.whole && isDeepStrictEqual(got.resources, { ...added, ...resources });
}

export function hasItsPins({ numa }: Reservation, { resources, numa: pins = [], whole }: Allocation) {
  if (!numa || whole) return Boolean(numa) === pins.length > 0;
  const cpus = new Set(pins.flatMap((pin) => pin.cpus));
  const memory = pins.reduce((sum, pin) => sum + pin.memory, 0);
  return cpus.size === Math.ceil((resources.cpu ?? 0) / UNIT) && memory === (resources.memory ?? 0);
}

/** The reservations that `together` and `apart` bind to this one: itself, and those of its group that overlap it. */
function boundTo(world: World, lease: Lease, reservation: Reservation) {
  const overlaps = ({ project, start, end }: Lease) =>
    project === lease.project &&
    Math.max(start, lease.start, world.now) < Math.min(end ?? Infinity, lease.end ?? Infinity);
  const grouped = world
    .all('leases')
    .filter(overlaps)
    .flatMap(({ reservations }) => reservations)
    .filter(({ id, group }) => id !== reservation.id && group && group === reservation.group);
  return [reservation, ...grouped];
}

export function keepsItsDistance(world: World, lease: Lease, reservation: Reservation, own: Allocation) {
  const placeOf = ({ provider }: Allocation, label: string) =>
    label === 'host' ? provider : world.find('providers', provider)!.labels[label];
  const keeps = ({ together, apart }: Reservation, other: Allocation) =>
    (!together || placeOf(own, together) === placeOf(other, together)) &&
    (!apart || placeOf(own, apart) !== placeOf(other, apart));
  return (
    [reservation.together, reservation.apart].every((label) => !label || placeOf(own, label) !== undefined) &&
    boundTo(world, lease, reservation).every((peer) =>
      peer.allocations.every(
        (other) => other === own || other.broken || (keeps(reservation, other) && keeps(peer, other)),
      ),
    )
  );
}

export function isWithinReach(world: World, lease: Lease, own: Allocation) {
  const providerOf = ({ provider }: Allocation) => world.find('providers', provider)!;
  const reaches = (host: Provider, { attachedTo }: Provider) =>
    host.kind !== 'host' || attachedTo === null || SELECTORS[attachedTo]!(host);
  const others = allocationsOf(lease).filter(({ broken }) => !broken);
  return others
    .map(providerOf)
    .every((other) => reaches(other, providerOf(own)) && reaches(providerOf(own), other));
}
