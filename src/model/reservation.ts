import type { Allocation, Demand, Items } from './allocation.ts';

export interface ReservationSpec extends Demand {
  readonly minCount?: number;
  readonly prefer?: string;
  readonly avoid?: string;
  /** A label, or `host`. */
  readonly together?: string;
  readonly apart?: string;
  readonly group?: string;
  readonly numa?: boolean;
  readonly standby?: boolean;
  /** Dealt out to the copies in order. */
  readonly items?: Items;
  readonly pinned?: boolean;
  /** One user for each copy. */
  readonly assignTo?: readonly string[];
}

export interface Reservation extends ReservationSpec {
  readonly id: string;
  readonly allocations: readonly Allocation[];
  /** The providers that its holder had replaced. It is never moved back to one to make room. */
  readonly replaced?: readonly string[];
}

/** How many copies the reservation was given, which `minCount` lets be fewer than its `count`. */
export function copiesOf({ allocations }: Reservation): number {
  return allocations.reduce((most, { copy }) => Math.max(most, copy + 1), 0);
}

/** Whether a standby has taken over, and no new one has been found yet. */
export function lacksStandby(reservation: Reservation): boolean {
  return reservation.standby === true && reservation.allocations.length < 2 * copiesOf(reservation);
}
