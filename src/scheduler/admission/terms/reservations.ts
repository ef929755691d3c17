// Checks the reservations in a request, and applies patches to a lease's reservations.

import { BOUNDS, pastBound } from '../../../model/bounds.ts';
import { invalid } from '../../../model/refusal.ts';
import { countAllocationsAsked, type Reservation, type ReservationSpec } from '../../../model/reservation.ts';
import { UNIT } from '../../../model/values/amounts.ts';
import { firstDuplicate } from '../../../model/values/lists.ts';
import { type MapPatch, mergeMap } from '../../../model/values/patch.ts';
import { itemsIn } from '../../placement/candidates/shares.ts';
import type { Draft, View } from '../../state/draft.ts';
import { checkedDemand } from '../holdings.ts';
import { splitOverHosts } from './split.ts';

/**
 * Adds an amount for each class that `items` names and `resources` leaves out. The named items are shared
 * evenly between the copies.
 */
function withNamedAmounts<T extends ReservationSpec>(spec: T): T {
  const named = Object.entries(spec.items ?? {}).filter(([, names]) => names.length > 0);
  if (named.length === 0) return spec;
  const amounts = named.map(([className, names]) => [className, Math.ceil(names.length / spec.count) * UNIT]);
  return { ...spec, resources: { ...Object.fromEntries(amounts), ...spec.resources } };
}

function checkItems({ items = {}, resources = {}, count }: ReservationSpec, path: string): void {
  for (const [className, names] of Object.entries(items)) {
    const repeat = firstDuplicate(names);
    const most = count * itemsIn((Object.hasOwn(resources, className) && resources[className]) || 0).count;
    if (repeat !== undefined)
      throw invalid(`${path}items.${className}`, `${JSON.stringify(repeat)} is named twice; keep one`);
    if (names.length <= most) continue;
    throw invalid(
      `${path}items.${className}`,
      `it names ${names.length}, and the copies take ${most}; raise resources or count`,
    );
  }
}

function checkSpread(
  { together, apart, standby, numa, resources, proportional }: ReservationSpec,
  path: string,
): void {
  if (together !== undefined && together === apart) {
    throw invalid(`${path}apart`, `copies cannot be both together and apart by ${together}; drop one`);
  }
  if (together === 'host' && standby)
    throw invalid(`${path}standby`, 'a standby is on another host, so drop together: "host"');
  if (numa && resources && !proportional && !('cpu' in resources || 'memory' in resources)) {
    throw invalid(`${path}numa`, 'there is nothing to pin; ask for cpu or memory, or set proportional');
  }
}

/** Refuses assignees who are unknown or disabled. */
function checkAssignees({ state }: View, users: readonly string[], path: string): void {
  const unknown = users.find((name) => state.records.users.get(name)?.disabled !== false);
  if (unknown === undefined) return;
  throw invalid(
    `${path}assignTo`,
    `there is no active user ${JSON.stringify(unknown)}; ask an administrator to add them`,
    { kind: 'inactive-user', user: unknown },
  );
}

/**
 * Checks that the fields of a reservation agree with each other, and returns it with its amounts completed.
 */
function checkedReservation<T extends ReservationSpec>(view: View, given: T, path: string): T {
  const spec = checkedDemand(view, withNamedAmounts(given), path);
  const { count, minCount = count, assignTo } = spec;
  if (minCount > count) throw invalid(`${path}minCount`, `it is above count, ${count}; lower it`);
  if (assignTo && assignTo.length !== count) {
    throw invalid(
      `${path}assignTo`,
      `it names ${assignTo.length} user(s), and count is ${count}; give one for each copy`,
    );
  }
  checkItems(spec, path);
  checkSpread(spec, path);
  return spec;
}

/** A change to one reservation, in which null removes a field. A patch without an `id` adds a reservation. */
export type ReservationPatch = {
  readonly [K in Exclude<keyof ReservationSpec, 'resources' | 'items'>]?:
    | ReservationSpec[K]
    | null
    | undefined;
} & {
  readonly id?: string | undefined;
  readonly resources?: MapPatch<number> | null | undefined;
  readonly items?: MapPatch<readonly string[]> | null | undefined;
};

function withinBounds(reservations: Reservation[]): Reservation[] {
  if (reservations.length === 0) throw invalid('reservations', 'give at least one; {} is one whole host');
  if (reservations.length > BOUNDS.reservations) {
    throw invalid(
      'reservations',
      `a lease has at most ${BOUNDS.reservations} (reservations); split it`,
      pastBound('reservations'),
    );
  }
  if (countAllocationsAsked(reservations) > BOUNDS.copies) {
    throw invalid(
      'reservations',
      `their copies and standbys may add up to at most ${BOUNDS.copies} (copies); split the lease`,
      pastBound('copies'),
    );
  }
  return reservations;
}

/**
 * Applies a patch to a reservation, or makes a new one. An option that is false is stored as left out, so
 * that the two compare equal. Only new assignees are checked.
 */
function patched(
  draft: Draft,
  before: Reservation | undefined,
  patch: ReservationPatch,
  path: string,
): Reservation {
  const stored: Reservation = before ?? { id: draft.newId(), count: 1, allocations: [] };
  const maps = {
    resources: patch.resources && mergeMap(stored.resources ?? {}, patch.resources),
    items: patch.items && mergeMap(stored.items ?? {}, patch.items),
  };
  const fields: Partial<Record<keyof Reservation, unknown>> = { count: 1 };
  for (const [key, given] of Object.entries(Object.assign({}, stored, patch, maps))) {
    const name = key as keyof Reservation;
    const value = given === undefined ? stored[name] : given;
    if (value !== undefined && value !== null && value !== false) fields[name] = value;
  }
  checkAssignees(draft, patch.assignTo?.filter((user) => !stored.assignTo?.includes(user)) ?? [], path);
  return checkedReservation(draft, fields as Reservation, path);
}

export function newReservations(
  draft: Draft,
  specs: readonly ReservationSpec[],
  maySplit: boolean,
): Reservation[] {
  const asked = specs.map((spec, index) => patched(draft, undefined, spec, `reservations.${index}.`));
  return withinBounds(maySplit ? asked.flatMap((reservation) => splitOverHosts(draft, reservation)) : asked);
}

/** Returns the reservations with the patches applied. They still have their old allocations. */
export function patchReservations(
  draft: Draft,
  stored: readonly Reservation[],
  patches: readonly ReservationPatch[],
): Reservation[] {
  const reservations = [...stored];
  patches.forEach((patch, at) => {
    const index =
      patch.id === undefined ? reservations.length : stored.findIndex(({ id }) => id === patch.id);
    if (index < 0)
      throw invalid(
        `reservations.${at}.id`,
        'the lease has no such reservation; leave the id out to add one',
      );
    reservations[index] = patched(draft, reservations[index], patch, `reservations.${at}.`);
  });
  return withinBounds(reservations);
}
