/**
 * The statuses of a lease, what is true in each, and the transitions between them.
 *
 *     held → pending → starting ⇄ active → ending → ended
 *
 * Code asks the questions at the end of this file in place of comparing statuses, so a new status is one new row.
 */

export const LEASE_STATUSES = [
  'held',
  'pending',
  'starting',
  'active',
  'ending',
  'ended',
  'cancelled',
  'expired',
] as const;

export type LeaseStatus = (typeof LEASE_STATUSES)[number];

interface StatusRow {
  /**
   * Where the lease is in its life:
   * - `upcoming`: it has not started, so the scheduler may still move it.
   * - `underWay`: its window has begun, so it keeps its start and its providers.
   * - `closing`: its window is over, and drivers are still taking its capacity back.
   * - `finished`: it has no bookings, and is no longer kept in memory.
   */
  readonly phase: 'upcoming' | 'underWay' | 'closing' | 'finished';
  /** The lease awaits confirmation. It keeps other leases off, but no job leaves for it and no driver hears of it. */
  readonly isTentative?: true;
  /** The holder may use all of the lease's capacity now. */
  readonly isUsable?: true;
  /** The lease was given up before it started. */
  readonly isCalledOff?: true;
  /** The statuses that may follow. */
  readonly next: readonly LeaseStatus[];
}

const STATUS_TABLE: Readonly<Record<LeaseStatus, StatusRow>> = {
  held: { phase: 'upcoming', isTentative: true, next: ['pending', 'cancelled', 'expired'] },
  // A pending lease ends without starting if its whole window passes while the server is down.
  pending: { phase: 'upcoming', next: ['starting', 'active', 'cancelled', 'ending', 'ended'] },
  starting: { phase: 'underWay', next: ['active', 'ending', 'ended'] },
  // An active lease is `starting` again when it gains capacity that is not clear yet.
  active: { phase: 'underWay', isUsable: true, next: ['starting', 'ending', 'ended'] },
  ending: { phase: 'closing', next: ['ended'] },
  ended: { phase: 'finished', next: [] },
  cancelled: { phase: 'finished', isCalledOff: true, next: [] },
  expired: { phase: 'finished', isCalledOff: true, next: [] },
};

/** A stored lease, or a lease in a reply. */
interface HasStatus {
  readonly status: LeaseStatus;
}

/** Throws unless the table allows the transition. A failure is a bug in the scheduler, not a refusal. */
export function assertLeaseTransition(from: LeaseStatus, to: LeaseStatus): void {
  if (!STATUS_TABLE[from].next.includes(to)) throw new Error(`A lease cannot go from ${from} to ${to}`);
}

export function isUnfinishedLease({ status }: HasStatus): boolean {
  return STATUS_TABLE[status].phase !== 'finished';
}

export function isUpcoming({ status }: HasStatus): boolean {
  return STATUS_TABLE[status].phase === 'upcoming';
}

export function isUnderWay({ status }: HasStatus): boolean {
  return STATUS_TABLE[status].phase === 'underWay';
}

export function isClosing({ status }: HasStatus): boolean {
  return STATUS_TABLE[status].phase === 'closing';
}

/** Whether the lease is upcoming or under way. Only such a lease is promised capacity and can be changed. */
export function isOpenLease(lease: HasStatus): boolean {
  return isUpcoming(lease) || isUnderWay(lease);
}

/** Whether the lease is under way or closing. It is false again once the lease is finished. */
export function hasStarted(lease: HasStatus): boolean {
  return isUnderWay(lease) || isClosing(lease);
}

export function isTentative({ status }: HasStatus): boolean {
  return STATUS_TABLE[status].isTentative === true;
}

/** Whether the lease is open and confirmed, so that drivers enforce it and it counts as usage. */
export function isFirm(lease: HasStatus): boolean {
  return isOpenLease(lease) && !isTentative(lease);
}

export function isUsable({ status }: HasStatus): boolean {
  return STATUS_TABLE[status].isUsable === true;
}

export function isCalledOff({ status }: HasStatus): boolean {
  return STATUS_TABLE[status].isCalledOff === true;
}

/** Returns the statuses of which a question is true, for a filter or a SQL condition. */
export function leaseStatusesWhere(question: (lease: HasStatus) => boolean): LeaseStatus[] {
  return LEASE_STATUSES.filter((status) => question({ status }));
}

export const UNFINISHED_LEASE_STATUSES = leaseStatusesWhere(isUnfinishedLease);
export const FINISHED_LEASE_STATUSES = leaseStatusesWhere((lease) => !isUnfinishedLease(lease));
