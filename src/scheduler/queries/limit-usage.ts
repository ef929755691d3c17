import { BOUNDS } from '../../model/bounds.ts';
import { formatInstant } from '../../model/time/instants.ts';
import { plainAmount } from '../../model/values/amounts.ts';
import { type LimitStandingReply, limitReply } from '../../model/wire/limits.ts';
import { hoursReply } from '../../model/wire/usage.ts';
import { Spending } from '../admission/limits/budget.ts';
import type { View } from '../state/draft.ts';
import type { TrackedLimit } from '../state/limits.ts';

function capsOf(allowance: TrackedLimit, user: string | null, now: number): LimitStandingReply['concurrent'] {
  return Object.entries(allowance.limit.concurrent ?? {}).map(([name, allowed]) => {
    const held = allowance.accountOf(user).held.peak(now, now + 1)[allowance.classes.indexOf(name)] as number;
    return {
      class: name,
      allowed: plainAmount(name, allowed),
      held: plainAmount(name, held),
      left: plainAmount(name, Math.max(0, allowed - held)),
    };
  });
}

function budgetsOf(allowance: TrackedLimit, user: string | null, now: number): LimitStandingReply['budget'] {
  const { perSeconds: per = 0, hours = {} } = allowance.limit.budget ?? {};
  return Object.keys(hours).map((name) => {
    const last = now + BOUNDS.horizonSeconds;
    const range = { start: now - per, end: last + per };
    const spending = new Spending(allowance.accountOf(user).held, allowance.classes.indexOf(name), range);
    const from = (start: number): number => spending.between(start, start + per);
    const leftFrom = (start: number): number =>
      hoursReply(name, Math.max(0, allowance.budgetOf(name) - from(start)));
    // The spending in a sliding window peaks when one of the window's edges meets a change in use.
    const starts = [now, ...spending.times].flatMap((time) => [time - per, time]).sort((a, b) => a - b);
    const fullest = (earliest: number, latest: number): number =>
      starts
        .filter((start) => start >= earliest && start <= latest)
        .reduce((best, start) => (from(start) >= from(best) ? start : best), earliest);
    const [left, later] = [leftFrom(fullest(now - per, now)), fullest(now, last)];
    return {
      class: name,
      allowed: hoursReply(name, allowance.budgetOf(name)),
      spent: hoursReply(name, from(now - per)),
      booked: hoursReply(name, from(now)),
      left,
      from: formatInstant(now - per),
      to: formatInstant(now + per),
      later:
        leftFrom(later) < left
          ? {
              start: formatInstant(later),
              end: formatInstant(later + per),
              booked: hoursReply(name, from(later)),
              left: leftFrom(later),
            }
          : null,
    };
  });
}

/**
 * Returns what is used and what is left under each of a project's limits. A `perUser` limit is reported for
 * this user.
 */
export function limitUsageOf(
  { state, now }: View,
  project: string,
  user: string | null,
): LimitStandingReply[] {
  return state.limits.of(project).map((allowance) => ({
    limit: limitReply(allowance.limit),
    site: allowance.isSiteLimit || undefined,
    concurrent: capsOf(allowance, user, now),
    budget: budgetsOf(allowance, user, now),
  }));
}
