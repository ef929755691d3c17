import type { Dispatcher } from '../../delivery/dispatcher.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Logger } from '../../ledger/logger.ts';
import { tickAttempt } from '../tick-attempt.ts';
import type { Alarm } from './alarm.ts';
import { hasWebhooks, IDLE_MILLISECONDS, pauseMilliseconds, SOON_MILLISECONDS } from './pace.ts';

/** Sets the alarm now and after each change. Returns the tick, which sets it again however it ends. */
export function startTicker(
  ledger: Ledger,
  dispatcher: Dispatcher,
  alarm: Alarm,
  logger: Logger,
): () => Promise<void> {
  const attempt = tickAttempt(async () => {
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
    const didWork = await attempt();
    await alarm.ringWithin(didWork ? pauseMilliseconds(ledger.peek(), Date.now()) : IDLE_MILLISECONDS);
  };
}
