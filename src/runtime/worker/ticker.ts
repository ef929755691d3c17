// A Worker has no timer that outlives a request, so the Durable Object's alarm drives the tick.

import type { AlarmStorage } from 'cloudflare:workers';
import type { Dispatcher } from '../../delivery/dispatcher.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Logger } from '../../ledger/logger.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { loggedTick } from '../logged-tick.ts';

/** An alarm that is overdue by this long counts as lost, and is set again. */
const LOST_AFTER_MILLISECONDS = 10_000;

/**
 * Wraps the object's one alarm. It only ever moves the alarm earlier, so that a later reason to wake never
 * displaces an earlier one.
 */
export class Alarm {
  private readonly storage: AlarmStorage;
  private ringsAtMs = Infinity;

  constructor(storage: AlarmStorage) {
    this.storage = storage;
  }

  /** Records that the alarm has rung, so that it can be set again. */
  hasRung(): void {
    this.ringsAtMs = Infinity;
  }

  async ringWithin(milliseconds: number): Promise<void> {
    const nowMs = Date.now();
    const isLost = this.ringsAtMs < nowMs - LOST_AFTER_MILLISECONDS;
    if (this.ringsAtMs <= nowMs + milliseconds && !isLost) return;
    this.ringsAtMs = nowMs + milliseconds;
    // No reply need wait for this to be stored: the cron trigger makes up for a lost alarm.
    await this.storage.setAlarm(this.ringsAtMs, { allowUnconfirmed: true });
  }
}

/** Changes are collected for this long, so that a busy site does not tick after every batch. */
const SOON_MILLISECONDS = 100;
/** Deliveries count their retries and claims in seconds. */
const DELIVERING_MILLISECONDS = 1000;
/** An idle site still ticks this often, because only a query shows what another process has written. */
const IDLE_MILLISECONDS = 2000;

function hasWebhooks({ state }: View): boolean {
  return state.records.subscriptions.size > 0;
}

/**
 * Returns how long the next tick can wait.
 *
 * Due times are on the database's clock, which `view` has in whole seconds. The Worker's own clock, `nowMs`,
 * may be wrong, so it is used only to choose a moment within that second.
 */
export function pauseMilliseconds(view: View, nowMs: number): number {
  const dueMs = view.state.agenda.next * 1000;
  const mostMs = dueMs - view.now * 1000;
  const untilDueMs = Math.min(Math.max(dueMs - nowMs, mostMs - 1000), mostMs);
  const longestMs = hasWebhooks(view) ? DELIVERING_MILLISECONDS : IDLE_MILLISECONDS;
  return Math.min(Math.max(untilDueMs, SOON_MILLISECONDS), longestMs);
}

/** Sets the alarm now and after each change. Returns the tick, which sets it again however it ends. */
export function startTicker(
  ledger: Ledger,
  dispatcher: Dispatcher,
  alarm: Alarm,
  logger: Logger,
): () => Promise<void> {
  const attempt = loggedTick(async () => {
    await ledger.tick();
    if (hasWebhooks(ledger.peek())) await dispatcher.tick();
  }, logger);

  function afterChange(): void {
    const view = ledger.peek();
    alarm
      .ringWithin(hasWebhooks(view) ? SOON_MILLISECONDS : pauseMilliseconds(view, Date.now()))
      .catch((error: unknown) => logger.error('The alarm could not be set', { error }));
  }

  ledger.subscribe(afterChange);
  afterChange();
  return async () => {
    const succeeded = await attempt();
    await alarm.ringWithin(succeeded ? pauseMilliseconds(ledger.peek(), Date.now()) : IDLE_MILLISECONDS);
  };
}
