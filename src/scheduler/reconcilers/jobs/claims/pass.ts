/**
 * The pass for jobs that may claim what others have borrowed. It runs around the pass for the queue. An owner job has
 * that right on its project's own providers, and any job has it by fair share. A head of the queue has it
 * where the borrowers can move.
 */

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
import { compareScores } from '../../../../model/values/lists.ts';
import { isLeaving } from '../../../preemption/readiness.ts';
import { jobStopsAt } from '../../../state/agenda.ts';
import type { Draft, View } from '../../../state/draft.ts';
import type { PersonQueue, QueueEntry, QueueGroup } from '../../../state/job-queue.ts';
import type { Schedule } from '../../../state/schedule.ts';
import { isUnclearedInTheWay, neededAt, providersOfJob } from '../gaps.ts';
import { providersWithRoom } from '../queue/backfill.ts';
import { lowerRanked } from '../queue/order.ts';
import { runAheadOf } from '../queue/overtaking.ts';
import { claimsAheadOf, scheduleQueuedJobs } from '../queue/pass.ts';
import { keepTurn, rankAmongOwners, takeTurn } from '../queue/turns.ts';
import { type JobOffer, type Opening, PassClaims, serve } from '../serve.ts';
import { type ClaimSearch, canRunFrom, evictionFor, loansToEvict } from './clearing.ts';
import { claimFairShares } from './fair-share.ts';
import { copyOptionOn, placeByClaim } from './place.ts';
import { relocateForHeads } from './relocation.ts';

const REASON = 'the owner needs its capacity';

/** The search for a place for an owner job. Where its project is not the owner, it may take only what is free. */
interface OwnerSearch extends ClaimSearch {
  /** The providers that suit the job and that its project owns. */
  readonly owned: readonly Schedule[];
}

/** Whether a running job overtook a waiting one, and may now be recalled for it. */
function isRecallableFor({ run }: RunningJob, waiting: Job): boolean {
  return run.passed?.turnEnd === null && run.passed.heads.includes(waiting.serial);
}

/** On its project's providers, a job may evict other projects' jobs, and those of its own that `mustYield`. */
function ownersRight(job: Job, mustYield: (other: RunningJob, job: Job) => boolean): ClaimSearch['mayEvict'] {
  return (other, { provider }) =>
    provider.owner === job.project && (other.project !== job.project || mustYield(other, job));
}

/** Begins a search that leaves `passClaims` alone. It returns null if no provider of the job's project is left to it. */
function ownerSearchFor(view: View, job: WaitingJob, passClaims?: PassClaims): OwnerSearch | null {
  const { state, now, policy } = view;
  const all = state.inventory.ownedBy(job.project);
  if (all.length === 0 || hasLapsed(job, now)) return null;
  const suitable = providersOfJob(state.inventory, job);
  const candidates =
    !passClaims || passClaims.isEmpty ? suitable : suitable.narrowed((schedule) => !passClaims.on(schedule));
  const owned = all.filter((schedule) => candidates.has(schedule));
  if (owned.length === 0) return null;
  const mayEvict = ownersRight(job, isRecallableFor);
  return { state, now, policy, job, owned, candidates, mayEvict, displaced: new Set() };
}

/** Begins the search that checks a stored claim. Only an owner's claim gives further notices. Others have given them all. */
function searchForClaim(view: View, job: WaitingJob): ClaimSearch | null {
  const { state, now, policy } = view;
  if (!job.fairShare?.isClaiming && !job.fairShare?.isMoveClaim) return ownerSearchFor(view, job);
  if (hasLapsed(job, now)) return null;
  const mayEvict = (other: RunningJob): boolean => isLeaving(other, now);
  const candidates = providersOfJob(state.inventory, job);
  return { state, now, policy, job, candidates, mayEvict, displaced: new Set() };
}

function queuesOf({ state }: View, project: string): { group: QueueGroup; queue: PersonQueue }[] {
  return [...state.waiting.groups.values()].flatMap((group) =>
    Array.from(group.byProject.get(project)?.values() ?? [], (queue) => ({ group, queue })),
  );
}

/** Returns the older jobs of its project whose turn comes before an owner job's. */
function overtakenBy(view: View, job: Job): Job[] {
  if (job.fairShare?.isClaiming) return [];
  const rank = rankAmongOwners(view.state, job);
  const comesFirst = (other: Job): boolean =>
    other.user === job.user || compareScores(rankAmongOwners(view.state, other), rank) < 0;
  return queuesOf(view, job.project)
    .flatMap(({ queue }) => queue.first((other) => !claimOf(other))?.job ?? [])
    .filter((other) => byPriorityThenAge(other, job) < 0 && comesFirst(other));
}

