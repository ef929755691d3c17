// The `budget` rule of a limit: so many amount-hours in any window of a given length.
import type { Window } from '../../../capacity/interval-tree.ts';
import type { LoadTree } from '../../../capacity/load-tree.ts';
import { elementAt } from '../../../model/values/lists.ts';
import { type Excess, growthOf, type LimitCase } from '../../placement/request/limit-breach.ts';
import { BUDGET_SHARES, SECONDS_PER_HOUR, type Use } from '../../state/limits.ts';

/**
 * The running total of one resource class in an account. It gives the sum between any two times of a range.
 */
export class Spending {
  /** The times at which the amount held changes. */
  readonly times: number[] = [];
  private readonly amounts: number[] = [];
  /** The sum from the start of the range to each of `times`. */
  private readonly sums: number[] = [];

  constructor(held: LoadTree, column: number, { start, end }: Window) {
    held.visit(start, end, (time, row) => {
      this.sums.push(this.times.length > 0 ? this.upTo(time, this.times.length - 1) : 0);
      this.times.push(time);
      this.amounts.push(elementAt(row, column));
    });
  }

  /** Returns the sum in amount-seconds. */
  between(start: number, end: number): number {
    return this.upTo(end, this.stepAt(end)) - this.upTo(start, this.stepAt(start));
  }

  private upTo(time: number, step: number): number {
    return elementAt(this.sums, step) + elementAt(this.amounts, step) * (time - elementAt(this.times, step));
  }

  private stepAt(time: number): number {
    let [low, high] = [0, this.times.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (elementAt(this.times, middle) <= time) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

/** Sums of byte-seconds are too large to be exact, so a budget is compared with this tolerance. */
const TOLERANCE = 1 + 1e-12;

function spentIn(use: Use | undefined, column: number, start: number, end: number): number {
  return use
    ? elementAt(use.row, column) * Math.max(0, Math.min(end, use.end) - Math.max(start, use.start))
    : 0;
}

/**
 * Returns the start of the first budget window that may be overspent, or `Infinity`. It uses a quick upper
 * bound, so the window may still pass the exact check.
 */
export function firstPossibleOverspend(
  { allowance, lease, use }: LimitCase,
  column: number,
  until: number,
): number {
  const charge = elementAt(allowance.chargeOf(use), column);
  if (charge === 0) return Infinity;
  const bounds = allowance.classes.map((_, at) => (at === column ? BUDGET_SHARES - charge : Infinity));
  return allowance
    .accountOf(lease.user)
    .charged.firstOver(use.start - (allowance.limit.budget?.perSeconds ?? 0), until, bounds);
}

/**
 * Looks for a window of the budget's length that the lease would overspend. The account must hold only the
 * other leases.
 *
 * The sum over a window changes slope only where an edge of the window meets a change in usage, so only those
 * windows are tried.
 *
 *     others   __|‾‾‾‾‾|____|‾‾‾|______________
 *     lease                      |=======|
 *     windows      [        per        )  →
 */
export function overBudget(subject: LimitCase, column: number): Excess | null {
  const { allowance, lease, use, granted } = subject;
  const per = allowance.limit.budget?.perSeconds;
  if (
    per === undefined ||
    growthOf(subject, column).length === 0 ||
    firstPossibleOverspend(subject, column, use.end) === Infinity
  )
    return null;
  const className = elementAt(allowance.classes, column);
  const [budget, rate] = [allowance.budgetOf(className), elementAt(use.row, column)];
  const others = new Spending(allowance.accountOf(lease.user).held, column, {
    start: use.start - per,
    end: use.end + per,
  });
  const edges = [
    ...others.times,
    use.start,
    use.end,
    granted?.use.start ?? use.start,
    granted?.use.end ?? use.start,
  ];
  let worst: { start: number; used: number; asked: number } | undefined;
  let retryAt = use.start;
  for (const start of edges
    .flatMap((time) => [time, time - per])
    .filter((time) => time > use.start - per && time < use.end)) {
    const [used, asked] = [others.between(start, start + per), spentIn(use, column, start, start + per)];
    if (used + asked <= budget * TOLERANCE || asked <= spentIn(granted?.use, column, start, start + per))
      continue;
    if (!worst || used + asked > worst.used + worst.asked) worst = { start, used, asked };
    // A later start passes only if the part of the lease that is still in this window fits in what the others
    // leave.
    const end = Math.min(start + per, allowance.dates.end);
    retryAt = Math.max(retryAt, end - Math.floor(Math.max(0, budget - used) / rate));
  }
  if (!worst) return null;
  const isTooMuchAlone = rate * Math.min(per, use.end - use.start) > budget * TOLERANCE;
  return {
    rule: 'budget',
    className,
    allowed: budget / SECONDS_PER_HOUR,
    used: worst.used / SECONDS_PER_HOUR,
    asked: worst.asked / SECONDS_PER_HOUR,
    window: { start: worst.start, end: worst.start + per },
    retryAt: isTooMuchAlone ? allowance.dates.end - Math.floor(budget / rate) : retryAt,
    holdsFrom: isTooMuchAlone ? -Infinity : use.start,
  };
}
