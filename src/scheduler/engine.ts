import type { Records } from '../model/change.ts';
import { claimOf } from '../model/job.ts';
import { SYSTEM_ACTOR } from '../model/people.ts';
import { applyLastingLosses } from './commands/providers/grace.ts';
import { endMaintenance } from './commands/providers/maintenance.ts';
import { advanceGrant } from './reconcilers/grants.ts';
import { repairOwed } from './reconcilers/healing.ts';
import { reviewInsideJobs } from './reconcilers/jobs/inside/review.ts';
import { advanceJob } from './reconcilers/jobs/reclaim.ts';
import { settle } from './reconcilers/settle.ts';
import { reviewWaitlist } from './reconcilers/waitlist/review.ts';
import type { Due } from './state/agenda.ts';
import type { Draft } from './state/draft.ts';
import { assertNotOverbooked } from './state/invariants.ts';
import type { TimedKind } from './state/kinds.ts';
import { Budget, quickBudgetOf } from './state/work.ts';
import { advanceLease } from './transitions/lease.ts';
import { endPause } from './transitions/quarantine.ts';
import { lapseIfLate } from './transitions/waitlist.ts';

/** A command changes a draft and returns its reply, or throws a `Refusal`. */
export type Command<T> = (draft: Draft) => T;

/**
 * Runs one command and all that follows from it. If it throws, it has changed nothing.
 *
 * @example
 * const lease = decide(draft, () => createLease(draft, caller, input));
 */
export function decide<T>(draft: Draft, command: Command<T>): T {
  const savepoint = draft.savepoint();
  try {
    const reply = command(draft);
    settle(draft);
    assertNotOverbooked(draft, draft.stepsSince(savepoint));
    return reply;
  } catch (error) {
    draft.rollBack(savepoint);
    throw error;
  } finally {
    draft.actor = SYSTEM_ACTOR;
    draft.reason = null;
  }
}

/**
 * What happens to each kind of record when the agenda says that it is due. Each entry compares the record
 * with what it should be by now, so running it twice, or late, is harmless.
 */
const WHEN_DUE: { readonly [K in TimedKind]: (draft: Draft, record: Records[K]) => void } = {
  leases(draft, lease) {
    advanceLease(draft, lease);
    if (lease.lentUntil !== null) reviewInsideJobs(draft, [lease.id]);
  },
  waitlist: lapseIfLate,
  jobs(draft, job) {
    advanceJob(draft, job);
    if (job.lease !== null && claimOf(job)) reviewInsideJobs(draft, [job.lease]);
  },
  providers: (draft, provider) => endPause(draft, applyLastingLosses(draft, provider)),
  grants: advanceGrant,
  stints: (draft, interval) => draft.put('stints', { ...interval, keepUntil: null }),
  cleanings: (draft, cleaning) => draft.remove('cleanings', cleaning),
  maintenance: endMaintenance,
  invites: (draft, invite) => draft.remove('invites', invite),
};

function advance<K extends TimedKind>(draft: Draft, kind: K, id: string): void {
  const record = draft.state.records[kind].get(id);
  if (record) WHEN_DUE[kind](draft, record);
}

/** The room that this tick has freed is offered first, so that a waiter who is due does not get it out of turn. */
function reviewDueWaiters(draft: Draft): void {
  const budget = new Budget(quickBudgetOf(draft));
  settle(draft);
  if (draft.state.waiters.dueBy(draft.now).length > 0) reviewWaitlist(draft, [], budget);
}

/**
 * Advances up to `limit` records that are due, in order. They settle together, so that capacity which is
 * freed this second is not lent before the leases of this second have started.
 *
 * Returns the errors of the records that failed. Each is a bug, and holds up no other record.
 */
export function tick(draft: Draft, limit: number): unknown[] {
  const due = draft.state.agenda.dueBy(draft.now, limit);
  if (due.length === 0) return [];
  const isOwedRepair = ({ kind, id }: Due): boolean =>
    kind === 'leases' && Boolean(draft.state.records.leases.get(id)?.owedRepair);
  const attempt = (entries: Due[]): unknown[] => {
    try {
      decide(draft, () => {
        if (entries.some(isOwedRepair)) repairOwed(draft);
        // The agenda lists only the kinds that have a `due` time in the table of kinds.
        for (const { kind, id } of entries) advance(draft, kind as TimedKind, id);
        if (entries.some(({ id }) => draft.state.waiters.find(id))) reviewDueWaiters(draft);
      });
      return [];
    } catch (error) {
      return entries.length === 1 ? [error] : entries.flatMap((entry) => attempt([entry]));
    }
  };
  return attempt(due);
}
