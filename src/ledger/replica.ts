import type { Policy } from '../model/bounds.ts';
import type { Write } from '../model/change.ts';
import type { View } from '../scheduler/state/draft.ts';
import { State } from '../scheduler/state/state.ts';
import type { Database, Session } from './database.ts';
import { describeError, isLockTimeout } from './failures.ts';
import { interned } from './intern.ts';
import type { Logger } from './logger.ts';
import { MemoryBudget } from './memory-budget.ts';
import { readChanges } from './tables/change-log.ts';
import { type Clock, type Head, lockHead, readHead } from './tables/head.ts';
import { minimumLiveWeight, readLiveRecords } from './tables/live-records.ts';

const LOCK_RETRY_MILLISECONDS = 4000;

/**
 * Tells a head that is busy from one that is stuck. Waits for it are brief, and each begins at the back of the
 * queue, so many in a row can fail on a healthy site. They count only while nobody else commits either.
 */
class LockRetry {
  private stall: { readonly seq: number; readonly sinceMs: number; lastMs: number } | undefined;

  /** Notes a wait that failed while the head was at `seq`, and says whether another is worth making. */
  shouldRetry(seq: number): boolean {
    const nowMs = performance.now();
    if (this.stall?.seq !== seq || nowMs - this.stall.lastMs > LOCK_RETRY_MILLISECONDS) {
      this.stall = { seq, sinceMs: nowMs, lastMs: nowMs };
    }
    this.stall.lastMs = nowMs;
    return nowMs - this.stall.sinceMs < LOCK_RETRY_MILLISECONDS;
  }

  reset(): void {
    this.stall = undefined;
  }
}

type Listener = (seq: number) => void;

/** Those who want to know when memory moves to another committed change. One that throws harms no other. */
class Subscribers {
  private readonly listeners = new Set<Listener>();
  private readonly logger: Logger;
  private seq = 0;

  constructor(logger: Logger) {
    this.logger = logger;
  }

  add(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  announce(seq: number): void {
    if (seq === this.seq) return;
    this.seq = seq;
    for (const listener of this.listeners) {
      try {
        listener(seq);
      } catch (error) {
        this.logger.error('A subscriber failed', { error: describeError(error) });
      }
    }
  }
}

const CATCH_UP_ROWS = 2000;
/** Where memory is bounded, rows that wait to be applied must be a small part of it. */
const BOUNDED_PAGE_ROWS = 200;

export interface ReplicaOptions {
  readonly database: Database;
  readonly logger: Logger;
  readonly policy: Policy;
  /** Replaces the database's clock, for tests and replays. */
  readonly clock?: Clock | undefined;
}

/** An exception inside `apply` leaves the indexes half changed, which no rollback can repair. */
class WatchedState extends State {
  isCorrupt = false;
  /** Null if the site has no bound, so that nothing is weighed. */
  readonly budget: MemoryBudget | null;

  constructor({ maxLiveLeases }: Policy) {
    super();
    this.budget = maxLiveLeases === null ? null : new MemoryBudget(maxLiveLeases);
  }

  override apply(write: Write): Write {
    try {
      const undo = super.apply(write);
      this.budget?.count(write, undo);
      return undo;
    } catch (error) {
      this.isCorrupt = true;
      throw error;
    }
  }
}

/** This process's copy of the live records, and its place in the change log. One caller uses it at a time. */
export class Replica {
  readonly subscribers: Subscribers;
  private readonly options: ReplicaOptions;
  private readonly lockRetry = new LockRetry();
  private state: WatchedState;
  private commitId: string | null = null;
  private now = 0;
  /** Where memory stood when the database last failed, unless a commit has succeeded since. */
  private lastConfirmed: Pick<Head, 'commitId'> | undefined;

  constructor(options: ReplicaOptions) {
    this.options = options;
    this.state = new WatchedState(options.policy);
    this.subscribers = new Subscribers(options.logger);
  }

