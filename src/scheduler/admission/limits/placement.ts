import type { Allocation } from '../../../model/allocation.ts';
import { arrange, type PlacementFailure } from '../../placement/arrange.ts';
import { shareOn } from '../../placement/candidates/shares.ts';
import type { Breach } from '../../placement/request/limit-breach.ts';
import { avoidingLimit, canAvoidLimit } from '../../placement/request/limit-steering.ts';
import { type PlacementRequest, requestCopies } from '../../placement/request/request.ts';
import type { Trial } from '../../placement/request/trial.ts';
import type { TrackedLimit } from '../../state/limits.ts';
import { allowancesOn, breachOf, breachUnder } from './check.ts';

function breachIn(trial: Trial): Breach | null {
  const { view, subject } = trial;
  return breachOf(
    view,
    subject,
    trial.bookingsOf(subject.id).map(({ allocation }) => allocation),
  );
}

/**
 * Places the asks as `arrange` does, within the limits of the subject's project. Which limits bind depends on
 * where the copies go, so after a breach it tries again with that limit's providers last, and then without them.
 */
export function arrangeWithinLimits(
  trial: Trial,
  asks: readonly PlacementRequest[],
): PlacementFailure | null {
  const mark = trial.mark();
  const miss = arrange(trial, asks);
  const first = !miss && allowancesOn(trial.view, trial.subject).length > 0 && breachIn(trial);
  if (!first) return miss;
  const shunned = new Map<TrackedLimit, 'last' | 'never'>();
  for (let breach: Breach | null = first; breach; breach = breachIn(trial)) {
    const { allowance } = breach;
    trial.undoTo(mark);
    const isOpen = shunned.get(allowance) !== 'never' && asks.some((ask) => canAvoidLimit(ask, allowance));
    shunned.set(allowance, shunned.has(allowance) ? 'never' : 'last');
    const away = (ask: PlacementRequest): PlacementRequest =>
      [...shunned].reduce((each, [limit, how]) => avoidingLimit(each, limit, how), ask);
    if (!isOpen || arrange(trial, asks.map(away))) {
      const ask = asks[0] ?? requestCopies(trial, trial.subject, 0, []);
      const hasWayRound = asks.some((each) => canAvoidLimit(each, first.allowance));
      return {
        exhaustive: true,
        unplaced: ask,
        shortage: null,
        neighbours: new Set(),
        breach: first,
        canAvoidLimit: hasWayRound,
      };
    }
  }
  return null;
}

/** Copies that count for no more under a limit than the ask's would, wherever they went. */
function cheapest(ask: PlacementRequest, count: number, allowance: TrackedLimit): Allocation[] {
  if (canAvoidLimit(ask, allowance)) return [];
  const shares = ask.candidates.all.map((schedule) => shareOn(schedule, ask.reservation, { copy: 0 }));
  const [first] = shares;
  if (!first) return [];
  const leastOf = (name: string): number =>
    shares.reduce(
      (least, { resources }) =>
        Math.min(least, Object.hasOwn(resources, name) ? (resources[name] as number) : 0),
      Infinity,
    );
  const resources = Object.fromEntries(Object.keys(first.resources).map((name) => [name, leastOf(name)]));
  return Array.from({ length: count }, (_, copy) => ({ ...first, copy, resources }));
}

/**
 * For a new lease that found no room, a limit that would refuse it on any provider, at this start and every later
 * one. That is the better answer, because waiting for room would not help.
 */
export function certainBreach(trial: Trial, least: readonly number[]): Breach | undefined {
  const { view, subject: lease } = trial;
  if (view.state.records.leases.has(lease.id)) return undefined;
  for (const allowance of allowancesOn(view, lease)) {
    const copies = least.flatMap((count, index) =>
      cheapest(requestCopies(trial, lease, index, []), count, allowance),
    );
    const breach = breachUnder(view, allowance, lease, copies);
    if (breach?.retryAt === Infinity) return breach;
  }
  return undefined;
}
