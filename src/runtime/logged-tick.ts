import type { Logger } from '../ledger/logger.ts';
import { Refusal } from '../model/refusal.ts';

/** Wraps `tick` in a function that logs a failure, and resolves with whether the tick worked. */
export function loggedTick(tick: () => Promise<void>, logger: Logger): () => Promise<boolean> {
  let isFailing = false;
  return async () => {
    try {
      await tick();
      if (isFailing) logger.info('The tick works again');
      isFailing = false;
    } catch (error) {
      // An outage of the database is logged once, and not every second.
      if (!(error instanceof Refusal)) logger.error('The tick failed', { error });
      else if (!isFailing) logger.warn('The tick is waiting for the database', { cause: error.message });
      isFailing = true;
    }
    return !isFailing;
  };
}
