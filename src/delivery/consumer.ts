// Delivers the events of the change log to one consumer, such as a webhook, and keeps its place with a
// cursor.

import { describeError } from '../ledger/failures.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Logger } from '../ledger/logger.ts';
import type { EventFilter } from '../ledger/queries.ts';
import type { Topic } from '../ledger/tables/cursors.ts';
import type { Change } from '../model/change.ts';
import type { Cursor } from '../model/delivery.ts';
import { Refusal } from '../model/refusal.ts';
import type { View } from '../scheduler/state/draft.ts';

/** A receiver of events, which gets them in order and at least once. */
export interface Consumer {
  /** The name of its cursor. */
  readonly name: string;
  /** A new consumer gets the events after this change. */
  readonly start: number;
  /** The part of the selection that the database can do. */
  readonly filter: Omit<EventFilter, 'driver'>;
  /** Returns those of the filtered events that the consumer wants. */
  select(view: View, changes: readonly Change[]): readonly Change[];
  /** Whether the consumer still exists, so that events may be sent to it. */
  isOpen(view: View): boolean;
  /**
   * Sends one event. Unless the receiver took it, this rejects with a message for the consumer's owner. It
   * gives up when `signal` aborts.
   */
  send(change: Change, signal: AbortSignal): Promise<void>;
}

/** A receiver did not take an event, and said when to try again. `Infinity` means never. */
export class Deferral extends Error {
  readonly seconds: number;

  constructor(message: string, seconds: number) {
    super(message);
    this.seconds = seconds;
  }
}

/** Whether a consumer's filter lets through the events on a topic. */
export function follows(
  { filter: { types, projects } }: Consumer,
  { type, project, isGrant }: Topic,
): boolean {
  if (types && !types.includes(type)) return false;
  return projects === null || (!isGrant && (project === null || projects.includes(project)));
}

/**
 * A process claims a consumer for this long, and keeps extending the claim. So a dead or frozen process
 * delays a consumer no longer than this.
 */
export const CLAIM_SECONDS = 6;
const LONGEST_BACKOFF_SECONDS = 300;
const EVENTS_PER_PAGE = 100;
const RELEASED = { claimant: null, dueAt: null } as const;

/** What the runs of one process share. */
export interface RunContext {
  readonly ledger: Ledger;
  readonly logger: Logger;
  readonly claimant: string;
  /** Once this signal aborts, nothing more is sent. */
  readonly stopping: AbortSignal;
  /** Makes the runs' database calls one at a time, so that they never crowd out requests. */
  serially<T>(call: () => Promise<T>): Promise<T>;
}

/** Another process has moved the cursor, so that process now delivers to the consumer. */
class CursorMoved extends Error {}

/**
 * Delivers the events that wait for one consumer, until none is left or a try fails. The claim is taken only
 * to send.
 */
class Run {
  private readonly context: RunContext;
  private readonly consumer: Consumer;
  private readonly cutOff: AbortSignal;
  private cursor: Cursor;

  constructor(context: RunContext, consumer: Consumer, cursor: Cursor, cutOff: AbortSignal) {
    this.context = context;
    this.consumer = consumer;
    this.cursor = cursor;
    this.cutOff = cutOff;
  }

  /** Returns the time at which the next try is due, or null if none is. */
  async deliverAll(): Promise<number | null> {
    while (!this.context.stopping.aborted) {
      const { changes, through, isLast } = await this.nextPage();
      for (const change of changes) if (!(await this.deliver(change))) return this.release();
      const { position, failures, dueAt } = this.cursor;
      if (through > position || failures > 0 || dueAt !== null)
        await this.save({ position: Math.max(through, position), failures: 0, ...RELEASED });
      if (isLast) return null;
    }
    return this.release();
  }

