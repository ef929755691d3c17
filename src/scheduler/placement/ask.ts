import type { Allocation } from '../../model/allocation.ts';
import { endOf, type Lease, type Reservation } from '../../model/lease.ts';
import type { Schedule } from '../state/schedule.ts';

/** Copies of one reservation that need a place. */
export interface Ask {
  readonly lease: Lease;
  readonly index: number;
  readonly reservation: Reservation;
  readonly copies: readonly number[];
  /** The start of what is left of the lease's window. */
  readonly start: number;
  /** Jobs may not keep these copies waiting past this instant. */
  readonly readyBy: number;
  /** Where the reservation was, which is tried first. */
  readonly homes: readonly Allocation[];
  /** The only copy must stay on the provider of its only home: its lease has started. */
  readonly isTied: boolean;
}

/** The end of an ask's window on one provider, which includes the cleaning time. */
export function endOn(ask: Ask, schedule: Schedule): number {
  return endOf(ask.lease) + schedule.provider.cleaningSeconds;
}