  get view(): View {
    return { state: this.state, now: this.now, policy: this.options.policy };
  }

  get budget(): MemoryBudget | null {
    return this.state.budget;
  }

  get isCorrupt(): boolean {
    return this.state.isCorrupt;
  }

  /** Notes that memory, as it stands, is what this commit left in the database. */
  committed(commitId: string | null): void {
    this.commitId = commitId;
    this.subscribers.announce(this.state.seq);
  }

  /**
   * Notes that a call has failed, and says whether its callers should wait on, as they do for a busy head.
   *
   * A commit whose wait for the standby was cut short, by a cancel or a restart, can be seen although a
   * failover would lose it. So after any other failure, whatever is new must be confirmed first.
   */
  async mayRetryAfter(error: unknown): Promise<boolean> {
    const { database, clock } = this.options;
    const head = isLockTimeout(error) && (await readHead(database, clock).catch(() => undefined));
    if (head) return this.lockRetry.shouldRetry(head.seq);
    this.lastConfirmed ??= { commitId: this.commitId };
    return false;
  }

  /** Notes that a transaction which locked the head has committed. The standby then has all that came before it. */
  confirm(): void {
    this.lastConfirmed = undefined;
    this.lockRetry.reset();
  }

  /** Makes memory hold every change that was committed before the call. */
  async refresh(): Promise<void> {
    const { database, clock, logger } = this.options;
    const head = await readHead(database, clock);
    if (this.lastConfirmed && this.lastConfirmed.commitId !== head.commitId) {
      await database.transaction('write', (session) => lockHead(session, clock));
      this.confirm();
    }
    if (await this.catchUp(database, head)) return;
    logger.warn('Memory cannot be caught up from the change log; reloading', {
      from: this.state.seq,
      to: head.seq,
    });
    await this.load();
  }

  /** Replaces memory with one snapshot of the tables. */
  async load(): Promise<void> {
    const { policy } = this.options;
    const state = new WatchedState(policy);
    const { budget } = state;
    // Memory that is bounded cannot hold two copies, so the old one goes first.
    if (budget) this.state = Object.assign(new WatchedState(policy), { isCorrupt: true });
    const head = await this.options.database.transaction('snapshot', async (snapshot) => {
      if (budget?.cannotHold(await minimumLiveWeight(snapshot))) throw budget.overrunRefusal();
      const take = (write: Write): void => {
        state.apply(write);
        if (budget?.isOverrun) throw budget.overrunRefusal();
      };
      await readLiveRecords(snapshot, take, budget ? BOUNDED_PAGE_ROWS : undefined);
      return readHead(snapshot, this.options.clock);
    });
    state.seq = head.seq;
    this.state = state;
    this.now = head.now;
    this.committed(head.commitId);
  }

  /**
   * Applies the log up to `head`, or returns false if memory must be loaded afresh.
   *
   * Each page starts with the change that memory already ends on. If that is missing, the log was pruned
   * past us; if it belongs to another commit, the database was restored and has since taken another course.
   */
  async catchUp(session: Session, head: Head): Promise<boolean> {
    const { state } = this;
    const pageRows = state.budget ? BOUNDED_PAGE_ROWS : CATCH_UP_ROWS;
    while (state.seq < head.seq && !state.isCorrupt) {
      const from = state.seq;
      const changes = await readChanges(session, from, Math.min(head.seq, from + pageRows));
      if (from > 0 && changes.shift()?.commitId !== this.commitId) return false;
      for (const change of changes) {
        if (change.seq !== state.seq + 1 || state.budget?.isOverrun) return false;
        state.apply(interned(change));
        state.seq = change.seq;
        this.commitId = change.commitId;
      }
      if (state.seq === from) return false;
    }
    if (state.isCorrupt || state.seq !== head.seq || this.commitId !== head.commitId) return false;
    this.now = head.now;
    this.committed(head.commitId);
    return true;
  }
}
