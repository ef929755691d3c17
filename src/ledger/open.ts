import type { Change, Records } from '../model/change.ts';
import type { LogPage, LogSource, Output } from '../model/job-log.ts';
import { invalid, ParseError, Refusal } from '../model/refusal.ts';
import { parseSelector, type Selector } from '../model/selectors.ts';
import type { Split, UsageRow } from '../model/usage.ts';
import type { View } from '../scheduler/state/draft.ts';
import { Cursors } from './cursors.ts';
import type { Database, Session } from './database.ts';
import { overloaded, refusalFor } from './failures.ts';
import type {
  EventQuery,
  HistoryKind,
  HistoryQuery,
  Ledger,
  Page,
  UsageQuery,
  WriteRequest,
} from './ledger.ts';
import { Outbox } from './outbox.ts';
import { Replica } from './replica.ts';
import { readEvents } from './tables/changes.ts';
import { findRecords, listRecords } from './tables/history.ts';
import { appendLog, findLogTail, readLog } from './tables/job-logs.ts';
import { readSplits, type SplitQuery } from './tables/splits.ts';
import { readUsage } from './tables/usage.ts';
import { Turns } from './turns.ts';
import type { BatchOptions, Request } from './writing/batch.ts';
import { Writer } from './writing/writer.ts';

export type LedgerOptions = BatchOptions;

/** Every batch begins with what is due, so a tick only has to cause one. */
const TICK: Request = { lane: 'system:tick', command: () => null };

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
  private readonly options: LedgerOptions;
  private readonly replica: Replica;
  private readonly writer: Writer;
  private readonly turns: Turns;
  /** Calls that take several steps, which `close` waits for. */
  private readonly underway = new Set<Promise<unknown>>();
  private isClosed = false;

  constructor(options: LedgerOptions, replica: Replica) {
    this.options = options;
    this.replica = replica;
    this.writer = new Writer(options, replica);
    this.turns = new Turns(replica, this.writer, options.logger);
    const session: Session = { query: (...statement) => this.track(options.database.query(...statement)) };
    this.cursors = new Cursors(session);
    this.outbox = new Outbox(session);
  }

  async read<T>(look: (view: View) => T): Promise<T> {
    this.requireOpen();
    return this.turns.read(look);
  }

  async write<T>(request: WriteRequest<T>): Promise<T> {
    this.requireOpen();
    if (!this.writer.hasRoomIn(request.lane)) throw overloaded();
    return this.turns.write(request as Request) as Promise<T>;
  }

  peek(): View {
    return this.replica.view;
  }

  async tick(): Promise<void> {
    this.requireOpen();
    // Only what was due at the first look counts, so that a busy site's tick still ends.
    let until = Infinity;
    const isWaiting = (view: View): boolean => {
      until = Math.min(until, view.now);
      return this.writer.dueWork.isWaiting({ ...view, now: until });
    };
    while (!this.isClosed && (await this.turns.read(isWaiting))) {
      if (!this.isClosed) await this.turns.write(TICK);
    }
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

  events(query: EventQuery): Promise<Page<Change>> {
    return this.readThenQuery(
      ({ state }) => state.seq,
      (session, seq) => readEvents(session, query, seq),
    );
  }

  usage(query: UsageQuery): Promise<UsageRow[]> {
    return this.readThenQuery(
      () => undefined,
      (session) => readUsage(session, query),
    );
  }

  splits(query: SplitQuery): Promise<Split[]> {
    return this.readThenQuery(
      () => undefined,
      (session) => readSplits(session, query),
    );
  }

  appendLog(sourceIn: (view: View) => LogSource, output: Output): Promise<number> {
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

  subscribe(listener: (seq: number) => void): () => void {
    return this.replica.subscribers.add(listener);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled([this.turns.drain(), ...this.underway]);
  }

  private requireOpen(): void {
    if (this.isClosed) throw new Refusal('unavailable', 'This server is shutting down; retry shortly');
  }

  /** Looks at memory, and then at the tables, which are never behind it. The tables need no turn. */
  private readThenQuery<Seen, T>(
    look: (view: View) => Seen,
    query: (database: Database, seen: Seen) => Promise<T>,
  ): Promise<T> {
    return this.track(this.read(look).then((seen) => query(this.options.database, seen)));
  }

  /** Makes `close` wait for a call, and turns its failure into a refusal. */
  private async track<T>(result: Promise<T>): Promise<T> {
    this.underway.add(result);
    try {
      return await result;
    } catch (error) {
      throw error instanceof Refusal ? error : refusalFor(error, this.options.logger);
    } finally {
      this.underway.delete(result);
    }
  }
}

/** Loads the live records of a migrated database. Closing the ledger leaves the database open. */
export async function openLedger(options: LedgerOptions): Promise<Ledger> {
  const replica = new Replica(options);
  await replica.load();
  return new DatabaseLedger(options, replica);
}
