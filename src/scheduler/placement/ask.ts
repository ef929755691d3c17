import type { Allocation, CopyId, Items } from '../../model/allocation.ts';
import { endOf, type Lease, type Reservation } from '../../model/lease.ts';
import type { Schedule } from '../state/schedule.ts';
import type { Candidates } from './candidates.ts';

/** Copies of one reservation that need a place, any of which could take another's. */
export interface Ask {
  readonly lease: Lease;
  readonly index: number;
  readonly reservation: Reservation;
  /** Standbys come last. */
  readonly seats: readonly CopyId[];
  readonly candidates: Candidates;
  /** The start of what is left of the lease's window. */
  readonly start: number;
  /** Jobs may not keep these copies waiting past this instant. */
  readonly readyBy: number;
  /** Items that the only copy must get. */
  readonly items?: Items | undefined;
  /** Where the only copy was. It is tried first, candidate or not. */
  readonly home?: Allocation | undefined;
  /** What the only copy must keep, because its holder is using it or pinned it. */
  readonly keeps?: 'provider' | 'home' | undefined;
  /** The provider that it keeps was held against the lease's other copies when it was granted. */
  readonly isVetted?: boolean | undefined;
}

/** The end of an ask's window on one provider, which includes the cleaning time. */
export function endOn(ask: Ask, schedule: Schedule): number {
  return endOf(ask.lease) + schedule.provider.cleaningSeconds;
}
