import { notRun } from '../model/refusal.ts';
import type { Database, Session } from './database.ts';
import { refusalFor } from './failures.ts';
import { ConcurrencyLimiter } from './fairness.ts';
import type { Logger } from './logger.ts';
import { type LoopOptions, ReadWriteLoop } from './read-write-loop.ts';
import type { Replica } from './replica.ts';
import { Cursors } from './tables/cursors.ts';
import { Outbox } from './tables/outbox.ts';
import type { BatchOptions } from './writing/batch.ts';
import { Writer } from './writing/writer.ts';

/**
 * With this limit, all groups together leave some of the pool's ten connections for the head and for
 * delivery.
 */
const QUERIES_PER_GROUP = 4;
const HEAVY_QUERY_MILLISECONDS = 20;
/** A search holds its working memory from its first read to its last. */
const SEARCHES_PER_GROUP = 32;
/** A copy of the site takes as much memory as its indexes, so long work takes turns. */
const COPIES_PER_GROUP = 1;

/** Holds the parts of a ledger that all its queue groups share. */
export class Engine {
  readonly replica: Replica;
  readonly writer: Writer;
  readonly loop: ReadWriteLoop;
  readonly cursors: Cursors;
  readonly outbox: Outbox;
  readonly searches = new ConcurrencyLimiter(SEARCHES_PER_GROUP);
  readonly copies = new ConcurrencyLimiter(COPIES_PER_GROUP);
  isClosed = false;
  private readonly database: Database;
  private readonly queries = new ConcurrencyLimiter(QUERIES_PER_GROUP);
  private readonly logger: Logger;
  /** The calls under way that take several steps. `close` waits for them. */
  private readonly underway = new Set<Promise<unknown>>();

  constructor(options: BatchOptions & LoopOptions, replica: Replica) {
    this.database = options.database;
    this.logger = options.logger;
    this.replica = replica;
    this.writer = new Writer(options, replica);
    this.loop = new ReadWriteLoop(replica, this.writer, options);
    const session: Session = { query: (...statement) => this.track(options.database.query(...statement)) };
    this.cursors = new Cursors(session);
    this.outbox = new Outbox(session);
  }

  requireOpen(): void {
    if (this.isClosed) throw notRun('restarting', 'This server is shutting down; retry shortly');
  }

  /**
   * Runs a query of the tables when its queue group has its turn.
   *
   * Reading many rows delays each round trip of a batch of writes. So while others of its group wait, a slow
   * query keeps its slot until the next round of reads. Only a few slow queries then overlap any one batch.
   */
  query<T>(queueGroup: string, runQuery: (database: Database) => Promise<T>): Promise<T> {
    return this.queries.run(queueGroup, async () => {
      // Once the server is stopping, the clients of a long queue have been cut off already.
      if (this.queries.isWaiting(queueGroup)) this.requireOpen();
      const startedMs = performance.now();
      const result = await runQuery(this.database);
      const isHeavy = performance.now() - startedMs > HEAVY_QUERY_MILLISECONDS;
      if (isHeavy && this.queries.isWaiting(queueGroup)) await this.loop.read(queueGroup, () => undefined);
      return result;
    });
  }

  /** Makes `close` wait for a call, and turns its failure into a refusal. */
  async track<T>(result: Promise<T>): Promise<T> {
    this.underway.add(result);
    try {
      return await result;
    } catch (error) {
      throw refusalFor(error, this.logger);
    } finally {
      this.underway.delete(result);
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled([this.loop.drain(), ...this.underway]);
  }
}
