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
    const range = { start: now - per, end: now + per };
    const spending = new Spending(allowance.accountOf(user).held, allowance.classes.indexOf(name), range);
    const from = (start: number): number => spending.between(start, start + per);
    // The spending in a sliding window peaks when one of the window's edges meets a change in use.
    const fullest = [now, ...spending.times]
      .map((time) => from(time > now ? time - per : time))
      .reduce((most, sum) => Math.max(most, sum));
    return {
      class: name,
      allowed: hoursReply(name, allowance.budgetOf(name)),
      spent: hoursReply(name, from(now - per)),
      booked: hoursReply(name, from(now)),
      left: hoursReply(name, Math.max(0, allowance.budgetOf(name) - fullest)),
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
    concurrent: capsOf(allowance, user, now),
    budget: budgetsOf(allowance, user, now),
  }));
}