/** Serves a job that has found a place by a claim. One that claimed by fair share took its turn then. */
function serveInTurn(draft: Draft, job: WaitingJob, offer: JobOffer): void {
  if (offer.start && !job.fairShare?.isClaiming) takeTurn(draft, job, true);
  serve(draft, job, offer);
}

/** Offers a job a start if these allocations are clear, and otherwise a claim on them. */
function offerOf(search: ClaimSearch, allocations: readonly Allocation[]): JobOffer {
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
  const place = { allocations, expectedUntil: until === Infinity ? null : until, claimedFrom: Infinity };
  return { start: runAheadOf(overtakenBy(search, job), job, place, now) };
}

type PlaceFinder = (search: OwnerSearch) => Allocation[] | null;

const onOwnProviders: PlaceFinder = (search) => placeByClaim(search, search.owned);

/** A gang may make up its number on other providers. There it is a borrower, so it leaves the queue's openings alone. */
const onOwnAndBorrowed: PlaceFinder = (search) => {
  const { job, owned, candidates } = search;
  if (job.demand.count === 1 || !owned.some((schedule) => copyOptionOn(search, schedule, []))) return null;
  const [own, ahead] = [new Set(owned), claimsAheadOf(search, job)];
  return placeByClaim(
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
  const allocations = isOvertaken && findPlace({ ...search, mayEvict: ownersRight(job, hasOvertaken) });
  if (!allocations) return null;
  const schedules = allocations.map(({ provider }) => state.inventory.get(provider));
  return { start: now, loads: new Map(schedules.map((schedule) => [schedule, schedule.shape.whole])) };
}

/**
 * Serves a project's jobs that have no claim, with its people taking turns, and returns those that found a place.
 * A job that is at least as large as one that found none is never looked at, so a long queue costs little.
 */
function serveProject(draft: Draft, project: string, findPlace: PlaceFinder): Job[] {
  const placed: Job[] = [];
  const passClaims = new PassClaims();
  const queues = queuesOf(draft, project).map((each) => ({ ...each, stuck: [] as QueueEntry[] }));
  const isReady = (job: Job): boolean => !claimOf(job) && !hasLapsed(job, draft.now);
  for (;;) {
    const heads = queues.map(({ group, queue, stuck }) => {
      const entry = queue.first(isReady, stuck);
      return entry && { group, entry, stuck, rank: rankAmongOwners(draft.state, entry.job) };
    });
    const head = heads.reduce(lowerRanked, undefined);
    if (!head) return placed;
    const { job } = head.entry;
    const search = ownerSearchFor(draft, job, passClaims);
    const allocations = search && findPlace(search);
    if (allocations) {
      serveInTurn(draft, job, offerOf(search, allocations));
      placed.push(job);
      continue;
    }
    head.stuck.push(head.entry);
    const opening = search && passClaims.isEmpty && openingOf(search, findPlace);
    if (!opening) continue;
    if (providersWithRoom(draft, head.group).some((each) => opening.loads.has(each))) keepTurn(draft, job);
    serve(draft, job, { opening }, passClaims);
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
  const search = searchForClaim(draft, job);
  serveInTurn(draft, job, search && loansToEvict(search, allocations) ? offerOf(search, allocations) : {});
}

function clearClaim(draft: Draft, job: WaitingJob, claim: Claim): void {
  const search = searchForClaim(draft, job);
  serve(draft, job, { claim, evict: search && evictionFor(search, claim.allocations, REASON) });
}

/**
 * Serves owner jobs and borrowers, now that these providers may have more room and these jobs have changed:
 * 1. Owner jobs start on their own providers where those are clear, or else claim them.
 * 2. The queue has its pass, in which an owner job may start elsewhere as a borrower.
 * 3. An owner's gang may make up its number from what the queue has left.
 * 4. Borrowers are given notice, but only for the owner jobs that still wait.
 * 5. Running jobs are moved, if that lets a head of the queue start.
 * 6. The jobs that still wait claim their fair share.
 */
export function scheduleJobs(draft: Draft, freed: readonly Schedule[], changed: readonly Job[]): void {
  const savepoint = draft.savepoint();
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
  relocateForHeads(draft, freed, changed);
  const haveSharesChanged = freed.length > 0 || draft.savepoint() > savepoint;
  claimFairShares(draft, haveSharesChanged ? null : changed);
}
