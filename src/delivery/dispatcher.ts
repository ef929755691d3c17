import { describeError } from '../ledger/failures.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Logger } from '../ledger/logger.ts';
import { Refusal } from '../model/refusal.ts';
import type { View } from '../scheduler/state/draft.ts';
import { CLAIM_SECONDS, type Consumer, follows, type RunContext, runConsumer } from './consumer.ts';

/** Every consumer gets a run this often, which keeps the cursor of an idle one ahead of the log's pruning. */
const SWEEP_SECONDS = 600;
const PAUSE_AFTER_ERROR_SECONDS = 5;
const GRACE_MILLISECONDS = 2000;

interface DispatcherOptions {
  readonly ledger: Ledger;
  readonly logger: Logger;
  readonly consumersIn: (view: View) => readonly Consumer[];
}

/** Returns a function that runs the calls given to it one after another. */
function oneAtATime(): RunContext['serially'] {
  let last: Promise<unknown> = Promise.resolve();
  return (call) => {
    const result = last.then(call);
    last = result.catch(() => {});
    return result;
  };
}

/**
 * Starts a run of deliveries for each consumer that has events waiting. Every process has a dispatcher.
 *
 * Runs are concurrent, so a slow receiver delays no other. One query of the log serves all consumers, so an
 * idle consumer costs nothing.
 */
export class Dispatcher {
  private readonly consumersIn: DispatcherOptions['consumersIn'];
  private readonly context: RunContext;
  private readonly stopping = new AbortController();
  private readonly inOrder = oneAtATime();
  private readonly runs = new Map<string, { done: Promise<void>; cutOff: AbortController }>();
  /** The time at which to look at each consumer that may have events waiting. */
  private readonly dueAt = new Map<string, number>();
  private seenSeq = 0;
  private sweepAt = 0;

  constructor({ ledger, logger, consumersIn }: DispatcherOptions) {
    this.consumersIn = consumersIn;
    const claimant = crypto.randomUUID();
    this.context = { ledger, logger, claimant, stopping: this.stopping.signal, serially: oneAtATime() };
  }

  /** Starts the runs that are due, and does not wait for them. Call it at least once a second. */
  tick(): Promise<void> {
    return this.inOrder(async () => {
      const { ledger, claimant } = this.context;
      const { consumers, seq, now } = await ledger.read((view) => ({
        consumers: this.consumersIn(view),
        seq: view.state.seq,
        now: view.now,
      }));
      if (this.runs.size > 0)
        await ledger.cursors.extendClaims(claimant, now + CLAIM_SECONDS - 2, now + CLAIM_SECONDS);
      for (const { name } of await this.consumersWithEvents(consumers, seq, now))
        if (!this.dueAt.has(name)) this.dueAt.set(name, now);
      this.startDue(consumers, now);
    });
  }

  /** Resolves once the runs that are under way have ended. */
  async settled(): Promise<void> {
    await Promise.all(Array.from(this.runs.values(), ({ done }) => done));
  }

  /** Gives the sends under way a moment to finish, and then releases every claim. */
  async close(): Promise<void> {
    this.stopping.abort();
    const timer = setTimeout(() => {
      for (const { cutOff } of this.runs.values()) cutOff.abort();
    }, GRACE_MILLISECONDS);
    await this.inOrder(() => this.settled());
    clearTimeout(timer);
  }

  /**
   * Returns the consumers for which the log has new events. If the log went backwards it was restored, so all
   * consumers are returned.
   */
  private async consumersWithEvents(
    consumers: readonly Consumer[],
    seq: number,
    now: number,
  ): Promise<readonly Consumer[]> {
    const isSweep = now >= this.sweepAt || seq < this.seenSeq;
    const hasNews = !isSweep && consumers.length > 0 && seq > this.seenSeq;
    const topics = hasNews ? await this.context.ledger.cursors.topicsBetween(this.seenSeq, seq) : [];
    this.seenSeq = seq;
    if (isSweep) this.sweepAt = now + SWEEP_SECONDS;
    return isSweep
      ? consumers
      : consumers.filter((consumer) => topics.some((topic) => follows(consumer, topic)));
  }

  private startDue(consumers: readonly Consumer[], now: number): void {
    const byName = new Map(consumers.map((consumer) => [consumer.name, consumer]));
    for (const [name, dueAt] of this.dueAt) {
      if (dueAt > now || this.runs.has(name) || this.stopping.signal.aborted) continue;
      this.dueAt.delete(name);
      const consumer = byName.get(name);
      if (!consumer) continue;
      const cutOff = new AbortController();
      this.runs.set(name, { cutOff, done: this.run(consumer, now, cutOff.signal) });
    }
  }

  private async run(consumer: Consumer, now: number, cutOff: AbortSignal): Promise<void> {
    const dueAt = await runConsumer(this.context, consumer, now, cutOff).catch((error: unknown) => {
      // The ledger has logged the cause of a refusal.
      if (!(error instanceof Refusal))
        this.context.logger.error('A run of deliveries failed', {
          feed: consumer.name,
          error: describeError(error),
        });
      return now + PAUSE_AFTER_ERROR_SECONDS;
    });
    if (dueAt !== null) this.dueAt.set(consumer.name, dueAt);
    this.runs.delete(consumer.name);
  }
}
