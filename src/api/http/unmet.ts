// Keeps the requests that were refused or put off, for the report of unmet demand.
import { type UnmetRequest, type Wanted, wantedBy, wantedByJob } from '../../model/demand.ts';
import type { Holding } from '../../model/holding.ts';
import type { Lease } from '../../model/lease.ts';
import { Refusal } from '../../model/refusal.ts';
import { type Moment, resolveMoment } from '../../model/time/instants.ts';
import type { Problem } from '../../model/wire/problem.ts';
import { NoCapacity } from '../../scheduler/admission/admit.ts';
import { LimitExceeded } from '../../scheduler/admission/limits/refusal.ts';
import { NeverFits } from '../../scheduler/commands/jobs.ts';
import type { View } from '../../scheduler/state/draft.ts';
import type { Services } from '../services.ts';

type Advice = Pick<Problem, 'earliestStart' | 'conflicts'>;

function secondsOf(instant: string): number {
  return Date.parse(instant) / 1000;
}

/** A series is refused for all its occurrences that clash. Anything else has one window. */
function wantedIn({ state, now }: View, lease: Lease, { conflicts }: Advice): Wanted[] {
  const stored = state.records.leases.get(lease.id);
  if (stored || !conflicts) return wantedBy(lease, stored, now);
  return conflicts.flatMap(({ start, end }) =>
    wantedBy({ ...lease, start: secondsOf(start), end: secondsOf(end) }, undefined, now),
  );
}

function refusedIn(view: View, error: unknown, advice: Advice): UnmetRequest[] {
  const refused = ({ project, user }: Holding, wanted: Wanted): UnmetRequest => ({
    id: crypto.randomUUID(),
    kind: error instanceof NeverFits ? 'job' : 'lease',
    outcome: 'refused',
    cause: error instanceof LimitExceeded ? 'limit-exceeded' : 'no-capacity',
    project,
    user,
    askedAt: view.now,
    waitSeconds: null,
    ...wanted,
  });
  if (error instanceof NeverFits) return [refused(error.job, wantedByJob(error.job))];
  const lease =
    error instanceof NoCapacity ? error.request.lease : error instanceof LimitExceeded && error.lease;
  if (!lease) return [];
  const waitSeconds = advice.earliestStart
    ? Math.max(0, secondsOf(advice.earliestStart) - lease.start)
    : null;
  return wantedIn(view, lease, advice).map((wanted, index) => ({
    ...refused(lease, wanted),
    waitSeconds: index === 0 ? waitSeconds : null,
  }));
}

/** The caller must get their answer even if the request cannot be kept, so a failure is only logged. */
async function keep({ ledger, logger }: Services, requestsIn: (view: View) => UnmetRequest[]): Promise<void> {
  try {
    await ledger.recordUnmet(requestsIn);
  } catch (error) {
    logger.warn('Unmet demand could not be recorded', { error: String(error) });
  }
}

/** Keeps a request that was refused for lack of room or by a limit. `advised` is the same refusal with its advice. */
export async function keepRefusal(services: Services, thrown: unknown, advised = thrown): Promise<void> {
  // A request for many leases is refused because of one of them.
  const error = thrown instanceof Refusal ? (thrown.cause ?? thrown) : thrown;
  const isUnmet = error instanceof NoCapacity || error instanceof LimitExceeded || error instanceof NeverFits;
  if (isUnmet && advised instanceof Refusal)
    await keep(services, (view) => refusedIn(view, error, advised.extras as Advice));
}

/** Keeps a lease that asked for the earliest start, if it got a later one than it could have used. */
export function keepIfPutOff(services: Services, id: string, notBefore: Moment | undefined): Promise<void> {
  return keep(services, ({ state }) => {
    const lease = state.records.leases.get(id);
    if (!lease) return [];
    const { project, user, createdAt } = lease;
    const start = Math.max(createdAt, resolveMoment(notBefore ?? createdAt, createdAt));
    if (lease.start <= start) return [];
    return wantedBy(lease, undefined, createdAt).map((wanted) => ({
      ...wanted,
      id,
      kind: 'lease',
      outcome: 'served',
      cause: 'no-capacity',
      project,
      user,
      askedAt: createdAt,
      start,
      waitSeconds: lease.start - start,
    }));
  });
}
