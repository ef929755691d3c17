import type { Allocation, Demand, Items } from './allocation.ts';
import { isSame } from './values/patch.ts';

/** A reservation is one line of a lease, such as "4 hosts, each in another rack". This is what its holder asks for. */
export interface ReservationSpec extends Demand {
  /** The fewest copies that the holder accepts. */
  readonly minCount?: number;
  /** A selector of the providers to try first. */
  readonly prefer?: string;
  /** A selector of the providers to try last. */
  readonly avoid?: string;
  /** Extends `together` or `apart` to the project's other reservations in this group. */
  readonly group?: string;
  /** Pins each copy to the fewest NUMA cells that fit. */
  readonly numa?: boolean;
  /** Gives each copy a second allocation on another host, which takes over on a failure. */
  readonly standby?: boolean;
  /** The items that it must get. They are shared out to the copies in order. */
  readonly items?: Items;
  /** The scheduler never moves it to make room for another lease. */
  readonly pinned?: boolean;
  /** One user for each copy, who gets that copy in place of the holder. */
  readonly assignTo?: readonly string[];
}

interface OptionEffects {
  /**
   * What a change of the option means for a copy that is already placed:
   * - `resize`: the copy needs other resources from its provider, so its allocation is worked out again.
   * - `recheck`: the copy needs the same resources, but its provider may no longer be allowed.
   * - `keep`: the copy stays as it is.
   */
  readonly onChange: 'resize' | 'recheck' | 'keep';
  /** True if the option decides which providers are candidates, or their order. Candidates are cached by these. */
  readonly affectsCandidates: boolean;
}

const RESERVATION_OPTIONS = {
  count: { onChange: 'keep', affectsCandidates: false },
  resources: { onChange: 'resize', affectsCandidates: true },
  proportional: { onChange: 'resize', affectsCandidates: false },
  where: { onChange: 'recheck', affectsCandidates: true },
  minCount: { onChange: 'keep', affectsCandidates: false },
  prefer: { onChange: 'keep', affectsCandidates: true },
  avoid: { onChange: 'keep', affectsCandidates: true },
  together: { onChange: 'recheck', affectsCandidates: false },
  apart: { onChange: 'recheck', affectsCandidates: false },
  group: { onChange: 'recheck', affectsCandidates: false },
  numa: { onChange: 'resize', affectsCandidates: true },
  standby: { onChange: 'keep', affectsCandidates: false },
  items: { onChange: 'resize', affectsCandidates: false },
  pinned: { onChange: 'keep', affectsCandidates: false },
  assignTo: { onChange: 'keep', affectsCandidates: false },
} as const satisfies Record<keyof ReservationSpec, OptionEffects>;

type OptionName = keyof ReservationSpec;

/** The options that a filter or a scorer of candidates may read. */
export type CandidateOption = {
  [K in OptionName]: (typeof RESERVATION_OPTIONS)[K]['affectsCandidates'] extends true ? K : never;
}[OptionName];

/** The options that say how a reservation is placed, and not what it asks for. */
export type PlacementOption = Exclude<OptionName, keyof Demand> | 'together' | 'apart';

const OPTION_NAMES = Object.keys(RESERVATION_OPTIONS) as OptionName[];

/** Whether two versions of a reservation differ in an option whose change has this effect. */
export function hasChangeTo(
  effect: OptionEffects['onChange'],
  before: ReservationSpec,
  after: ReservationSpec,
): boolean {
  return OPTION_NAMES.some(
    (name) => RESERVATION_OPTIONS[name].onChange === effect && !isSame(before[name], after[name]),
  );
}

export interface Reservation extends ReservationSpec {
  readonly id: string;
  readonly allocations: readonly Allocation[];
  /** The holder asked to leave these providers. The lease returns to one only if nothing else fits. */
  readonly replaced?: readonly string[];
}

/** Returns how many copies the reservation was given. With `minCount`, this can be fewer than `count`. */
export function copiesOf({ allocations }: Reservation): number {
  return allocations.reduce((most, { copy }) => Math.max(most, copy + 1), 0);
}

/** Returns how many allocations these reservations ask for: one for each copy, and one for each standby. */
export function countAllocationsAsked(reservations: readonly ReservationSpec[]): number {
  return reservations.reduce((sum, { count, standby }) => sum + (standby ? 2 * count : count), 0);
}

/** Whether a standby has taken over, and no new one has been found yet. */
export function lacksStandby(reservation: Reservation): boolean {
  return reservation.standby === true && reservation.allocations.length < 2 * copiesOf(reservation);
}
