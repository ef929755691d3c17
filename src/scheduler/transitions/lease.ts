// Moves a lease from one status to the next. The allowed transitions are in model/lease-status.ts.
import { type Allocation, byProvider } from '../../model/allocation.ts';
import type { EventType } from '../../model/event-types.ts';
import { NONE } from '../../model/holding.ts';
import { allocationsOf, endOf, type Lease, lendsUntil, mapAllocations } from '../../model/lease.ts';
import {
  assertLeaseTransition,
  hasStarted,
  isClosing,
  isOpenLease,
  isTentative,
  isUnderWay,
  isUsable,
} from '../../model/lease-status.ts';
import { holdsAlike } from '../../model/usage.ts';
import { Trial } from '../placement/request/trial.ts';
import { awaitsReport, isConfirmed, isOnMachines, isStillLeaving } from '../preemption/clearance.ts';
import { lastBorrowerLeavesAt } from '../preemption/idle-lending.ts';
import { blockedUntil, readyAtOf } from '../preemption/readiness.ts';
import { idleWarnsAt, leaseEndsAt, leaseWarnsAt } from '../state/agenda.ts';
import { isHandedOver } from '../state/booking.ts';
import type { Draft } from '../state/draft.ts';
import type { Schedule } from '../state/schedule.ts';
import { endJobsInside } from './job.ts';
import { closeUsageInterval } from './usage.ts';

function enter(draft: Draft, lease: Lease, status: Lease['status']): Lease {
  assertLeaseTransition(lease.status, status);
  const warnings = isUnderWay({ status }) ? lease.warnings : NONE;
  const entered = { ...lease, status, isConfirming: false, warnings };
  if (!isOpenLease(entered)) endJobsInside(draft, entered);
  return draft.revise('leases', entered, `lease.${status}`);
}

/** Keeps capacity that the holder has used from other leases, for its provider's cleaning time. */
function keepForCleaning(draft: Draft, lease: Lease, allocations: readonly Allocation[], from: number): void {
  for (const allocation of allocations) {
    const end = from + draft.state.inventory.get(allocation.provider).provider.cleaningSeconds;
    if (end <= draft.now || !isHandedOver(lease, allocation)) continue;
    draft.put('cleanings', {
      id: draft.newId(),
      allocation,
      start: from,
      end,
      lent: lendsUntil(lease) !== null,
    });
  }
}

/** Returns the allocations that have no counterpart on the same provider in `others`. */
function givenUpFrom(allocations: readonly Allocation[], others: readonly Allocation[]): Allocation[] {
  const elsewhere = byProvider(others);
  return allocations.filter(({ provider }) => elsewhere.get(provider)?.pop() === undefined);
}

/**
 * Stores a lease whose allocations may have changed. An active lease goes back to `starting` if it has gained
 * capacity that is not clear yet.
 */
export function reviseLease(draft: Draft, lease: Lease, event: EventType): Lease {
  const previous = draft.latest('leases', lease);
  if (lease.status !== previous.status) assertLeaseTransition(previous.status, lease.status);
  const isConfirming = lease.isConfirming && lease.reservations === previous.reservations;
  const lentUntil = lease.lentUntil && lastBorrowerLeavesAt(draft, lease);
  const isResized = isUnderWay(previous) && (previous.user !== lease.user || !holdsAlike(previous, lease));
  if (isResized) closeUsageInterval(draft, previous, Math.min(draft.now, endOf(previous)));
  const resizedAt = isResized ? draft.now : lease.resizedAt;
  const revised = draft.revise('leases', { ...lease, lentUntil, isConfirming, resizedAt }, event);
  if (previous.activeSince === null) return revised;
  const givenUp = previous.reservations.flatMap(({ id, allocations }) =>
    givenUpFrom(allocations, lease.reservations.find((each) => each.id === id)?.allocations ?? []),
  );
  keepForCleaning(draft, previous, givenUp, draft.now);
  return isUsable(revised) && allocationsOf(revised).some(({ awaited }) => awaited)
    ? enter(draft, revised, 'starting')
    : revised;
}

function endLease(draft: Draft, lease: Lease, end: number): Lease {
  if (hasStarted(lease)) closeUsageInterval(draft, lease, end);
  return isOnMachines(draft, lease.id) ? enter(draft, { ...lease, end }, 'ending') : close(draft, lease, end);
}

