/** Plans when each borrower must give way to the calendar, gives notice on time, and acts on a job's deadlines. */

import { type Allocation, byProvider } from '../../../model/allocation.ts';
import {
  hasLapsed,
  type Job,
  type OvertakeTerms,
  pastFairShare,
  type Run,
  type RunningJob,
} from '../../../model/job.ts';
import { isDown, itemNamesOf } from '../../../model/provider.ts';
import { asIfHandedOver, earliestExit } from '../../preemption/readiness.ts';
import {
  chooseVictims,
  type ForcedEvictionTime,
  forcedEvictionTimes,
  leavesAnyway,
} from '../../preemption/victims.ts';
import { jobReclaimsAt, jobReviewAt, jobStopsAt } from '../../state/agenda.ts';
import type { Draft, View } from '../../state/draft.ts';
import type { Load } from '../../state/load.ts';
import type { Schedule } from '../../state/schedule.ts';
import { endJob, expireJob, giveNotice, giveNoticeOfLeaseEnd, reclaimNow } from '../../transitions/job.ts';
import { moveLeaseToSpareJobs, swapToSpareJobs } from './spare-jobs.ts';

type ExitPlan = Pick<Run, 'expectedUntil' | 'deadline'>;

/**
 * Returns since when a delayed lease has needed the capacity that `load` is on. Its booking shuts borrowers out
 * only from its `readyAt`, but it has needed the capacity since `load` first stood in its way. Taking a job back
 * any sooner than that would free room that the queue hands straight back to the job.
 */
function neededSince(view: View, schedule: Schedule, readyAt: number, load: Load): number {
  let since = readyAt;
  for (const id of schedule.awaiting) {
    const lease = view.state.records.leases.get(id);
    if (lease?.readyAt === readyAt) since = Math.min(since, lease.start);
  }
  if (since === readyAt) return since;
  const from = Math.max(since, view.now);
  const clash = asIfHandedOver(view, schedule, () => schedule.unlendable.firstClash(from, readyAt, load));
  return clash === from ? since : Math.min(clash, readyAt);
}

/** Returns when each borrower on a provider must leave, by job id. It visits each instant at which they do not fit. */
function exitPlansOn(
  view: View,
  schedule: Schedule,
  forcedEvictionTime: ForcedEvictionTime,
): Map<string, ExitPlan> {
  const plans = new Map<string, ExitPlan>();
  const load = schedule.lent.copy();
  let staying = [...schedule.loans.values()];
  for (let time = view.now; staying.length > 0; staying = staying.filter(({ job }) => !plans.has(job.id))) {
    time = schedule.unlendable.firstClash(time, Infinity, load);
    if (time === Infinity) break;
    const victims = chooseVictims({ schedule, time, now: view.now, forcedEvictionTime }, staying);
    for (const loan of victims) load.add(loan.load, -1);
    for (const loan of victims) {
      const expectedUntil =
        schedule.awaiting.size === 0 ? time : neededSince(view, schedule, time, load.copy().add(loan.load));
      const deadline = expectedUntil - schedule.provider.reclaimMarginSeconds;
      plans.set(loan.job.id, {
        expectedUntil,
        deadline: leavesAnyway(loan, schedule, time, view.now) ? null : deadline,
      });
    }
  }
  return plans;
}

function earlierTime(a: number | null, b: number | null): number | null {
  return a === null || b === null ? (a ?? b) : Math.min(a, b);
}

/** Returns the job with the earliest exit that any of its providers plans for it. */
function replanned(
  view: View,
  job: RunningJob,
  plansOn: (provider: string) => Map<string, ExitPlan>,
): RunningJob {
  const { run } = job;
  let expectedUntil: number | null = null;
  let wanted: number | null = null;
  for (const { provider } of run.allocations) {
    const plan = plansOn(provider).get(job.id);
    expectedUntil = earlierTime(expectedUntil, plan?.expectedUntil ?? null);
    wanted = earlierTime(wanted, plan?.deadline ?? null);
  }
  const stopsFirst = wanted !== null && jobStopsAt(job) <= Math.max(wanted, earliestExit(job, view.now));
  const deadline = stopsFirst ? null : wanted;
  return expectedUntil === run.expectedUntil && deadline === run.deadline
    ? job
    : { ...job, run: { ...run, expectedUntil, deadline } };
}

