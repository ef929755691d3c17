import { type Allocation, byProvider } from '../../../model/allocation.ts';
import { isWaiting, type Job } from '../../../model/job.ts';
import { sortedBy } from '../../../model/lists.ts';
import type { Draft } from '../../state/draft.ts';
import { sizeOf } from '../../state/job-size.ts';
import type { Schedule } from '../../state/schedule.ts';
import { giveNotice } from '../reclaim.ts';
import { startRun } from '../runs.ts';
import { chooseClaim, guestsFor } from './choose.ts';
import { type Claimant, canRun } from './clearing.ts';
import { rightOf } from './rights.ts';
import { isLeaving } from './withheld.ts';

function claimantOf(draft: Draft, job: Job): Claimant | null {
  const right = (job.renewBy ?? Infinity) > draft.now ? rightOf(draft, job) : null;
  return right && { job, right, now: draft.now, displaced: new Set() };
}

export function dropClaim(draft: Draft, job: Job): Job {
  return job.claim ? draft.revise('jobs', { ...job, claim: null }) : job;
}

function isClear({ state, now }: Draft, claimant: Claimant, claim: readonly Allocation[]): boolean {
  return [...byProvider(claim)].every(([name, here]) => {
    const schedule = state.inventory.get(name);
    const load = schedule.shape.sumOf(here);
    return canRun(claimant, schedule, schedule.lent.within(load).add(load), now);
  });
}

/** Starts a job on these places if they are clear, and otherwise keeps them for it. */
function take(draft: Draft, claimant: Claimant, claim: readonly Allocation[]): void {
  const { job } = claimant;
  if (isClear(draft, claimant, claim)) startRun(draft, job, claim, null);
  else if (claim !== job.claim) draft.revise('jobs', { ...job, claim });
}

/** A claim is kept for as long as it can be met, so that no second guest is warned for the same job. */
function review(draft: Draft, job: Job): void {
  const claimant = claimantOf(draft, job);
  if (job.claim && claimant && guestsFor(draft.state.inventory, claimant, job.claim))
    take(draft, claimant, job.claim);
  else dropClaim(draft, job);
}

/** Jobs that agree in this can claim the same places. */
function kindOf(job: Job): string {
  return JSON.stringify([job.project, job.demand, job.homes, sizeOf(job).gapSeconds]);
}

/** Those of the jobs that still wait, as they are when their turn comes. */
function* waiting(draft: Draft, jobs: readonly Job[]): Generator<Job> {
  for (const { id } of jobs) {
    const job = draft.state.records.jobs.get(id);
    if (job && isWaiting(job)) yield job;
  }
}

function stake(draft: Draft, jobs: readonly Job[], mayBorrow: boolean): void {
  const { inventory } = draft.state;
  const blocked = new Set<string>();
  for (const job of waiting(draft, jobs)) {
    const claimant = job.claim || blocked.has(kindOf(job)) ? null : claimantOf(draft, job);
    if (!claimant) continue;
    const { schedules, candidates } = claimant.right;
    const claim = chooseClaim(inventory, claimant, mayBorrow ? candidates.all : schedules);
    const isOfRight = (): boolean => Boolean(claim && guestsFor(inventory, claimant, claim)?.length);
    if (claim && (!mayBorrow || isOfRight())) take(draft, claimant, claim);
    else blocked.add(kindOf(job));
  }
}

function warnGuests(draft: Draft, job: Job): void {
  const claimant = job.claim && claimantOf(draft, job);
  if (!job.claim || !claimant) return;
  const guests = guestsFor(draft.state.inventory, claimant, job.claim) ?? [];
  for (const guest of new Set(guests.map((loan) => loan.job))) {
    if (!guest.run || isLeaving(guest, draft.now)) continue;
    const run = { ...guest.run, expectedUntil: draft.now };
    giveNotice(draft, { ...guest, run }, claimant.right.reason);
  }
}

/** The waiting jobs to which these changes may matter by right, by priority and then by age. */
function concerned(draft: Draft, freed: readonly Schedule[], changed: readonly Job[]): Job[] {
  const { inventory, waitingByProject } = draft.state;
  const freedOwners = new Set(freed.map(({ provider }) => provider.owner));
  const owners = freed.length > 0 ? inventory.owners() : [];
  const hopeful = owners.flatMap((owner) =>
    [...(waitingByProject.get(owner) ?? [])].filter((job) => freedOwners.has(owner) || job.demand.count > 1),
  );
  const entitled = [...waiting(draft, changed)].filter((job) => job.claim || rightOf(draft, job));
  return sortedBy(new Set([...hopeful, ...entitled]), (job) => [-job.priority, job.serial]);
}

/**
 * Puts jobs that have a right before the queue. They start on what is theirs and clear, or claim it. Then
 * the queue has its pass, in which they may start as borrowers. Only those that still wait send guests away,
 * and only then may a gang make up its number from what the queue has left.
 */
export function withRights(
  draft: Draft,
  freed: readonly Schedule[],
  changed: readonly Job[],
  passOverQueue: () => void,
): void {
  const jobs = concerned(draft, freed, changed);
  for (const job of waiting(draft, jobs)) if (job.claim) review(draft, job);
  stake(draft, jobs, false);
  passOverQueue();
  stake(
    draft,
    jobs.filter(({ demand }) => demand.count > 1),
    true,
  );
  for (const job of waiting(draft, jobs)) warnGuests(draft, job);
}