/** Ends a lease that is `ending`, once no driver is left to wait for. */
export function finishEnding(draft: Draft, lease: Lease): void {
  if (!isStillLeaving(draft, lease.id)) close(draft, lease, endOf(lease));
}

function close(draft: Draft, lease: Lease, end: number): Lease {
  const ended = enter(draft, { ...lease, end }, 'ended');
  keepForCleaning(draft, lease, allocationsOf(lease), end);
  return ended;
}

/** Ends a lease now, or cancels it if it has not started. */
export function releaseLease(draft: Draft, lease: Lease): Lease {
  if (isClosing(lease)) return lease;
  return hasStarted(lease)
    ? endLease(draft, lease, Math.min(draft.now, endOf(lease)))
    : enter(draft, lease, 'cancelled');
}

function activate(draft: Draft, lease: Lease): Lease {
  const hasAwaited = lease.activeSince !== null;
  const handedOver = hasAwaited
    ? mapAllocations(lease, ({ awaited: _, ...allocation }) => allocation)
    : lease;
  return enter(draft, { ...handedOver, activeSince: lease.activeSince ?? draft.now }, 'active');
}

/** Does what is due for a lease by now. A lease whose whole window has passed ends without starting. */
export function advanceLease(draft: Draft, stored: Lease): void {
  const { now } = draft;
  let lease = stored;
  if (isClosing(lease)) return;
  if (leaseEndsAt(lease) <= now) {
    if (isTentative(lease)) enter(draft, lease, 'expired');
    else endLease(draft, lease, Math.min(endOf(lease), now));
    return;
  }
  if (lease.status === 'pending' && lease.start <= now) {
    const isClear = lease.readyAt <= now && blockedUntil(draft, lease) === null && isConfirmed(draft, lease);
    lease = isClear ? activate(draft, lease) : enter(draft, lease, 'starting');
  } else if (lease.status === 'starting') {
    reviewAwaiting(draft, lease);
    lease = draft.latest('leases', lease);
  }
  if (idleWarnsAt(lease) <= now)
    lease = draft.revise('leases', { ...lease, idleWarnedAt: now }, 'lease.expiring');
  if (leaseWarnsAt(lease) <= now)
    draft.revise('leases', { ...lease, warnedEnd: lease.end }, 'lease.expiring');
}

/** Starts a lease that was just booked or changed, or sends its warning, if that is due at once. */
export function advanceIfDue(draft: Draft, lease: Lease): void {
  // While earlier work is overdue, the tick starts this lease, after the leases that must end first.
  const isNext = lease.status === 'pending' && draft.state.agenda.next >= lease.start;
  if ((isNext && lease.start <= draft.now) || leaseWarnsAt(lease) <= draft.now) advanceLease(draft, lease);
}

/** Brings a waiting lease's `readyAt` up to date, and makes it active once its capacity is really clear. */
function reviewAwaiting(draft: Draft, lease: Lease): void {
  if (leaseEndsAt(lease) <= draft.now) return;
  if (lease.readyAt > draft.now) {
    const readyAt = Trial.run(draft, lease, () => readyAtOf(draft, lease));
    if (readyAt < lease.readyAt) draft.revise('leases', { ...lease, readyAt }, 'lease.updated');
  } else if (lease.status === 'starting' && !(lease.isConfirming && awaitsReport(draft, lease))) {
    const readyAt = blockedUntil(draft, lease);
    if (readyAt === null && isConfirmed(draft, lease)) activate(draft, lease);
    else if (readyAt === null && !lease.isConfirming)
      draft.revise('leases', { ...lease, isConfirming: true });
    else if (readyAt !== null && readyAt > draft.now)
      draft.revise('leases', { ...lease, readyAt, isConfirming: false }, 'lease.updated');
  }
}

/** Reviews the leases that wait for capacity on these schedules, oldest first. */
export function startAwaiting(draft: Draft, schedules: readonly Schedule[]): void {
  const ids = new Set(schedules.flatMap(({ awaiting }) => [...awaiting]));
  const leases = [...ids].flatMap((id) => draft.state.records.leases.get(id) ?? []);
  for (const lease of leases.sort((a, b) => a.serial - b.serial)) reviewAwaiting(draft, lease);
}
