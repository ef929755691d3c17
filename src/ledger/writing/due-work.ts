import { tick } from '../../scheduler/engine.ts';
import type { Draft, View } from '../../scheduler/state/draft.ts';
import type { Logger } from '../logger.ts';

const DUE_PER_BATCH = 2000;

/** What the clock has made due. If a bug stops it, it rests for that second, so that requests still get through. */
export class DueWork {
  private readonly logger: Logger;
  private stuckAt = -Infinity;

  constructor(logger: Logger) {
    this.logger = logger;
  }

  isWaiting({ state, now }: View): boolean {
    return state.agenda.next <= now && this.stuckAt < now;
  }

  run(draft: Draft): void {
    if (!this.isWaiting(draft)) return;
    const before = draft.nextSeq;
    for (const error of tick(draft, DUE_PER_BATCH)) {
      this.logger.error('Due work failed', { error: error instanceof Error ? error.stack : String(error) });
    }
    if (draft.nextSeq === before) this.rest(draft.now);
  }

  rest(now: number): void {
    this.stuckAt = now;
  }
}
