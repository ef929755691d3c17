import { byProvider } from '../../model/allocation.ts';
import type { Job } from '../../model/job.ts';
import type { View } from '../state/draft.ts';

/** When the calendar takes a running job's place, whichever other jobs give way. */
export type Doom = (job: Job) => number;

/** It remembers its answers, so it serves only while no booking changes. */
export function doomIn({ state, now }: View): Doom {
  const known = new Map<Job, number>();
  return (job) => {
    let time = known.get(job);
    if (time !== undefined) return time;
    time = Infinity;
    for (const name of byProvider(job.run?.allocations ?? []).keys()) {
      const { claimed, loans } = state.inventory.get(name);
      const loan = loans.get(job.id);
      if (loan) time = Math.min(time, claimed.firstClash(now, time, loan.load));
    }
    known.set(job, time);
    return time;
  };
}
