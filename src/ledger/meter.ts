// The numbers about writes that `/metrics` reports.

import { type Job, RECLAIM_ACTIONS } from '../model/job.ts';
import type { Step } from '../scheduler/state/draft.ts';

export class Histogram {
  readonly bounds: readonly number[];
  /** How many values were at most each bound, and above the one before. */
  readonly counts: number[];
  count = 0;
  sum = 0;

  constructor(bounds: readonly number[]) {
    this.bounds = bounds;
    this.counts = bounds.map(() => 0);
  }

  observe(value: number): void {
    const index = this.bounds.findIndex((bound) => value <= bound);
    if (index >= 0) (this.counts[index] as number)++;
    this.count++;
    this.sum += value;
  }
}

/**
 * Counts what this process has committed. It leaves out changes that the process catches up on, so that the
 * counts of a site's processes add up.
 */
export class Meter {
  readonly batchRequests = new Histogram([1, 2, 5, 10, 20, 50, 100, 200, 500]);
  readonly activationLagSeconds = new Histogram([0, 1, 2, 5, 15, 60, 300, 900, 3600]);
  readonly reclaims = new Map<Job['onReclaim'], number>(RECLAIM_ACTIONS.map((action) => [action, 0]));
  changes = 0;

  countBatch(requests: number, steps: readonly Step[]): void {
    this.batchRequests.observe(requests);
    this.changes += steps.length;
    for (const step of steps) this.countStep(step);
  }

  private countStep({ change, undo }: Step): void {
    if (change.kind === 'leases' && undo.kind === 'leases') {
      // An imported lease may have started before it was made here.
      const { activeSince, start, createdAt } = change.record;
      if (activeSince !== null && undo.record.activeSince === null)
        this.activationLagSeconds.observe(activeSince - Math.max(start, createdAt));
    } else if (change.kind === 'jobs' && undo.kind === 'jobs') {
      const { reclaims, onReclaim } = change.record;
      if (reclaims > undo.record.reclaims)
        this.reclaims.set(onReclaim, (this.reclaims.get(onReclaim) ?? 0) + 1);
    }
  }
}
