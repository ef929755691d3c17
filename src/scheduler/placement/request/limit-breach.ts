import type { Window } from '../../../capacity/interval-tree.ts';
import type { Allocation } from '../../../model/allocation.ts';
import type { Lease } from '../../../model/lease.ts';
import type { LimitRule } from '../../../model/limit.ts';
import type { TrackedLimit, Use } from '../../state/limits.ts';

/** The input of a limit's rules: one lease under one limit. */
export interface LimitCase {
  readonly allowance: TrackedLimit;
  readonly lease: Lease;
  readonly now: number;
  /** What the lease would use from now on. */
  readonly use: Use;
  /** What the lease was granted before. No limit takes that back. */
  readonly granted: { readonly lease: Lease; readonly use: Use } | null;
  readonly allocations: readonly Allocation[];
}

/**
 * Describes how a lease exceeds one rule. Amounts are in their class's integer form, and times in seconds.
 */
export interface Excess {
  readonly rule: LimitRule;
  readonly className?: string;
  readonly allowed: number;
  /** The amount that other leases use. For a budget, `used` and `asked` are in amount-hours. */
  readonly used?: number;
  readonly asked: number;
  readonly window?: Window;
  /** The earliest start at which the same lease might pass. */
  readonly retryAt: number;
  /** If no later start can pass, the start from which the lease is always refused. */
  readonly holdsFrom: number;
  /** The time from which the unchanged request would pass, just because time has gone by. */
  readonly passesAt?: number;
}

export interface Breach extends Excess {
  readonly allowance: TrackedLimit;
}

/** Returns the windows in which a lease would use more of one class than it was granted. */
export function growthOf({ use, granted }: LimitCase, column: number): Window[] {
  const amount = use.row[column] as number;
  if (amount === 0) return [];
  if (!granted || amount > (granted.use.row[column] as number)) return [use];
  const sides = [
    { start: use.start, end: Math.min(use.end, granted.use.start) },
    { start: Math.max(use.start, granted.use.end), end: use.end },
  ];
  return sides.filter(({ start, end }) => start < end);
}
