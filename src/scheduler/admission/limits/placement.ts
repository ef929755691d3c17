// Brings a project's limits into the search for a placement.
import type { Allocation } from '../../../model/allocation.ts';
import { arrange, type PlacementFailure } from '../../placement/arrange.ts';
import { shareOn } from '../../placement/candidates/shares.ts';
import type { Breach } from '../../placement/request/limit-breach.ts';
import { avoidingLimit, canAvoidLimit } from '../../placement/request/limit-steering.ts';
import { type PlacementRequest, requestCopies } from '../../placement/request/request.ts';
import type { Trial } from '../../placement/request/trial.ts';
import type { TrackedLimit } from '../../state/limits.ts';
import type { Work } from '../../state/work.ts';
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
 * Places the requests as `arrange` does, but within the limits of the subject's project.
 *
 * Which limits apply depends on where the copies go. So after a breach it tries again with that limit's
 * providers ranked last, and then without them.
 */
export function* arrangeWithinLimits(
  trial: Trial,
  requests: readonly PlacementRequest[],
): Work<PlacementFailure | null> {
  const mark = trial.mark();
  const failure = yield* arrange(trial, requests);
  const first = !failure && allowancesOn(trial.view, trial.subject).length > 0 && breachIn(trial);
  if (!first) return failure;
  const avoided = new Map<TrackedLimit, 'last' | 'never'>();
  for (let breach: Breach | null = first; breach; breach = breachIn(trial)) {
    const { allowance } = breach;
    trial.undoTo(mark);
    const mayRetry =
      avoided.get(allowance) !== 'never' && requests.some((request) => canAvoidLimit(request, allowance));
    avoided.set(allowance, avoided.has(allowance) ? 'never' : 'last');
    const avoiding = (request: PlacementRequest): PlacementRequest =>
      [...avoided].reduce((each, [limit, how]) => avoidingLimit(each, limit, how), request);
    if (!mayRetry || (yield* arrange(trial, requests.map(avoiding)))) {
      const request = requests[0] ?? requestCopies(trial, trial.subject, 0, []);
      const isAvoidable = requests.some((each) => canAvoidLimit(each, first.allowance));
      return {
        exhaustive: true,
        unplaced: request,
        shortage: null,
        neighbours: new Set(),
        breach: first,
        canAvoidLimit: isAvoidable,
      };
    }
  }
  return null;
}

/**
 * Returns imaginary allocations that count under a limit for no more than the request's copies would,
 * wherever they went.
 */
export function cheapestAllocations(
  request: PlacementRequest,
  count: number,
  allowance: TrackedLimit,
): Allocation[] {
  if (canAvoidLimit(request, allowance)) return [];
  const shares = request.candidates.all.map((schedule) =>
    shareOn(schedule, request.reservation, { copy: 0 }),
  );
  const [first] = shares;
  if (!first) return [];
  const leastOf = (name: string): number =>
    shares.reduce(
      (least, { resources }) => Math.min(least, (Object.hasOwn(resources, name) && resources[name]) || 0),
      Infinity,
    );
  const resources = Object.fromEntries(Object.keys(first.resources).map((name) => [name, leastOf(name)]));
  return Array.from({ length: count }, (_, copy) => ({ ...first, copy, resources }));
}

/**
 * For a new lease that did not fit, returns a limit that would refuse it on any provider, at this start and
 * every later one. That is the better refusal, because waiting for capacity would not help.
 */
export function unavoidableBreach(trial: Trial, least: readonly number[]): Breach | undefined {
  const { view, subject: lease } = trial;
  if (view.state.records.leases.has(lease.id)) return undefined;
  for (const allowance of allowancesOn(view, lease)) {
    const copies = least.flatMap((count, index) =>
      cheapestAllocations(requestCopies(trial, lease, index, []), count, allowance),
    );
    const breach = breachUnder(view, allowance, lease, copies);
    if (breach?.retryAt === Infinity) return breach;
  }
  return undefined;
}
