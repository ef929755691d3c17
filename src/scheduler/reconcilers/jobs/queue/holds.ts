import type { Job } from '../../../../model/job.ts';
import { jobStopsAt } from '../../../state/agenda.ts';
import type { Load } from '../../../state/load.ts';
import type { Schedule } from '../../../state/schedule.ts';

/** What is kept on one provider for a head of the queue. It is worked out in each pass, and never stored. */
export interface Hold {
  readonly head: Job;
  readonly start: number;
  readonly load: Load;
}

export type Holds = ReadonlyMap<Schedule, readonly Hold[]>;

export const NO_HOLDS: Holds = new Map();

/** When a running job leaves with no help from the queue. */
export function leavesAt(job: Job): number {
  return Math.min(jobStopsAt(job), job.run?.deadline ?? Infinity);
}

/** When a running job can be out of a head's way: one that passed it gives way after its turn, with notice. */
export function yieldsAt(job: Job, head: Job, now: number): number {
  const passed = job.run?.passed;
  if (job.status !== 'running' || !passed?.heads.includes(head.serial)) return leavesAt(job);
  return Math.min(leavesAt(job), Math.max(now, passed.turnEnd ?? now) + job.noticeSeconds);
}

/** The start of the first hold on a provider that leaves no room for `load`, or `Infinity`. */
export function heldFrom(now: number, schedule: Schedule, holds: Holds, load: Load): number {
  const here = holds.get(schedule);
  if (!here) return Infinity;
  let from = Infinity;
  for (const { head, start } of here) {
    const together = load.copy();
    for (const hold of here) if (hold.start <= start) together.add(hold.load);
    for (const loan of schedule.loans.values())
      if (yieldsAt(loan.job, head, now) > start) together.add(loan.load);
    if (!schedule.claimed.fits(start, start + 1, together.within(load))) from = Math.min(from, start);
  }
  return from;
}
