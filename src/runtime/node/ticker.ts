import { schedule } from 'node-cron';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Logger } from '../../ledger/logger.ts';
import { Refusal } from '../../model/refusal.ts';

const EVERY_SECOND = '* * * * * *';

/** Ticks each second until the returned function is called. A failed tick is logged, and the next one runs. */
export function startTicker(ledger: Pick<Ledger, 'tick'>, logger: Logger): () => Promise<void> {
  let running: Promise<void> | null = null;
  let isFailing = false;

  async function attempt(): Promise<void> {
    try {
      await ledger.tick();
      if (isFailing) logger.info('The tick works again');
      isFailing = false;
    } catch (error) {
      // An outage is worth one line, not one a second.
      if (!(error instanceof Refusal)) logger.error('The tick failed', { error });
      else if (!isFailing) logger.warn('The tick is waiting for the database', { cause: error.message });
      isFailing = true;
    }
  }

  function tick(): void {
    running ??= attempt().finally(() => {
      running = null;
    });
  }

  const task = schedule(EVERY_SECOND, tick, { timezone: 'UTC', suppressMissedWarning: true });
  // node-cron skips a second for which the process was busy; what fell due in it is only the more urgent.
  task.on('execution:missed', tick);
  tick();
  return async () => {
    await task.destroy();
    await running;
  };
}
