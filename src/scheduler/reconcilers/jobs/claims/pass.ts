import { type Allocation, byProvider } from '../../../../model/allocation.ts';
import { comesBefore, type Job } from '../../../../model/job.ts';
import { jobStopsAt } from '../../../state/agenda.ts';
import type { Draft } from '../../../state/draft.ts';
import type { Schedule } from '../../../state/schedule.ts';
import { startRun } from '../../../transitions/job.ts';
import { neededAt } from '../gaps.ts';
import { passing } from '../queue/overtaking.ts';
import { giveNotice } from '../reclaim.ts';
import { chooseClaim, guestsFor, optionOn } from './choose.ts';
import { type Claimant, claimantOf } from './claimant.ts';
import { canRun } from './clearing.ts';
import { heldBefore, offerInTurn, waitingBefore } from './hopefuls.ts';
import { isLeaving, isUnclearedInTheWay } from './withheld.ts';

const REASON = 'the owner needs its capacity';

export function dropClaim(draft: Draft, job: Job): Job {
  return job.claim ? draft.revise('jobs', { ...job, claim: null }) : job;
}

function isClear({ state, now }: Draft, claimant: Claimant, claim: readonly Allocation[]): boolean {
  return [...byProvider(claim)].every(([name, here]) => {
    const schedule = state.inventory.get(name);
    const load = schedule.shape.sumOf(here);
    if (isUnclearedInTheWay(schedule, load, now)) return false;
    return canRun(claimant, schedule, schedule.lent.within(load).add(load), now);
  });
}

function expectedUntil({ state, now }: Draft, claim: readonly Allocation[]): number | null {
  const times = Array.from(byProvider(claim), ([name, here]) => {
    const schedule = state.inventory.get(name);
    return neededAt(now, schedule, schedule.shape.sumOf(here));
  });
  const time = Math.min(...times);
  return time === Infinity ? null : time;
}

/** Starts a job on these places if they are clear, and otherwise keeps them for it. */
function take(draft: Draft, claimant: Claimant, claim: readonly Allocation[]): void {
  const { job } = claimant;
  if (isClear(draft, claimant, claim)) {
    const passed = passing(job, waitingBefore(draft, job), Infinity, draft.now);
    startRun(draft, job, claim, expectedUntil(draft, claim), passed);
  } else if (claim !== job.claim) draft.revise('jobs', { ...job, claim });
}

/** A claim is kept for as long as it can be met, so that no second guest is warned for the same job. */
function review(draft: Draft, job: Job): void {
  const claimant = claimantOf(draft, job);
  if (job.claim && claimant && guestsFor(claimant, job.claim)) take(draft, claimant, job.claim);
  else dropClaim(draft, job);
}

/** Those of the jobs that have a claim, as they are when their turn comes. */
function* claiming(draft: Draft, jobs: readonly Job[]): Generator<Job> {
  for (const { id } of jobs) {
    const job = draft.state.records.jobs.get(id);
    if (job?.claim) yield job;
  }
}

type Chooser = (claimant: Claimant) => Allocation[] | null;

const amongItsOwn: Chooser = (claimant) => chooseClaim(claimant, claimant.owned);

/** Elsewhere a gang is a borrower like any other, so it leaves alone what is held for a head. */
const withBorrowed: Chooser = (claimant) => {
  const { job, owned, candidates } = claimant;
  if (job.demand.count === 1 || !owned.some((schedule) => optionOn(claimant, schedule, []))) return null;
  const [own, held] = [new Set(owned), heldBefore(claimant, job)];
  const open = candidates.all.filter((schedule) => own.has(schedule) || !held.has(schedule));
  return chooseClaim(claimant, open);
};

/** Whether a running job started ahead of a waiting one, and is sure to end or to give way. */
function isPassing(other: Job, job: Job): boolean {
  const isBounded = jobStopsAt(other) < Infinity || other.run?.passed?.heads.includes(job.serial) === true;
  return isBounded && comesBefore(job, other) < 0;
}

/** The providers that a job would have but for the jobs that passed it. No more may pass it there. */
function heldFor(claimant: Claimant, choose: Chooser): Set<Schedule> | undefined {
  const { job, owned, state } = claimant;
  const isPassed = owned.some(({ loans }) =>
    [...loans.values()].some((loan) => loan.job.project === job.project && isPassing(loan.job, job)),
  );
  const places = isPassed && choose({ ...claimant, outranks: isPassing });
  return places ? new Set(places.map(({ provider }) => state.inventory.get(provider))) : undefined;
}

/** Starts these projects' jobs, or claims places for them, where `choose` finds some. Gives those jobs. */
function stake(draft: Draft, projects: readonly string[], choose: Chooser): Job[] {
  const placed: Job[] = [];
  for (const project of projects) {
    let held: Set<Schedule> | undefined;
    offerInTurn(draft, project, (job) => {
      const claimant = claimantOf(draft, job, held);
      if (!claimant) return false;
      const claim = choose(claimant);
      if (!claim) {
        held ??= heldFor(claimant, choose);
        return false;
      }
      take(draft, claimant, claim);
      placed.push(job);
      return true;
    });
  }
  return placed;
}

function warnGuests(draft: Draft, job: Job): void {
  const claimant = job.claim && claimantOf(draft, job);
  if (!job.claim || !claimant) return;
  const guests = guestsFor(claimant, job.claim) ?? [];
  for (const guest of new Set(guests.map((loan) => loan.job))) {
    if (!guest.run || isLeaving(guest, draft.now)) continue;
    const run = { ...guest.run, expectedUntil: draft.now };
    giveNotice(draft, { ...guest, run }, REASON);
  }
}

/**
 * Puts owners' jobs before the queue. They start on what is theirs and clear, or claim it. Then
 * the queue has its pass, in which they may start as borrowers. Only those that still wait send guests away,
 * and only then may a gang make up its number from what the queue has left.
 */
export function withOwnersFirst(
  draft: Draft,
  freed: readonly Schedule[],
  changed: readonly Job[],
  passOverQueue: () => void,
): void {
  const owners = draft.state.inventory.owners();
  const touched = new Set([
    ...freed.map(({ provider }) => provider.owner),
    ...changed.map(({ project }) => project),
  ]);
  const concerned = owners.filter((owner) => touched.has(owner));
  const earlier = [...new Set(claiming(draft, changed))].sort(comesBefore);
  for (const job of earlier) review(draft, job);
  const own = stake(draft, concerned, amongItsOwn);
  passOverQueue();
  const mixed = stake(draft, freed.length > 0 ? owners : concerned, withBorrowed);
  for (const job of claiming(draft, [...earlier, ...own, ...mixed])) warnGuests(draft, job);
}
