// Keeps this process's memory in step with the database, by loading the tables and following the change log.

import type { Policy } from '../model/bounds.ts';
import type { Write } from '../model/change.ts';
import type { Step, View } from '../scheduler/state/draft.ts';
import { State } from '../scheduler/state/state.ts';
import { ClockWatch } from './clock-watch.ts';
import type { Database, Session } from './database.ts';
import { describeError, isLockTimeout } from './failures.ts';
import { interned } from './intern.ts';
import type { Listener } from './ledger.ts';
import type { Logger } from './logger.ts';
import { MemoryBudget } from './memory-budget.ts';
import { readChanges } from './tables/change-log.ts';
import { type Clock, type Head, lockHead, readHead } from './tables/head.ts';
import { minimumLiveWeight, readLiveRecords } from './tables/live-records.ts';

const LOCK_RETRY_MILLISECONDS = 4000;

/**
 * Decides whether to try for the head's lock again, by telling a busy head from a stuck one.
 *
 * Each wait for the lock is brief and begins at the back of the queue, so many in a row can fail on a healthy
 * site. Failed waits therefore count only while no other process commits either.
 */
class LockRetry {
  private stall: { readonly seq: number; readonly sinceMs: number; lastMs: number } | undefined;

  /** Records a wait that failed while the head was at `seq`, and returns whether to wait again. */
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

/**
 * Calls listeners when memory moves to another committed change. A listener that throws does not affect the
 * others.
 */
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

  announce(seq: number, steps: readonly Step[] | null): void {
    if (seq === this.seq && steps) return;
    // A catch-up that failed halfway has moved memory without a word, and leaves a gap.
    const unbroken = steps?.length === seq - this.seq ? steps : null;
    this.seq = seq;
    for (const listener of this.listeners) {
      try {
        listener(seq, unbroken);
      } catch (error) {
        this.logger.error('A subscriber failed', { error: describeError(error) });
      }
    }
  }
}

const CATCH_UP_ROWS = 2000;
/** Where memory is fixed, the rows that wait to be applied must be a small part of it. */
const BOUNDED_PAGE_ROWS = 200;

/** A longer catch-up does not keep its changes for the subscribers, because they would all be in memory at once. */
const ANNOUNCED_PAGES = 10;

export interface ReplicaOptions {
  readonly database: Database;
  readonly logger: Logger;
  readonly policy: Policy;
  /** Replaces the database's clock, for tests and replays. */
  readonly clock?: Clock | undefined;
  /** Counts seconds from any start, and cannot be set. Without it, a step of the database's clock is believed. */
  readonly steadyClock?: Clock | undefined;
}

/**
 * The scheduler's state, which also tracks its memory budget and whether it is corrupt. An exception inside
 * `apply` leaves the indexes half changed, which no rollback can repair.
 */
class WatchedState extends State {
  isCorrupt = false;
  /** This is null if the site has no bound, and records are then not weighed. */
  readonly budget: MemoryBudget | null;

  constructor({ maxLiveLeases, isMemoryFixed }: Policy) {
    super();
    this.budget = maxLiveLeases === null ? null : new MemoryBudget(maxLiveLeases, isMemoryFixed);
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
  readonly clockWatch: ClockWatch | undefined;
  private readonly options: ReplicaOptions;
  private readonly lockRetry = new LockRetry();
  private state: WatchedState;
  private commitId: string | null = null;
  private now = 0;
  /** The commit that memory was at when the database last failed. A commit that succeeds clears it. */
  private lastConfirmed: Pick<Head, 'commitId'> | undefined;

  constructor(options: ReplicaOptions) {
    this.options = options;
    this.clockWatch = options.steadyClock && new ClockWatch(options.steadyClock, options.logger);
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

  /** Records that memory now equals what this commit left in the database. */
  committed(commitId: string | null, steps: readonly Step[] | null): void {
    this.commitId = commitId;
    this.subscribers.announce(this.state.seq, steps);
  }

  /**
   * Records that a call has failed. Returns true if its callers should keep waiting, as they do for a busy
   * head.
   *
   * A cancel or a restart can cut short a commit's wait for the standby. That commit is then visible,
   * although a failover would lose it. So after any other failure, new commits must be confirmed before they
   * are read.
   */
  async mayRetryAfter(error: unknown): Promise<boolean> {
    const { database, clock } = this.options;
    const head = isLockTimeout(error) && (await readHead(database, clock).catch(() => undefined));
    if (head) return this.lockRetry.shouldRetry(head.seq);
    this.lastConfirmed ??= { commitId: this.commitId };
    return false;
  }

  /**
   * Records that a transaction which locked the head has committed. The standby then has every earlier
   * commit.
   */
  confirm(): void {
    this.lastConfirmed = undefined;
    this.lockRetry.reset();
  }

  /** Locks the head for a batch. It throws if the database's clock cannot be trusted with a decision. */
  async lockHead(session: Session): Promise<Head> {
    const head = await this.fetchHead(lockHead, session);
    const doubt = this.clockWatch?.doubt;
    if (doubt) throw doubt;
    return head;
  }

  private fetchHead(query: typeof readHead, session: Session): Promise<Head> {
    const fetch = (): Promise<Head> => query(session, this.options.clock);
    return this.clockWatch?.watch(fetch) ?? fetch();
  }

  /** Makes memory hold every change that was committed before the call. */
  async refresh(): Promise<void> {
    const { database, clock, logger } = this.options;
    const head = await this.fetchHead(readHead, database);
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
    // Memory that is bounded may not hold two copies, so the old one goes first.
    if (budget) this.state = Object.assign(new WatchedState(policy), { isCorrupt: true });
    const head = await this.options.database.transaction('snapshot', async (snapshot) => {
      if (budget?.isFixed && budget.cannotHold(await minimumLiveWeight(snapshot)))
        throw budget.overrunRefusal();
      const take = (write: Write): void => {
        state.apply(write);
        if (budget?.isOverrun) throw budget.overrunRefusal();
      };
      await readLiveRecords(snapshot, take, budget?.isFixed ? BOUNDED_PAGE_ROWS : undefined);
      return this.fetchHead(readHead, snapshot);
    });
    state.seq = head.seq;
    this.state = state;
    this.now = head.now;
    this.committed(head.commitId, null);
  }

  /**
   * Applies the change log up to `head`. Returns false if memory must be loaded afresh instead.
   *
   * Each page starts with the last change that memory already has, as a check:
   * - If that change is missing, the log was pruned past this process.
   * - If it belongs to another commit, the database was restored and has had other changes since.
   */
  async catchUp(session: Session, head: Head): Promise<boolean> {
    const { state } = this;
    const pageRows = state.budget?.isFixed ? BOUNDED_PAGE_ROWS : CATCH_UP_ROWS;
    const steps: Step[] | null = head.seq - state.seq <= ANNOUNCED_PAGES * pageRows ? [] : null;
    while (state.seq < head.seq && !state.isCorrupt) {
      const from = state.seq;
      const changes = await readChanges(session, from, Math.min(head.seq, from + pageRows));
      if (from > 0 && changes.shift()?.commitId !== this.commitId) return false;
      for (const change of changes) {
        if (change.seq !== state.seq + 1 || state.budget?.isOverrun) return false;
        const undo = state.apply(interned(change));
        steps?.push({ change, undo });
        state.seq = change.seq;
        this.commitId = change.commitId;
      }
      if (state.seq === from) return false;
    }
    if (state.isCorrupt || state.seq !== head.seq || this.commitId !== head.commitId) return false;
    this.now = head.now;
    this.committed(head.commitId, steps);
    return true;
  }
}
