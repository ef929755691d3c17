import type { View } from '../../scheduler/state/draft.ts';

/** Changes gather for this long, so that a busy site does not tick after every batch. */
export const SOON_MILLISECONDS = 100;
/** Deliveries count their retries and claims in seconds. */
const DELIVERING_MILLISECONDS = 1000;
/** Only a look at the database shows what another process has written. */
export const IDLE_MILLISECONDS = 2000;

export function hasWebhooks({ state }: View): boolean {
  return state.records.subscriptions.size > 0;
}

/**
 * How long the next tick can wait. Due times are by the database's clock, which `view` has in whole
 * seconds. The Worker's own clock, `nowMs`, only says where in that second it is, so it may be wrong.
 */
export function pauseMilliseconds(view: View, nowMs: number): number {
  const dueMs = view.state.agenda.next * 1000;
  const mostMs = dueMs - view.now * 1000;
  const untilDueMs = Math.min(Math.max(dueMs - nowMs, mostMs - 1000), mostMs);
  const longestMs = hasWebhooks(view) ? DELIVERING_MILLISECONDS : IDLE_MILLISECONDS;
  return Math.min(Math.max(untilDueMs, SOON_MILLISECONDS), longestMs);
}
