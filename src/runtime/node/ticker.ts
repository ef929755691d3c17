import { schedule } from 'node-cron';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Logger } from '../../ledger/logger.ts';
import { tickAttempt } from '../tick-attempt.ts';

const EVERY_SECOND = '* * * * * *';

/** Ticks each second until the returned function is called. A failed tick is logged, and the next one runs. */
export function startTicker(ledger: Pick<Ledger, 'tick'>, logger: Logger): () => Promise<void> {
  const attempt = tickAttempt(() => ledger.tick(), logger);
  let running: Promise<unknown> | null = null;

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
