/** The pass for owner jobs, which come first on their project's own providers. It runs around the pass for borrowers. */

import { type Allocation, byProvider } from '../../../../model/allocation.ts';
import {
  byPriorityThenAge,
  type Claim,
  claimOf,
  hasLapsed,
  isWaiting,
  type Job,
  type RunningJob,
  type WaitingJob,
} from '../../../../model/job.ts';
import { isLeaving } from '../../../preemption/readiness.ts';
import { jobStopsAt } from '../../../state/agenda.ts';
import type { Draft, View } from '../../../state/draft.ts';
import type { ProjectQueue, QueueEntry } from '../../../state/job-queue.ts';
import type { Schedule } from '../../../state/schedule.ts';
import { isUnclearedInTheWay, neededAt } from '../gaps.ts';
import { lowerRanked } from '../queue/order.ts';
import { runAheadOf } from '../queue/overtaking.ts';
import { claimsAheadOf, scheduleQueuedJobs } from '../queue/pass.ts';
import { type JobOffer, type Opening, PassClaims, serve } from '../serve.ts';
import { canRunFrom, loansToEvict, type OwnerSearch, ownerSearchFor } from './clearing.ts';
import { copyOptionOn, placeOwnerJob } from './place.ts';

const REASON = 'the owner needs its capacity';

function queuesOf({ state }: View, project: string): ProjectQueue[] {
  return [...state.waiting.groups.values()].flatMap(({ byProject }) => byProject.get(project) ?? []);
}

/** Offers a job a start if these allocations are clear, and otherwise a claim on them. */
function offerOf(search: OwnerSearch, allocations: readonly Allocation[]): JobOffer {
  const { state, now, job } = search;
  let until = Infinity;
  for (const [name, here] of byProvider(allocations)) {
    const schedule = state.inventory.get(name);
    const load = schedule.shape.sumOf(here);
    const total = schedule.lent.within(load).add(load);
    if (isUnclearedInTheWay(schedule, load, now) || !canRunFrom(search, schedule, total, now))
      return { claim: { allocations } };
    until = Math.min(until, neededAt(now, schedule, load));
  }
  const overtaken = queuesOf(search, job.project)
    .flatMap((queue) => queue.first((other) => !claimOf(other))?.job ?? [])
    .filter((other) => byPriorityThenAge(other, job) < 0);
  const place = { allocations, expectedUntil: until === Infinity ? null : until, claimedFrom: Infinity };
  return { start: runAheadOf(overtaken, job, place, now) };
}

type PlaceFinder = (search: OwnerSearch) => Allocation[] | null;

const onOwnProviders: PlaceFinder = (search) => placeOwnerJob(search, search.owned);

/** A gang may make up its number on other providers. There it is a borrower, so it leaves the queue's openings alone. */
const onOwnAndBorrowed: PlaceFinder = (search) => {
  const { job, owned, candidates } = search;
  if (job.demand.count === 1 || !owned.some((schedule) => copyOptionOn(search, schedule, []))) return null;
  const [own, ahead] = [new Set(owned), claimsAheadOf(search, job)];
  return placeOwnerJob(
    search,
    candidates.all.filter((schedule) => own.has(schedule) || !ahead.on(schedule)),
  );
};

/** Whether a running job overtook a waiting one, and is sure to end or to give way. */
function hasOvertaken(other: RunningJob, job: Job): boolean {
  const isBounded = jobStopsAt(other) < Infinity || other.run.passed?.heads.includes(job.serial) === true;
  return isBounded && byPriorityThenAge(job, other) < 0;
}

/** Returns the providers that a job would have now if no job had overtaken it. They are kept for it whole. */
function openingOf(search: OwnerSearch, findPlace: PlaceFinder): Opening | null {
  const { job, owned, state, now } = search;
  const isOvertaken = owned.some(({ loans }) =>
    [...loans.values()].some((loan) => loan.job.project === job.project && hasOvertaken(loan.job, job)),
  );
  const allocations = isOvertaken && findPlace({ ...search, mustYield: hasOvertaken });
  if (!allocations) return null;
  const schedules = allocations.map(({ provider }) => state.inventory.get(provider));
  return { start: now, loads: new Map(schedules.map((schedule) => [schedule, schedule.shape.whole])) };
}

