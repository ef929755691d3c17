import type { Logger } from '../ledger/logger.ts';
import { Refusal } from '../model/refusal.ts';

/** Makes a tick that logs its failure, and resolves with whether it worked. */
export function loggedTick(tick: () => Promise<void>, logger: Logger): () => Promise<boolean> {
  let isFailing = false;
  return async () => {
    try {
      await tick();
      if (isFailing) logger.info('The tick works again');
      isFailing = false;
    } catch (error) {
      // An outage is worth one line, not one a second.
      if (!(error instanceof Refusal)) logger.error('The tick failed', { error });
      else if (!isFailing) logger.warn('The tick is waiting for the database', { cause: error.message });
      isFailing = true;
    }
    return !isFailing;
  };
}
