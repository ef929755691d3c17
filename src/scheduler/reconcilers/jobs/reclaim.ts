import type { Job, Run } from '../../../model/job.ts';
import { type Doom, doomIn } from '../../preemption/doom.ts';
import { earliestExit } from '../../preemption/readiness.ts';
import { reasonToReclaim } from '../../preemption/reasons.ts';
import { chooseVictims, leavesAnyway } from '../../preemption/victims.ts';
import { jobReclaimsAt, jobStopsAt } from '../../state/agenda.ts';
import type { Draft, View } from '../../state/draft.ts';
import type { Load } from '../../state/load.ts';
import type { Schedule } from '../../state/schedule.ts';
import { reclaimNow } from '../../transitions/job.ts';
import { dodge } from './dodge.ts';
import { withAwaitedClaims } from './gaps.ts';

type Need = Pick<Run, 'expectedUntil' | 'deadline'>;

/**
 * A lease that waits claims from its `readyAt`, but has needed the capacity since `load` first stood in its
 * way. Taking a job back any sooner would free room that the queue hands straight back to it.
 */
function neededSince(view: View, schedule: Schedule, claimFrom: number, load: Load): number {
  let since = claimFrom;
  for (const id of schedule.awaiting) {
    const lease = view.state.records.leases.get(id);
    if (lease?.readyAt === claimFrom) since = Math.min(since, lease.start);
  }
  if (since === claimFrom) return since;
  const from = Math.max(since, view.now);
  const clash = withAwaitedClaims(view, schedule, () => schedule.claimed.firstClash(from, claimFrom, load));
  return clash === from ? since : Math.min(clash, claimFrom);
}

/** When each job on a provider must give way, by job id: a walk along the instants at which they do not fit. */
function needsOn(view: View, schedule: Schedule, doom: Doom): Map<string, Need> {
  const needs = new Map<string, Need>();
  const load = schedule.lent.copy();
  let staying = [...schedule.loans.values()];
  for (let time = view.now; staying.length > 0; staying = staying.filter(({ job }) => !needs.has(job.id))) {
    time = schedule.claimed.firstClash(time, Infinity, load);
    if (time === Infinity) break;
    const victims = chooseVictims({ schedule, time, now: view.now, doom }, staying);
    for (const loan of victims) load.add(loan.load, -1);
    for (const loan of victims) {
      const expectedUntil =
        schedule.awaiting.size === 0 ? time : neededSince(view, schedule, time, load.copy().add(loan.load));
      const deadline = expectedUntil - schedule.provider.reclaimMarginSeconds;
      needs.set(loan.job.id, {
        expectedUntil,
        deadline: leavesAnyway(loan, schedule, time, view.now) ? null : deadline,
      });
    }
  }
  return needs;
}

function earlier(a: number | null, b: number | null): number | null {
  return a === null || b === null ? (a ?? b) : Math.min(a, b);
}

/** The job with the plan that its providers' calendars give it. */
function replanned(view: View, job: Job, run: Run, needsOf: (provider: string) => Map<string, Need>): Job {
  let expectedUntil: number | null = null;
  let wanted: number | null = null;
  for (const { provider } of run.allocations) {
    const need = needsOf(provider).get(job.id);
    expectedUntil = earlier(expectedUntil, need?.expectedUntil ?? null);
    wanted = earlier(wanted, need?.deadline ?? null);
  }
  const stopsFirst = wanted !== null && jobStopsAt(job) <= Math.max(wanted, earliestExit(job, view.now));
  const deadline = stopsFirst ? null : wanted;
  return expectedUntil === run.expectedUntil && deadline === run.deadline
    ? job
    : { ...job, run: { ...run, expectedUntil, deadline } };
}

/** Tells a running job to go by `wanted`, or as soon after as its notice and its minimum run allow. */
export function giveNotice(draft: Draft, job: Job, reason: string, wanted = draft.now): void {
  const run = job.run as Run;
  const deadline = Math.max(wanted, earliestExit(job, draft.now));
  const warned = draft.revise(
    'jobs',
    { ...job, status: 'reclaiming', run: { ...run, deadline }, reason },
    'job.reclaiming',
  );
  if (deadline <= draft.now) reclaimNow(draft, warned, reason);
}

/** Works out when the jobs on these providers must go, and gives notice to those whose time has come. */
export function planReclaims(draft: Draft, schedules: readonly Schedule[]): void {
  for (const { provider, loans } of schedules) {
    if (provider.status !== 'down') continue;
    for (const { job } of [...loans.values()]) reclaimNow(draft, job, `${provider.name} went down`);
  }
  const doom = doomIn(draft);
  const known = new Map<string, Map<string, Need>>();
  const needsOf = (provider: string): Map<string, Need> => {
    const needs = known.get(provider) ?? needsOn(draft, draft.state.inventory.get(provider), doom);
    known.set(provider, needs);
    return needs;
  };
  const jobs = new Set<Job>();
  for (const { loans } of schedules) for (const { job } of loans.values()) jobs.add(job);
  const isDue = (job: Job): boolean => jobReclaimsAt(job) <= draft.now;
  const planned: Job[] = [];
  for (const job of jobs) {
    if (job.status !== 'running' || !job.run) continue;
    const next = replanned(draft, job, job.run, needsOf);
    if (next !== job || isDue(job)) planned.push(next);
  }
  planned.sort((a, b) => a.serial - b.serial);
  if (dodge(draft, planned.filter(isDue))) {
    planReclaims(draft, schedules);
    return;
  }
  for (const job of planned) {
    if (isDue(job))
      giveNotice(draft, job, reasonToReclaim(draft, job.run as Run), job.run?.deadline ?? draft.now);
    else draft.revise('jobs', job);
  }
}
