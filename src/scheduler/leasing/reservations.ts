import type { Demand } from '../../model/allocation.ts';
import { BOUNDS } from '../../model/bounds.ts';
import type { Reservation, ReservationSpec } from '../../model/lease.ts';
import { sumBy } from '../../model/lists.ts';
import { type MapPatch, mergeMap } from '../../model/patch.ts';
import { invalid } from '../../model/refusal.ts';
import type { Draft } from '../state/draft.ts';

/** Null removes a field. Without an `id`, the reservation is added. */
export type ReservationPatch = {
  readonly [K in Exclude<keyof ReservationSpec, 'resources'>]?: ReservationSpec[K] | null | undefined;
} & { readonly id?: string | undefined; readonly resources?: MapPatch<number> | null | undefined };

/** Drops the classes of which nothing is asked. */
export function checkedDemand<T extends Demand>(demand: T, path: string): T {
  if (demand.count > BOUNDS.copies)
    throw invalid(`${path}count`, `it may be at most ${BOUNDS.copies} (copies)`);
  if (!demand.resources) return demand;
  const amounts = Object.entries(demand.resources).filter(([, amount]) => amount > 0);
  if (amounts.length === 0) {
    throw invalid(
      `${path}resources`,
      'it asks for nothing; give an amount above 0, or leave it out to take whole hosts',
    );
  }
  return { ...demand, resources: Object.fromEntries(amounts) };
}

function checked(reservations: readonly Reservation[]): Reservation[] {
  if (reservations.length === 0) throw invalid('reservations', 'give at least one; {} is one whole host');
  if (reservations.length > BOUNDS.reservations) {
    throw invalid('reservations', `a lease has at most ${BOUNDS.reservations} (reservations); split it`);
  }
  if (sumBy(reservations, ({ count }) => count) > BOUNDS.copies) {
    throw invalid(
      'reservations',
      `their counts may add up to at most ${BOUNDS.copies} (copies); split the lease`,
    );
  }
  return reservations.map((reservation, index) => checkedDemand(reservation, `reservations.${index}.`));
}

export function newReservations(draft: Draft, specs: readonly ReservationSpec[]): Reservation[] {
  return checked(specs.map((spec) => Object.assign({}, spec, { id: draft.newId(), allocations: [] })));
}

function patched(reservation: Reservation, patch: ReservationPatch): Reservation {
  const resources = patch.resources && mergeMap(reservation.resources ?? {}, patch.resources);
  const given = Object.entries({ ...patch, resources }).filter(([, value]) => value !== undefined);
  const fields = mergeMap<unknown>({ ...reservation }, Object.fromEntries(given));
  return { count: 1, ...fields } as Reservation;
}

/** The reservations as a PATCH leaves them, still with the allocations that they had. */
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
    reservations[index] = patched(
      reservations[index] ?? { id: draft.newId(), count: 1, allocations: [] },
      patch,
    );
  });
  return checked(reservations);
}
