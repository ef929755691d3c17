// Decides a batch of write requests and commits it in one transaction.

import type { Write } from '../../model/change.ts';
import { groupBy } from '../../model/values/lists.ts';
import { decide } from '../../scheduler/engine.ts';
import { behindWaitlist } from '../../scheduler/reconcilers/waitlist/review.ts';
import { Draft } from '../../scheduler/state/draft.ts';
import { awaitInOrder, type Session } from '../database.ts';
import type { WriteRequest } from '../ledger.ts';
import type { MemoryBudget } from '../memory-budget.ts';
import type { Meter } from '../meter.ts';
import type { Replica, ReplicaOptions } from '../replica.ts';
import { auditEntriesOf } from '../tables/audit.ts';
import { storeChanges } from '../tables/change-log.ts';
import { recordWaits } from '../tables/demand.ts';
import { findRecords } from '../tables/history.ts';
import { readLeasedIntervals } from '../tables/past-use.ts';
import { IdempotencyStore } from './idempotency.ts';

/** No further command starts once a batch has spent this long deciding. */
const DECIDING_MILLISECONDS = 50;

export type Request = WriteRequest<unknown>;
export type Outcome = PromiseSettledResult<unknown>;

export interface BatchOptions extends ReplicaOptions {
  readonly newId: () => string;
  /** The most requests in one batch, for a runtime whose clock cannot time a batch. */
  readonly batchRequests?: number | undefined;
}

/** A command failed in the middle of a change to memory. Nothing was committed. */
export class CorruptMemory extends Error {}

async function fetchRecalled(session: Session, requests: readonly Request[], now: number): Promise<Write[]> {
  const wanted = groupBy(
    requests.flatMap(({ recall }) => recall ?? []),
    ({ kind }) => kind,
  );
  const found = Array.from(wanted, async ([kind, recalls]) => {
    const ids = recalls.map(({ id }) => id);
    const records = await findRecords(session, kind, ids, { prepare: true });
    return records.map((record) => ({ kind, record, removed: false }) as Write);
  });
  const usage = requests
    .flatMap(({ recallUsage }) => recallUsage ?? [])
    .map(async ({ project, seconds }) => {
      const records = await readLeasedIntervals(session, project, now - seconds);
      return records.map((record): Write => ({ kind: 'stints', record, removed: false }));
    });
  return (await Promise.all([...found, ...usage])).flat();
}

function decideRequest(
  draft: Draft,
  budget: MemoryBudget | null,
  idempotencyStore: IdempotencyStore,
  request: Request,
): Outcome {
  const { admit, idempotency, mayPassMemoryBound } = request;
  const command = (): unknown => behindWaitlist(draft, request.command);
  const run = (it: typeof command): unknown =>
    budget && !mayPassMemoryBound ? budget.decide(draft, it) : decide(draft, it);
  try {
    admit?.(draft);
    const value = idempotency
      ? idempotencyStore.once(idempotency, (seal) => run(() => seal(command())))
      : run(command);
    return { status: 'fulfilled', value };
  } catch (reason) {
    return { status: 'rejected', reason };
  }
}

function decideRequests(
  draft: Draft,
  budget: MemoryBudget | null,
  idempotencyStore: IdempotencyStore,
  requests: readonly Request[],
): Outcome[] {
  const deadline = performance.now() + DECIDING_MILLISECONDS;
  const outcomes: Outcome[] = [];
  for (const request of requests) {
    outcomes.push(decideRequest(draft, budget, idempotencyStore, request));
    if (performance.now() > deadline) break;
  }
  return outcomes;
}

/**
 * Runs `first` and then as many of `requests` as there is time for, commits them, and returns their outcomes.
 * If memory must be reloaded, it does nothing and returns null, because a reload is too slow to do under the
 * lock.
 *
 * Every writer locks the head and catches up before it decides. So each decision sees all earlier ones, from
 * any process.
 *
 * On any failure the draft is undone, although a commit whose reply was lost may have succeeded. Memory is
 * then only behind the head, and every later read or write begins by checking the head.
 */
export async function commitBatch(
  { database, newId }: BatchOptions,
  replica: Replica,
  meter: Meter,
  requests: readonly Request[],
  first: (draft: Draft) => void,
): Promise<Outcome[] | null> {
  const commitId = crypto.randomUUID();
  const keys = requests.flatMap(({ idempotency }) => idempotency?.key ?? []);
  let draft: Draft | undefined;

  async function work(session: Session): Promise<Outcome[] | null> {
    const [head, idempotencyStore, recalled] = await Promise.all([
      replica.lockHead(session),
      IdempotencyStore.fetch(session, keys),
      fetchRecalled(session, requests, replica.view.now),
    ]);
    if (!(await replica.catchUp(session, head))) return null;
    draft = new Draft(replica.view, newId);
    for (const write of recalled) draft.recall(write);
    first(draft);
    const outcomes = decideRequests(draft, replica.budget, idempotencyStore, requests);
    if (replica.isCorrupt) throw new CorruptMemory('A command failed halfway through a change to memory');
    await awaitInOrder(
      Promise.all([idempotencyStore.store(session, head.now), recordWaits(session, draft)]),
      storeChanges(session, draft.changes, auditEntriesOf(draft.stepsSince(0), recalled), commitId),
    );
    return outcomes;
  }

  try {
    const outcomes = await database.transaction('write', work);
    if (draft && draft.savepoint() > 0) replica.committed(commitId, draft.stepsSince(0));
    if (draft && outcomes) meter.countBatch(outcomes.length, draft.stepsSince(0));
    return outcomes;
  } catch (error) {
    if (!replica.isCorrupt) draft?.rollBack();
    throw error;
  }
}
