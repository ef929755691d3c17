import { BOUNDS } from '../../../model/bounds.ts';
import type { Reservation, ReservationSpec } from '../../../model/lease.ts';
import { invalid } from '../../../model/refusal.ts';
import { sumBy } from '../../../model/values/lists.ts';
import { type MapPatch, mergeMap } from '../../../model/values/patch.ts';
import type { Draft } from '../../state/draft.ts';
import { checkAssignees, checkedTerms } from './terms.ts';

/** Null removes a field. Without an `id`, the reservation is added. */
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
    throw invalid('reservations', `a lease has at most ${BOUNDS.reservations} (reservations); split it`);
  }
  if (sumBy(reservations, ({ count, standby }) => (standby ? 2 * count : count)) > BOUNDS.copies) {
    throw invalid(
      'reservations',
      `their copies and standbys may add up to at most ${BOUNDS.copies} (copies); split the lease`,
    );
  }
  return reservations;
}

/** A switch that is off is stored as one that was left out, so that the two compare equal. */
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
  return checkedTerms(draft, fields as Reservation, path);
}

export function newReservations(draft: Draft, specs: readonly ReservationSpec[]): Reservation[] {
  return withinBounds(specs.map((spec, index) => patched(draft, undefined, spec, `reservations.${index}.`)));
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
    reservations[index] = patched(draft, reservations[index], patch, `reservations.${at}.`);
  });
  return withinBounds(reservations);
}
