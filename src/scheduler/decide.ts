import { SYSTEM_ACTOR } from '../model/people.ts';
import { advanceGrant } from './grants/reach.ts';
import { reviewInsides } from './inside/review.ts';
import { advanceLease } from './leasing/lifecycle.ts';
import { advanceJob } from './lending/runs.ts';
import { settle } from './settle.ts';
import type { Due } from './state/agenda.ts';
import type { Draft } from './state/draft.ts';

/** Decides on a draft and gives its reply, or throws a `Refusal`. */
export type Command<T> = (draft: Draft) => T;

/** Runs one command and all that follows from it. If it throws, it has changed nothing. */
export function decide<T>(draft: Draft, command: Command<T>): T {
  const savepoint = draft.savepoint();
  try {
    const reply = command(draft);
    settle(draft);
    return reply;
  } catch (error) {
    draft.rollBack(savepoint);
    throw error;
  } finally {
    draft.actor = SYSTEM_ACTOR;
  }
}

/** Compares one record with what it should be by now. Running it again, or late, is harmless. */
function reconcile(draft: Draft, { kind, id }: Due): void {
  const { leases, jobs, grants, stints } = draft.state.records;
  const lease = kind === 'leases' && leases.get(id);
  const job = kind === 'jobs' && jobs.get(id);
  const grant = kind === 'grants' && grants.get(id);
  const stint = kind === 'stints' && stints.get(id);
  if (stint) draft.put('stints', { ...stint, keepUntil: null });
  if (grant) advanceGrant(draft, grant);
  if (lease) advanceLease(draft, lease);
  if (job) advanceJob(draft, job);
  if (job && job.lease !== null && job.earmark) reviewInsides(draft, [job.lease]);
  if (lease && lease.lentUntil !== null) reviewInsides(draft, [id]);
  if (kind !== 'cleanings' && kind !== 'maintenance' && kind !== 'invites') return;
  const over = draft.state.records[kind].get(id);
  if (over) draft.remove(kind, over);
}

/**
 * Does up to `limit` things that are due, in order, and returns the errors of those that failed, which
 * are bugs. They settle together, so that what ends this second is not lent until what starts has started.
 */
export function tick(draft: Draft, limit: number): unknown[] {
  const due = draft.state.agenda.dueBy(draft.now, limit);
  if (due.length === 0) return [];
  const attempt = (entries: Due[]): unknown[] => {
    try {
      decide(draft, () => {
        for (const entry of entries) reconcile(draft, entry);
      });
      return [];
    } catch (error) {
      return entries.length === 1 ? [error] : entries.flatMap((entry) => attempt([entry]));
    }
  };
  return attempt(due);
}
