import type { Window } from '../../../capacity/interval-tree.ts';
import type { Allocation } from '../../../model/allocation.ts';
import type { Lease } from '../../../model/lease.ts';
import type { LimitRule } from '../../../model/limit.ts';
import type { TrackedLimit, Use } from '../../state/limits.ts';

/** One lease under one limit. */
export interface LimitCase {
  readonly allowance: TrackedLimit;
  readonly lease: Lease;
  readonly now: number;
  /** What it would hold from now on. */
  readonly use: Use;
  /** What it was granted before, which no limit takes back. */
  readonly granted: { readonly lease: Lease; readonly use: Use } | null;
  readonly allocations: readonly Allocation[];
}

/** How a lease goes past one rule. Amounts are in their class's integer form, and times in seconds. */
export interface Excess {
  readonly rule: LimitRule;
  readonly className?: string;
  readonly allowed: number;
  /** By other leases. For a budget, both are in amount-hours. */
  readonly used?: number;
  readonly asked: number;
  readonly window?: Window;
  /** The same lease passes at no earlier start than this. */
  readonly retryAt: number;
  /** The start from which this refusal holds, where no later one can pass. */
  readonly holdsFrom: number;
  /** When the same request passes by the clock alone. */
  readonly passesAt?: number;
}

export interface Breach extends Excess {
  readonly allowance: TrackedLimit;
}

/** The stretches in which a lease would hold more of one class than it was granted. */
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
