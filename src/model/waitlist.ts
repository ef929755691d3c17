// The waitlist holds requests for a lease, or for a change to one, that cannot be granted yet.

import type { Holding } from './holding.ts';
import type { LeaseOptions } from './lease-options.ts';
import type { Limit, Waiver } from './limit.ts';
import type { ReservationSpec } from './reservation.ts';
import type { Retry } from './retry.ts';
import type { Fields } from './values/patch.ts';
import type { LeaseChange } from './wire/leases.ts';
import type { LimitFinding } from './wire/limits.ts';

export const ENTRY_STATUSES = ['waiting', 'booked', 'declined', 'withdrawn', 'lapsed'] as const;
export const WAITING_FOR = ['room', 'approval'] as const;

export type EntryStatus = (typeof ENTRY_STATUSES)[number];
export type WaitingFor = (typeof WAITING_FOR)[number];

/** A limit that refuses an entry, with the figures of the time at which it first did. */
export interface BlockingLimit {
  readonly limit: Limit;
  readonly finding: LimitFinding;
  readonly detail: string;
}

/** What a new lease gets beside its window, its reservations and the entry's own name, labels and holder. */
export type EntryTerms = Fields<LeaseOptions> &
  Fields<{ holdForSeconds: number; renewWithinSeconds: number; overrideLimits: boolean; notBefore: number }>;

/** One request on the waitlist. It holds no capacity, and counts against no limit. */
export interface WaitlistEntry extends Omit<Holding, 'renewWithinSeconds' | 'renewBy'> {
  readonly status: EntryStatus;
  /** Null once the entry no longer waits. */
  readonly waitingFor: WaitingFor | null;
  /** The lease to change, or the new lease once it is booked. */
  readonly lease: string | null;
  /** The window that is wanted. With `isEarliest`, it is the first that will do, and gives the length. */
  readonly start: number;
  readonly end: number | null;
  readonly isEarliest: boolean;
  /** The entry lapses once this time has passed. It is null if no time is too late. */
  readonly lastChance: number | null;
  readonly reservations: readonly ReservationSpec[];
  /** The rest of the request for a new lease. Exactly one of `terms` and `change` is null. */
  readonly terms: EntryTerms | null;
  readonly change: LeaseChange | null;
  readonly message: string | null;
  /** The actor who made the entry. */
  readonly askedBy: string;
  /** The lease that an urgent booking cancelled, for an entry that waits to get it back. */
  readonly displaced: string | null;
  readonly blockedBy: readonly BlockingLimit[];
  readonly waivedLimits: readonly Limit[];
  /** The actor who last approved or declined it. */
  readonly decidedBy: string | null;
  /** Why it was declined, withdrawn or lapsed. */
  readonly reason: string | null;
  readonly closedAt: number | null;
  /** The sequence number of its holder's last turn. Only a holder's oldest waiting entry keeps it. */
  readonly lastTurn: number;
  readonly retry: Retry | null;
}

export function isWaitingEntry({ status }: Pick<WaitlistEntry, 'status'>): boolean {
  return status === 'waiting';
}

/** Returns who may waive all of these limits. */
export function waiverOf(limits: readonly Limit[]): Waiver {
  const all = limits.map(({ waivableBy = 'admin' }) => waivableBy);
  return all.includes('nobody') ? 'nobody' : all.includes('admin') ? 'admin' : 'lead';
}

/** An entry that is over a limit which nobody may waive can only wait for room under that limit. */
export function waitingForWith(limits: readonly Limit[]): WaitingFor {
  return limits.length > 0 && waiverOf(limits) !== 'nobody' ? 'approval' : 'room';
}

export function limitsBlocking({ blockedBy }: Pick<WaitlistEntry, 'blockedBy'>): Limit[] {
  return blockedBy.map(({ limit }) => limit);
}

/** The warning that the command line and the page propose for moving up. */
export const USUAL_MOVE_UP = '30m';

/**
 * Returns the `notAfter` with which a lease of this length starts at least a minute before `start`. Without it,
 * an entry for the earliest start would take `start`, and not wait. It is null if there is no time for that.
 */
export function latestEndOfSooner(start: number, seconds: number, now: number): number | null {
  const lastStart = start - 60;
  return lastStart > now && seconds < Infinity ? lastStart + seconds : null;
}
