// Implements the `Ledger` interface on top of the engine and the queries in tables/.

import type { AuditEntry } from '../model/audit.ts';
import type { Change, Records } from '../model/change.ts';
import type { DemandRow, UnmetRequest } from '../model/demand.ts';
import type { LogOutput, LogPage, LogSource } from '../model/job-log.ts';
import { invalid, ParseError } from '../model/refusal.ts';
import type { CapacitySplit, PastUse, UsageRow } from '../model/usage.ts';
import { parseSelector, type Selector } from '../model/values/selectors.ts';
import type { Upload } from '../model/wire/uploads.ts';
import { WaitlistGoesFirst } from '../scheduler/reconcilers/waitlist/review.ts';
import type { View } from '../scheduler/state/draft.ts';
import { keepUsageForBudgets } from '../scheduler/transitions/usage.ts';
import type { Database } from './database.ts';
import { Engine } from './engine.ts';
import { overloaded } from './failures.ts';
import type { Ledger, Listener, WriteRequest } from './ledger.ts';
import type { Meter } from './meter.ts';
import type {
  AuditFilter,
  EventQuery,
  HistoryKind,
  HistoryQuery,
  LeaseScope,
  NoticeFilter,
  Page,
  PastUseQuery,
  ReportQuery,
  SplitQuery,
  UnmetPosition,
  UsageQuery,
} from './queries.ts';
import type { LoopOptions } from './read-write-loop.ts';
import { Replica } from './replica.ts';
import { readAudit } from './tables/audit.ts';
import { readEvents, readNoticed } from './tables/change-log.ts';
import type { Cursors } from './tables/cursors.ts';
import { listUnmet, readDemand, recordUnmet } from './tables/demand.ts';
import { findRecords, listFinishedLeases, listRecords } from './tables/history.ts';
import { appendLog, findLogTail, readLog } from './tables/job-logs.ts';
import type { Outbox } from './tables/outbox.ts';
import { readPastProviders, readPastUse, readUncountedUse } from './tables/past-use.ts';
import { readSplits } from './tables/splits.ts';
import { deleteUpload, listUploads, readUpload, storeUpload } from './tables/uploads.ts';
import { readUsage } from './tables/usage.ts';
import type { BatchOptions, Request } from './writing/batch.ts';

type LedgerOptions = BatchOptions & LoopOptions;

/** Every batch begins with the work that is due, so a tick only has to cause a batch. */
const TICK: Request = { queueGroup: 'system:tick', command: () => null };

function selectorOf(where = ''): Selector {
  try {
    return parseSelector(where);
  } catch (error) {
    throw error instanceof ParseError ? invalid('where', error.message) : error;
  }
}

class DatabaseLedger implements Ledger {
  readonly cursors: Cursors;
  readonly outbox: Outbox;
  readonly meter: Meter;
  private readonly engine: Engine;
  private readonly queueGroup: string;
  private hasCountedPastUse = false;

  constructor(engine: Engine, queueGroup: string) {
    this.engine = engine;
    this.queueGroup = queueGroup;
    this.cursors = engine.cursors;
    this.outbox = engine.outbox;
    this.meter = engine.writer.meter;
  }

  queued(): number {
    return this.engine.writer.queued;
  }

  inQueueGroup(queueGroup: string): Ledger {
    return new DatabaseLedger(this.engine, queueGroup);
  }

  search<T>(reads: () => Promise<T>): Promise<T> {
    return this.engine.searches.run(this.queueGroup, reads);
  }

  withCopy<T>(reads: () => Promise<T>): Promise<T> {
    return this.engine.copies.run(this.queueGroup, reads);
  }

  async read<T>(look: (view: View) => T): Promise<T> {
    this.engine.requireOpen();
    return this.engine.loop.read(this.queueGroup, look);
  }

  async write<T>(request: WriteRequest<T>): Promise<T> {
    this.engine.requireOpen();
    if (!this.engine.writer.canAdd(request.queueGroup)) throw overloaded();
    // Each batch begins with the due work, so the waitlist gets further with every try.
    return (this.engine.loop.write(request as Request) as Promise<T>).catch((error: unknown) =>
      error instanceof WaitlistGoesFirst ? this.write(request) : Promise.reject(error),
    );
  }

  peek(): View {
    return this.engine.replica.view;
  }

  requireReady(): Promise<void> {
    const { clockWatch } = this.engine.replica;
    return this.readThenQuery(
      () => clockWatch?.doubt ?? clockWatch?.standstill,
      async (database, refusal) => (refusal ? Promise.reject(refusal) : database.requireWritable?.()),
    );
  }

  async tick(): Promise<void> {
    this.engine.requireOpen();
    // Only what was due at the first look counts, so that a busy site's tick still ends.
    let until = Infinity;
    const isWaiting = (view: View): boolean => {
      until = Math.min(until, view.now);
      return this.engine.writer.dueWork.isWaiting({ ...view, now: until });
    };
    while (!this.engine.isClosed && (await this.engine.loop.read(TICK.queueGroup, isWaiting))) {
      if (!this.engine.isClosed) await this.engine.loop.write(TICK);
    }
    if (!this.hasCountedPastUse && !this.engine.isClosed) await this.countPastUse();
  }

  /** Earlier versions left the use from before a budget was given out of that budget. This brings it in, once. */
  private async countPastUse(): Promise<void> {
    const uncounted = await this.readThenQuery(
      ({ state, now }) => ({ projects: [...state.records.projects.values()], now }),
      (database, { projects, now }) => readUncountedUse(database, projects, now),
    );
    for (const recallUsage of uncounted) {
      await this.write({
        queueGroup: TICK.queueGroup,
        recallUsage,
        command(draft) {
          const project = draft.state.records.projects.get(recallUsage.project);
          if (project) keepUsageForBudgets(draft, project);
        },
      });
    }
    this.hasCountedPastUse = true;
  }