/**
 * Serves a project's jobs that have no claim, by priority and then by age, and returns those that found a place.
 * A job that is at least as large as one that found none is never looked at, so a long queue costs little.
 */
function serveProject(draft: Draft, project: string, findPlace: PlaceFinder): Job[] {
  const placed: Job[] = [];
  const passClaims = new PassClaims();
  const queues = queuesOf(draft, project).map((queue) => ({ queue, stuck: [] as QueueEntry[] }));
  const isReady = (job: Job): boolean => !claimOf(job) && !hasLapsed(job, draft.now);
  for (;;) {
    const heads = queues.map(({ queue, stuck }) => {
      const entry = queue.first(isReady, stuck);
      return entry && { entry, stuck, rank: [-entry.job.priority, entry.serial] };
    });
    const head = heads.reduce(lowerRanked, undefined);
    if (!head) return placed;
    const { job } = head.entry;
    const search = ownerSearchFor(draft, job, passClaims);
    const allocations = search && findPlace(search);
    if (allocations) {
      serve(draft, job, offerOf(search, allocations));
      placed.push(job);
      continue;
    }
    head.stuck.push(head.entry);
    if (search && passClaims.isEmpty)
      serve(draft, job, { opening: openingOf(search, findPlace) }, passClaims);
  }
}

/** Yields those of the jobs that have a claim. Each is read only when it is reached, as earlier ones may change it. */
function* withClaims(draft: Draft, jobs: readonly Job[]): Generator<[WaitingJob, Claim]> {
  for (const { id } of jobs) {
    const job = draft.state.records.jobs.get(id);
    const claim = job && claimOf(job);
    if (claim && isWaiting(job)) yield [job, claim];
  }
}

/** A claim is kept for as long as it can be met, so that no second borrower is given notice for the same job. */
function reviewClaim(draft: Draft, job: WaitingJob, { allocations }: Claim): void {
  const search = ownerSearchFor(draft, job);
  serve(draft, job, search && loansToEvict(search, allocations) ? offerOf(search, allocations) : {});
}

function clearClaim(draft: Draft, job: WaitingJob, claim: Claim): void {
  const { now } = draft;
  const search = ownerSearchFor(draft, job);
  const loans = (search && loansToEvict(search, claim.allocations)) ?? [];
  const jobs = [...new Set(loans.map((loan) => loan.job))]
    .filter((borrower) => !isLeaving(borrower, now))
    .map((borrower) => ({ ...borrower, run: { ...borrower.run, expectedUntil: now } }));
  serve(draft, job, { claim, evict: { jobs, deadline: now, reason: REASON } });
}

/**
 * Serves owner jobs and borrowers, now that these providers may have more room and these jobs have changed:
 * 1. Owner jobs start on their own providers where those are clear, or else claim them.
 * 2. The queue has its pass, in which an owner job may start elsewhere as a borrower.
 * 3. An owner's gang may make up its number from what the queue has left.
 * 4. Borrowers are given notice, but only for the owner jobs that still wait.
 */
export function scheduleJobs(draft: Draft, freed: readonly Schedule[], changed: readonly Job[]): void {
  const owners = draft.state.inventory.owners();
  const touched = new Set([
    ...freed.map(({ provider }) => provider.owner),
    ...changed.map(({ project }) => project),
  ]);
  const concerned = owners.filter((owner) => touched.has(owner));
  const claims = [...new Map(withClaims(draft, changed))].sort(([a], [b]) => byPriorityThenAge(a, b));
  for (const [job, claim] of claims) reviewClaim(draft, job, claim);
  const own = concerned.flatMap((project) => serveProject(draft, project, onOwnProviders));
  scheduleQueuedJobs(
    draft,
    freed,
    changed.map((job) => draft.latest('jobs', job)),
  );
  const gangOwners = freed.length > 0 ? owners : concerned;
  const gangs = gangOwners.flatMap((project) => serveProject(draft, project, onOwnAndBorrowed));
  const served = [...claims.map(([job]) => job), ...own, ...gangs];
  for (const [job, claim] of withClaims(draft, served)) clearClaim(draft, job, claim);
}
