// The `maxDuration`, `maxAhead` and `concurrent` rules of a limit.
import type { Window } from '../../../capacity/interval-tree.ts';
import { allocationsOf, endOf, type Lease } from '../../../model/lease.ts';
import { amountHeld, HOSTS, type ProviderShare } from '../../../model/limit.ts';
import { totalOf } from '../../../model/usage.ts';
import { elementAt, sumBy } from '../../../model/values/lists.ts';
import { type Excess, growthOf, type LimitCase } from '../../placement/request/limit-breach.ts';
import type { TrackedLimit } from '../../state/limits.ts';

/**
 * Whether the lease would have more than it was granted. Swapping one whole host for a larger one does not
 * count as more.
 */
function isEnlarged({ allowance, allocations }: LimitCase, granted: Lease): boolean {
  const [has, had] = [allowance.applicableOf(allocations), allowance.applicableOf(allocationsOf(granted))];
  const sum = (shares: readonly ProviderShare[], name: string): number =>
    sumBy(shares, (share) => amountHeld(share, name));
  const slices = (shares: readonly ProviderShare[]): ProviderShare[] => shares.filter(({ whole }) => !whole);
  const rises = (name: string): boolean =>
    sum(has, name) > sum(had, name) && (name === HOSTS || sum(slices(has), name) > sum(slices(had), name));
  return Object.keys(totalOf(has)).some(rises);
}

function boundPartOf(allowance: TrackedLimit, lease: Lease): Window {
  return allowance.partOf(lease.start, endOf(lease));
}

/**
 * Whether a lease that is already too long may stay so. It may keep its window but not move it later, because
 * it may have been exempt only for ending soon.
 */
function keepsItsLength(subject: LimitCase, granted: Lease, allowed: number): boolean {
  const { allowance, lease, use } = subject;
  const [part, before] = [boundPartOf(allowance, lease), boundPartOf(allowance, granted)];
  const isNoLonger = part.end <= before.end && part.end - part.start <= before.end - before.start;
  return isNoLonger && (use.end - use.start <= allowed || !isEnlarged(subject, granted));
}

export function overDuration(subject: LimitCase): Excess | null {
  const { allowance, lease, granted } = subject;
  const { maxDurationSeconds: allowed = Infinity } = allowance.limit;
  const { start, end } = boundPartOf(allowance, lease);
  const asked = end - start;
  if (asked <= allowed || (granted && keepsItsLength(subject, granted.lease, allowed))) return null;
  return {
    rule: 'maxDuration',
    allowed,
    asked,
    retryAt: allowance.dates.end - allowed,
    holdsFrom: -Infinity,
  };
}

export function overAhead(subject: LimitCase): Excess | null {
  const { allowance, lease, granted, now } = subject;
  const { maxAheadSeconds: allowed = Infinity } = allowance.limit;
  const { start } = boundPartOf(allowance, lease);
  const asked = start - now;
  if (asked <= allowed) return null;
  const isNoLater = granted && start <= boundPartOf(allowance, granted.lease).start;
  if (isNoLater && !isEnlarged(subject, granted.lease)) return null;
  return {
    rule: 'maxAhead',
    allowed,
    asked,
    retryAt: Infinity,
    holdsFrom: now + allowed + 1,
    passesAt: start - allowed,
  };
}

/**
 * Returns the most of one class that other leases may have at the same time as this lease, as a row of bounds
 * for the account's tree.
 */
export function boundsForOthers({ allowance, use }: LimitCase, column: number): number[] {
  const caps = allowance.limit.concurrent ?? {};
  return allowance.classes.map((name, at) =>
    at === column && Object.hasOwn(caps, name) && use.row[at] !== 0
      ? (caps[name] ?? Infinity) - elementAt(use.row, at)
      : Infinity,
  );
}

/** Checks the `concurrent` rule for one class. The account must hold only the other leases. */
export function overConcurrent(subject: LimitCase, column: number): Excess | null {
  const { allowance, lease, use } = subject;
  const bounds = boundsForOthers(subject, column);
  if (bounds[column] === Infinity) return null;
  const { held } = allowance.accountOf(lease.user);
  const time = Math.min(
    ...growthOf(subject, column).map(({ start, end }) => held.firstOver(start, end, bounds)),
  );
  if (time === Infinity) return null;
  const asked = elementAt(use.row, column);
  const window = { start: time, end: held.firstWithin(time, Infinity, bounds) };
  // A lease that reaches past the limit's dates needs no gap of its whole length.
  const retryAt = Math.min(
    held.firstFit(use.start, use.end - use.start, bounds),
    allowance.dates.end < Infinity || lease.start < allowance.dates.start ? window.end : Infinity,
  );
  return {
    rule: 'concurrent',
    className: elementAt(allowance.classes, column),
    allowed: elementAt(bounds, column) + asked,
    used: elementAt(held.peak(time, time + 1), column),
    asked,
    window,
    retryAt,
    holdsFrom: elementAt(bounds, column) < 0 ? -Infinity : use.start,
  };
}