  find<K extends HistoryKind>(kind: K, id: string): Promise<Records[K] | undefined> {
    return this.readThenQuery(
      ({ state }) => state.records[kind].get(id),
      async (session, live) => live ?? (await findRecords(session, kind, [id]))[0],
    );
  }

  async list<K extends HistoryKind>(kind: K, query: HistoryQuery<K>): Promise<Page<Records[K]>> {
    const selector = selectorOf(query.where);
    return this.readThenQuery(
      ({ state }) => state.seq,
      async (session, seq) => ({ ...(await listRecords(session, kind, query, selector)), seq }),
    );
  }

  pastUse(query: PastUseQuery): Promise<PastUse[]> {
    return this.readThenQuery(
      () => undefined,
      (session) => readPastUse(session, query),
    );
  }

  pastProviders(user: string, from: number): Promise<string[]> {
    return this.readThenQuery(
      () => undefined,
      (session) => readPastProviders(session, user, from),
    );
  }

  finishedLeases(scope: LeaseScope, from: number, limit: number): Promise<Records['leases'][]> {
    return this.readThenQuery(
      () => undefined,
      (session) => listFinishedLeases(session, scope, from, limit),
    );
  }

  events(query: EventQuery): Promise<Page<Change>> {
    return this.readThenQuery(
      ({ state }) => state.seq,
      (session, seq) => readEvents(session, query, seq),
    );
  }

  notices(filter: NoticeFilter): Promise<Page<Change>> {
    return this.readThenQuery(
      ({ state }) => state.seq,
      (session, seq) => readNoticed(session, filter, seq),
    );
  }

  usage(query: UsageQuery): Promise<UsageRow[]> {
    return this.readThenQuery(
      () => undefined,
      (session) => readUsage(session, query),
    );
  }

  audit(filter: AuditFilter): Promise<Page<AuditEntry>> {
    return this.readThenQuery(
      ({ state }) => state.seq,
      (session, seq) => readAudit(session, filter, seq),
    );
  }

  recordUnmet(requestsIn: (view: View) => readonly UnmetRequest[]): Promise<void> {
    return this.readThenQuery(requestsIn, recordUnmet);
  }

  unmet(query: ReportQuery, after: UnmetPosition | undefined, limit: number): Promise<UnmetRequest[]> {
    return this.readThenQuery(
      () => undefined,
      (session) => listUnmet(session, query, after, limit),
    );
  }

  demand(query: ReportQuery): Promise<DemandRow[]> {
    return this.readThenQuery(
      () => undefined,
      (session) => readDemand(session, query),
    );
  }

  splits(query: SplitQuery): Promise<CapacitySplit[]> {
    return this.readThenQuery(
      () => undefined,
      (session) => readSplits(session, query),
    );
  }

  appendLog(sourceIn: (view: View) => LogSource, output: LogOutput): Promise<number> {
    return this.readThenQuery(
      (view) => ({ source: sourceIn(view), now: view.now }),
      (database, { source, now }) => appendLog(database, source, output, now),
    );
  }

  readLog(job: string, from: number, limit: number): Promise<LogPage> {
    return this.readThenQuery(
      () => undefined,
      (session) => readLog(session, job, from, limit),
    );
  }

  findLogTail(job: string, bytes: number): Promise<number> {
    return this.readThenQuery(
      () => undefined,
      (session) => findLogTail(session, job, bytes),
    );
  }

  storeUpload(
    actor: string,
    ownerIn: (view: View) => string,
    upload: Pick<Upload, 'id' | 'bytes'>,
    data: string,
  ): Promise<Upload> {
    return this.readThenQuery(
      (view) => ({ owner: ownerIn(view), time: view.now, seq: view.state.seq }),
      (database, { owner, time, seq }) =>
        storeUpload(database, { seq, time, actor }, { ...upload, owner, time }, data),
    );
  }

  listUploads(owner: string): Promise<Upload[]> {
    return this.readThenQuery(
      () => undefined,
      (session) => listUploads(session, owner),
    );
  }

  readUpload(id: string): Promise<string | undefined> {
    return this.readThenQuery(
      () => undefined,
      (session) => readUpload(session, id),
    );
  }

  deleteUpload(actor: string, upload: Upload): Promise<boolean> {
    return this.readThenQuery(
      ({ state, now }) => ({ seq: state.seq, time: now, actor }),
      (database, author) => database.transaction('write', (session) => deleteUpload(session, author, upload)),
    );
  }

  subscribe(listener: Listener): () => void {
    return this.engine.replica.subscribers.add(listener);
  }

  close(): Promise<void> {
    return this.engine.close();
  }

  /** Reads memory and then queries the tables. The tables are never behind memory. */
  private readThenQuery<Seen, T>(
    look: (view: View) => Seen,
    query: (database: Database, seen: Seen) => Promise<T>,
  ): Promise<T> {
    const { engine, queueGroup } = this;
    return engine.track(
      this.read(look).then((seen) => engine.query(queueGroup, (database) => query(database, seen))),
    );
  }
}

/** Loads the live records of a migrated database. Closing the ledger leaves the database open. */
export async function openLedger(options: LedgerOptions): Promise<Ledger> {
  const replica = new Replica(options);
  await replica.load();
  return new DatabaseLedger(new Engine(options, replica), 'system');
}