function lostCapacityReason(schedule: Schedule, here: readonly Allocation[]): string | undefined {
  const { name, provider, shape, lent } = schedule;
  if (shape.fitsBeside(lent.within(shape.sumOf(here)), shape.none())) return undefined;
  for (const [className, down] of Object.entries(provider.downItems)) {
    const failed = down.find((item) =>
      here.some(({ items }) => itemNamesOf(items, className).includes(item)),
    );
    if (failed !== undefined) return `${className} ${failed} of ${name} failed`;
  }
  return `${name} has lost capacity`;
}

/** Says why a run must end, in words for its holder. */
function reasonToReclaim({ state, now }: View, { allocations, expectedUntil }: Run): string {
  const time = Math.max(now, expectedUntil ?? now);
  for (const [name, here] of byProvider(allocations)) {
    const schedule = state.inventory.get(name);
    const reason = lostCapacityReason(schedule, here);
    if (reason) return reason;
    if (schedule.bookings.overlapping(time, time + 1).some(({ kind }) => kind === 'maintenance'))
      return `${name} closes for maintenance`;
  }
  return 'a lease needs its capacity';
}

/** A job that loses its place to the calendar or to a failure may claim its fair share as if it never had. */
function withNewClaimAllowed(job: RunningJob): RunningJob {
  return { ...job, fairShare: null };
}

/** Works out when the borrowers on these providers must leave, and gives notice to those whose notice is due. */
export function planReclaims(draft: Draft, schedules: readonly Schedule[]): void {
  for (const { provider, loans } of schedules) {
    if (!isDown(provider)) continue;
    for (const { job } of [...loans.values()])
      reclaimNow(draft, withNewClaimAllowed(job), `${provider.name} went down`);
  }
  const forcedEvictionTime = forcedEvictionTimes(draft);
  const known = new Map<string, Map<string, ExitPlan>>();
  const plansOn = (provider: string): Map<string, ExitPlan> => {
    const plans =
      known.get(provider) ?? exitPlansOn(draft, draft.state.inventory.get(provider), forcedEvictionTime);
    known.set(provider, plans);
    return plans;
  };
  const jobs = new Set<RunningJob>();
  for (const { loans } of schedules) for (const { job } of loans.values()) jobs.add(job);
  const isDue = (job: Job): boolean => jobReclaimsAt(job) <= draft.now;
  const planned: RunningJob[] = [];
  const cutShort: RunningJob[] = [];
  for (const job of jobs) {
    if (job.status !== 'running') continue;
    const next = replanned(draft, job, plansOn);
    if (next !== job || isDue(job)) planned.push(next);
    if ((next.run.deadline ?? Infinity) < (job.run.deadline ?? Infinity)) cutShort.push(next);
  }
  planned.sort((a, b) => a.serial - b.serial);
  cutShort.sort((a, b) => a.serial - b.serial);
  if (swapToSpareJobs(draft, cutShort) || moveLeaseToSpareJobs(draft, planned.filter(isDue))) {
    planReclaims(draft, schedules);
    return;
  }
  for (const job of planned) {
    if (isDue(job))
      giveNotice(
        draft,
        withNewClaimAllowed(job),
        reasonToReclaim(draft, job.run),
        job.run.deadline ?? draft.now,
      );
    else draft.revise('jobs', job);
  }
}

/** Clears `turnEnd` and `recallAt` once they are past. The change sets off a pass over the queue. */
function clearPastTerms(draft: Draft, job: RunningJob, { heads, turnEnd, recallAt }: OvertakeTerms): void {
  const ifAhead = (time: number | null): number | null => (time !== null && time > draft.now ? time : null);
  const passed = { heads, turnEnd: ifAhead(turnEnd), recallAt: ifAhead(recallAt) };
  draft.revise('jobs', { ...job, run: { ...job.run, passed } });
}

/** Does what the clock says is due for a job. */
export function advanceJob(draft: Draft, job: Job): void {
  const { now, state } = draft;
  if (jobStopsAt(job) <= now) expireJob(draft, job);
  else if (hasLapsed(job, now)) endJob(draft, job, 'expired', 'it was not renewed in time');
  else if (!job.run && jobReviewAt(job) <= now)
    draft.revise('jobs', { ...job, fairShare: pastFairShare(job) });
  else if (job.run?.passed && jobReviewAt(job) <= now) clearPastTerms(draft, job, job.run.passed);
  else if (!job.run || jobReclaimsAt(job) > now) return;
  else if (job.status === 'reclaiming') reclaimNow(draft, job, job.reason);
  else if (job.lease !== null) giveNoticeOfLeaseEnd(draft, job);
  else
    planReclaims(
      draft,
      Array.from(byProvider(job.run.allocations).keys(), (name) => state.inventory.get(name)),
    );
}
