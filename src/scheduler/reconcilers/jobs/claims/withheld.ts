import type { Job } from '../../../../model/job.ts';
import { unclearedOn } from '../../../preemption/clearance.ts';
import { earliestExit } from '../../../preemption/readiness.ts';
import { jobStopsAt } from '../../../state/agenda.ts';
import type { Load } from '../../../state/load.ts';
import type { Schedule } from '../../../state/schedule.ts';

/** Whether a job has had its notice, or will be gone before one could run. */
export function isLeaving(job: Job, now: number): boolean {
  return job.status === 'reclaiming' || jobStopsAt(job) <= earliestExit(job, now);
}

/** What jobs other than this one have claimed on a provider. */
export function claimedByOthers({ shape, claimants }: Schedule, own: Job | null): Load {
  const sum = shape.none();
  for (const { job, load } of claimants.values()) if (job.id !== own?.id) sum.add(load);
  return sum;
}

/** The loans, and what a driver has yet to clear. */
function stillOn(schedule: Schedule): Load {
  return unclearedOn(schedule)?.add(schedule.lent) ?? schedule.lent;
}

/** Whether what is uncleared leaves no room for `load` beside the loans and the leases of this moment. */
export function isUnclearedInTheWay(schedule: Schedule, load: Load, now: number): boolean {
  const present = stillOn(schedule);
  return present !== schedule.lent && !schedule.claimed.fits(now, now + 1, present.within(load).add(load));
}

/** What a job must fit beside to start: the loans and what is uncleared, and the loans as they will be once the claims are met. */
export function withheldFrom(job: Job | null, schedule: Schedule, now: number): Load {
  const present = stillOn(schedule);
  if (schedule.claimants.size === 0) return present;
  const later = claimedByOthers(schedule, job);
  for (const loan of schedule.loans.values()) if (!isLeaving(loan.job, now)) later.add(loan.load);
  return later.raiseTo(present);
}
