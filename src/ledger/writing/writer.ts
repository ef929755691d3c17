// Queues write requests, commits them in batches, and sends their replies.

import { tick } from '../../scheduler/engine.ts';
import type { Draft, View } from '../../scheduler/state/draft.ts';
import { describeError, isDataError, refusalFor } from '../failures.ts';
import { FairQueue } from '../fairness.ts';
import type { Logger } from '../logger.ts';
import { Meter } from '../meter.ts';
import type { Replica } from '../replica.ts';
import { prune } from '../tables/pruning.ts';
import { type BatchOptions, CorruptMemory, commitBatch, type Outcome, type Request } from './batch.ts';

/** This is long enough for a batch to get the lock from a nearby database. */
const HEAD_START_MILLISECONDS = 2;

/**
 * Replies that are ready to go. Sending them, and reading the requests that follow, is as much work as
 * deciding a batch. Giving the next batch a head start lets that work be done while the database stores it.
 *
 *     this process   | decide B | reply A  | decide C | reply B  |
 *     the database              | store B  |          | store C  |
 */
class ResponseBuffer {
  private readonly replies: (() => void)[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;

  add(reply: () => void): void {
    this.replies.push(reply);
  }

  sendSoon(): void {
    this.timer ??= setTimeout(() => this.send(), HEAD_START_MILLISECONDS);
  }

  send(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const reply of this.replies.splice(0)) reply();
  }
}

const DUE_PER_BATCH = 2000;

/**
 * Runs the work that the clock has made due. If a bug stops that work, it pauses for the rest of the second,
 * so that requests still get through.
 */
class DueWork {
  private readonly logger: Logger;
  private pausedAt = -Infinity;

  constructor(logger: Logger) {
    this.logger = logger;
  }

  isWaiting({ state, now }: View): boolean {
    return state.agenda.next <= now && this.pausedAt < now;
  }

  run(draft: Draft): void {
    if (!this.isWaiting(draft)) return;
    const before = draft.nextSeq;
    for (const error of tick(draft, DUE_PER_BATCH)) {
      this.logger.error('Due work failed', { error: error instanceof Error ? error.stack : String(error) });
    }
    if (draft.nextSeq === before) this.pause(draft.now);
  }

  pause(now: number): void {
    this.pausedAt = now;
  }
}

const BATCH_REQUESTS = 500;
const PRUNE_EVERY_SECONDS = 60;

export const MAX_QUEUED_PER_GROUP = 5000;

interface Queued extends Request {
  readonly settle: (outcome: Outcome) => void;
}

/** Whether the batch certainly did not commit, because of something in it. */
function isCausedByBatch(error: unknown): boolean {
  return isDataError(error) || error instanceof CorruptMemory;
}

/**
 * Even a refusal is sent only after the commit, because it may depend on an earlier request of the same
 * batch.
 */
export class Writer {
  readonly dueWork: DueWork;
  readonly meter = new Meter();
  private readonly options: BatchOptions;
  private readonly replica: Replica;
  private readonly queue = new FairQueue<Queued>();
  private readonly responses = new ResponseBuffer();
  private pruneAt = 0;

  constructor(options: BatchOptions, replica: Replica) {
    this.options = options;
    this.replica = replica;
    this.dueWork = new DueWork(options.logger);
  }

  get isIdle(): boolean {
    return this.queue.size === 0;
  }

  get queued(): number {
    return this.queue.size;
  }

  canAdd(queueGroup: string): boolean {
    return this.queue.canAdd(queueGroup, 2 * MAX_QUEUED_PER_GROUP);
  }

  enqueue(request: Request): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const settle = (outcome: Outcome): void =>
        outcome.status === 'fulfilled' ? resolve(outcome.value) : reject(outcome.reason);
      this.queue.add({ settle, ...request });
    });
  }

  /**
   * Commits the next batch, or leaves it queued if another process has the head locked for now. If the
   * database cannot be reached, or the head stays locked, every queued request is refused.
   */
  async writeBatch(): Promise<void> {
    const batch = this.queue.next(this.options.batchRequests ?? BATCH_REQUESTS);
    try {
      await this.commit(batch, (draft) => this.dueWork.run(draft)).catch((error: unknown) => {
        if (!isCausedByBatch(error)) throw error;
        return this.commitSingly(batch);
      });
      await this.pruneIfDue();
    } catch (error) {
      if (!(await this.replica.mayRetryAfter(error))) this.refuse(this.queue.next(Infinity), error);
    }
  }

  private async commit(batch: readonly Queued[], first: (draft: Draft) => void): Promise<void> {
    let outcomes = await commitBatch(this.options, this.replica, this.meter, batch, first);
    if (!outcomes) {
      await this.replica.refresh();
      outcomes = await commitBatch(this.options, this.replica, this.meter, batch, first);
    }
    if (!outcomes) throw new Error('The change log does not lead to the head; run "leasehold check"');
    this.replica.confirm();
    for (const [index, outcome] of outcomes.entries()) this.finish(batch[index] as Queued, outcome);
    if (this.isIdle) this.responses.send();
    else this.responses.sendSoon();
  }

  /** Finds what made a batch fail, by committing first its due work and then each request alone. */
  private async commitSingly(batch: readonly Queued[]): Promise<void> {
    await this.commit([], (draft) => this.dueWork.run(draft)).catch((error: unknown) => {
      if (!isCausedByBatch(error)) throw error;
      this.options.logger.error('Due work could not be committed', { error: describeError(error) });
      this.dueWork.pause(this.replica.view.now);
    });
    for (const queued of batch) {
      await this.commit([queued], () => {}).catch((error: unknown) => {
        if (!isCausedByBatch(error)) throw error;
        this.refuse([queued], error);
      });
    }
  }

  private refuse(batch: readonly Queued[], error: unknown): void {
    const reason = error instanceof CorruptMemory ? error : refusalFor(error, this.options.logger);
    for (const queued of batch) this.finish(queued, { status: 'rejected', reason });
    this.responses.send();
  }

  private finish(queued: Queued, outcome: Outcome): void {
    this.queue.remove(queued);
    this.responses.add(() => queued.settle(outcome));
  }

  /** Pruning follows writes, outside the lock, so that an idle site writes nothing. */
  private async pruneIfDue(): Promise<void> {
    const { now, policy } = this.replica.view;
    if (now < this.pruneAt) return;
    this.pruneAt = now + PRUNE_EVERY_SECONDS;
    try {
      if (!(await prune(this.options.database, now, policy))) this.pruneAt = now;
    } catch (error) {
      this.options.logger.warn('Old changes could not be pruned', { error: describeError(error) });
    }
  }
}