  private async nextPage(): Promise<{ changes: readonly Change[]; through: number; isLast: boolean }> {
    const { ledger, serially } = this.context;
    const query = { ...this.consumer.filter, after: this.cursor.position, limit: EVENTS_PER_PAGE };
    try {
      const { items, next, seq } = await serially(() => ledger.events(query));
      const changes = items.length > 0 ? await ledger.read((view) => this.consumer.select(view, items)) : [];
      return { changes, through: next ?? seq, isLast: next === null };
    } catch (error) {
      if (!(error instanceof Refusal && error.code === 'gone' && (await this.skipPruned()))) throw error;
      return this.nextPage();
    }
  }

  /**
   * Moves the cursor past the changes that were pruned, and records the gap. Returns false if there is no
   * gap.
   */
  private async skipPruned(): Promise<boolean> {
    const { ledger, logger, serially } = this.context;
    const after = this.cursor.position;
    const through = await serially(() => ledger.cursors.prunedThrough());
    if (through <= after) return false;
    await this.save({ position: through, missed: { time: await this.now(), after, through } });
    logger.warn('Events were pruned before their delivery', { feed: this.consumer.name, after, through });
    return true;
  }

  /** Sends an event, and returns whether the receiver took it. */
  private async deliver(change: Change): Promise<boolean> {
    const { ledger, claimant, stopping } = this.context;
    if (this.cursor.claimant !== claimant)
      await this.save({ claimant, dueAt: (await this.now()) + CLAIM_SECONDS });
    if (!(await ledger.read((view) => this.consumer.isOpen(view))) || stopping.aborted) return false;
    try {
      await this.consumer.send(change, this.cutOff);
    } catch (error) {
      if (!this.cutOff.aborted) await this.backOff(error);
      return false;
    }
    const now = await this.now();
    await this.save({ position: change.seq, failures: 0, deliveredAt: now, dueAt: now + CLAIM_SECONDS });
    return true;
  }

  private async backOff(error: unknown): Promise<void> {
    const { failures } = this.cursor;
    const [time, message] = [await this.now(), describeError(error)];
    const askedSeconds = error instanceof Deferral ? error.seconds : 0;
    const isFinal = askedSeconds === Infinity;
    const waitSeconds = Math.max(askedSeconds, Math.min(2 ** failures, LONGEST_BACKOFF_SECONDS));
    const dueAt = isFinal ? null : time + waitSeconds;
    const lastError = { time, message, ...(isFinal && { isFinal }) };
    await this.save({ claimant: null, dueAt, failures: failures + 1, lastError });
    // Only the first failure of an outage is logged.
    if (failures === 0 || isFinal)
      this.context.logger.warn('A delivery failed', { feed: this.consumer.name, cause: message });
  }

  private async release(): Promise<number | null> {
    if (this.cursor.claimant === this.context.claimant) await this.save(RELEASED);
    return this.cursor.dueAt;
  }

  private now(): Promise<number> {
    return this.context.ledger.read(({ now }) => now);
  }

  private async save(fields: Partial<Cursor>): Promise<void> {
    const { ledger, serially } = this.context;
    const saved = await serially(() => ledger.cursors.swap({ ...this.cursor, ...fields }));
    if (!saved) throw new CursorMoved();
    this.cursor = saved;
  }
}

/**
 * Delivers a consumer's events, if a try is due and no other process has claimed the consumer. Returns the
 * time at which to look again, or null if nothing waits.
 *
 * `cutOff` ends a send that is under way. That send does not count as a failed try.
 */
export async function runConsumer(
  context: RunContext,
  consumer: Consumer,
  now: number,
  cutOff: AbortSignal,
): Promise<number | null> {
  const { ledger, claimant, serially } = context;
  const cursor = await serially(() => ledger.cursors.read(consumer.name, consumer.start));
  if (cursor.lastError?.isFinal) return null;
  if (cursor.claimant !== claimant && cursor.dueAt !== null && cursor.dueAt > now)
    return cursor.claimant === null ? cursor.dueAt : now + 1;
  try {
    // A claim that is left over has lapsed, so it is made anew.
    return await new Run(context, consumer, { ...cursor, claimant: null }, cutOff).deliverAll();
  } catch (error) {
    if (error instanceof CursorMoved) return now + 1;
    throw error;
  }
}
