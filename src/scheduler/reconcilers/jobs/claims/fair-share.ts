/**
 * Fair share: a job that waits may claim the place of jobs whose project or person has more. With the job, its own
 * side must still have less than the other side has now.
 *
 *     ada  4 ████      3 ███      2 ██
 *     bob  0       →   1 █    →   2 ██     bob would have 3, and ada has 2: nothing more changes
 *
 * That rule alone does not settle. A large job that gives way leaves more room than was claimed, the claimant's
 * other jobs fill it, and a large job may then claim it back, every hour. Two more rules stop that:
 * - A job that got its place by fair share gives way only to a side that would have less even with all of that place.
 * - A job claims again only if its submitter would have less than with its last claim. So claims come to an end.
 */

import type { Allocation } from '../../../../model/allocation.ts';
import { claimOf, hasLapsed, type Job, type RunningJob, type WaitingJob } from '../../../../model/job.ts';
import { totalOf } from '../../../../model/usage.ts';
import type { Resources } from '../../../../model/values/amounts.ts';
import { shareOn } from '../../../placement/candidates/shares.ts';
import { isLeaving } from '../../../preemption/readiness.ts';
import type { Draft, View } from '../../../state/draft.ts';
import type { PersonQueue, QueueEntry } from '../../../state/job-queue.ts';
import type { Schedule } from '../../../state/schedule.ts';
import { type Amounts, plus, sideKeyOf } from '../../../state/shares.ts';
import { providersOfJob } from '../gaps.ts';
import { leastAmountsOf, lowerRanked } from '../queue/order.ts';
import { claimsAheadOf } from '../queue/pass.ts';
import { rankAmongGroups, takeTurn } from '../queue/turns.ts';
import { serve } from '../serve.ts';
import { type ClaimSearch, evictionFor, loansToEvict } from './clearing.ts';
import { placeByClaim } from './place.ts';

const REASON = 'someone with a smaller share of the site waits for its capacity';

/** After a person's first job, only smaller ones are tried, and this many in all. */
const MAX_TRIES_PER_QUEUE = 4;
/** One pass gives up once its searches that found no place have looked at this many providers: 8 to 80 searches. */
const FAILED_LOOKS_PER_PASS = 8000;
const MOST_LOOKS_PER_FAILURE = 1000;
/** The claims of one batch may look at this many providers together. The next second goes on from there. */
const LOOKS_PER_BATCH = 20_000;
const LEAST_LOOKS_PER_SEARCH = 100;
/** Each claim on a provider is checked against all its others, so further claims there wait until these are met. */
const MAX_CLAIMS_PER_PROVIDER = 32;

const looksTaken = new WeakMap<Draft, number>();

/** Returns the least share that a job's submitter would have with it. */
function personShareWith({ state: { shares, inventory } }: View, job: Job): number {
  return shares.shareOf(plus(shares.ofPerson(job), leastAmountsOf(inventory, job), job.demand.count));
}

/**
 * Returns when the longest shelvable run began, among the other projects and the people of its own that have more than
 * a job's side would have with it. This looks at no provider, and so rules out most jobs quickly.
 */
function oldestRunOfLargerShares({ state: { shares, inventory } }: View, job: Job): number {
  const shareWith = (own: Amounts): number =>
    shares.shareOf(plus(own, leastAmountsOf(inventory, job), job.demand.count));
  const [ofProject, ofPerson] = [shareWith(shares.ofProject(job)), shareWith(shares.ofPerson(job))];
  let start = Infinity;
  for (const [project, amounts] of shares.projects)
    if (shares.shareOf(amounts) > ofProject) start = Math.min(start, shares.oldestShelvableRun(project));
  for (const [user, amounts] of shares.peopleOf(job.project))
    if (shares.shareOf(amounts) > ofPerson)
      start = Math.min(start, shares.oldestShelvableRun(job.project, user));
  return start;
}

/** Compares a waiting job's side with the sides of the jobs that run on its providers. */
class Comparison {
  private readonly view: View;
  private readonly job: Job;
  /** The amounts of each other side, without its jobs that end before a notice could. */
  private readonly others = new Map<string, Amounts>();

  constructor(view: View, job: Job, schedules: readonly Schedule[]) {
    this.view = view;
    this.job = job;
    for (const { loans, provider } of schedules) {
      for (const { job: other, allocations } of loans.values()) {
        const isCounted = other.project === job.project || other.project !== provider.owner;
        if (isCounted && other.status === 'running' && isLeaving(other, view.now))
          this.others.set(this.sideOf(other), plus(this.amountsOf(other), totalOf(allocations), -1));
      }
    }
  }

  /** Whether a running job may be taken for the waiting one, which would then have these amounts, at some time. */
  mustYield(other: RunningJob, { provider }: Schedule, amounts: Resources, times = 1): boolean {
    const { job, view } = this;
    const { shares } = view.state;
    const isMate = other.project === job.project;
    if (other.onReclaim !== 'shelve' || other.priority !== job.priority) return false;
    if (isMate ? other.user === job.user : other.project === provider.owner) return false;
    const own = isMate ? shares.ofPerson(job) : shares.ofProject(job);
    const theirs = shares.shareOf(this.amountsOf(other));
    if (shares.shareOf(plus(own, amounts, times)) >= theirs) return false;
    return !other.run.isFairShare || shares.shareOf(plus(own, totalOf(other.run.allocations))) < theirs;
  }

  private sideOf({ project, user }: Job): string {
    return sideKeyOf(project, project === this.job.project ? user : undefined);
  }

  private amountsOf(other: Job): Amounts {
    const { shares } = this.view.state;
    const stored = other.project === this.job.project ? shares.ofPerson(other) : shares.ofProject(other);
    return this.others.get(this.sideOf(other)) ?? stored;
  }
}

interface Finding {
  readonly place?: { readonly search: ClaimSearch; readonly allocations: readonly Allocation[] };
  /** The next time at which another job will have run long enough to give way. */
  readonly reviewAt: number;
}

function findPlace(view: View, job: WaitingJob, afterSeconds: number): Finding {
  const { state, now, policy } = view;
  const candidates = providersOfJob(state.inventory, job);
  const comparison = new Comparison(view, job, candidates.all);
  const due = new Set<Job>();
  const contested = new Set<Schedule>();
  let reviewAt = Infinity;
  for (const schedule of candidates.all) {
    if (schedule.claims.size >= MAX_CLAIMS_PER_PROVIDER) continue;
    let copy: Resources | undefined;
    for (const { job: other } of schedule.loans.values()) {
      const from = other.run.start + afterSeconds;
      if (isLeaving(other, now)) contested.add(schedule);
      else if (from <= now || from < reviewAt) {
        copy ??= totalOf([shareOn(schedule, job.demand, { copy: 0 })]);
        if (!comparison.mustYield(other, schedule, copy, job.demand.count)) continue;
        if (from > now) reviewAt = from;
        else {
          contested.add(schedule);
          due.add(other);
        }
      }
    }
  }
  if (due.size === 0) return { reviewAt };
  const mayEvict = (other: RunningJob, { provider }: Schedule): boolean =>
    isLeaving(other, now) ||
    (due.has(other) && (other.project === job.project || other.project !== provider.owner));
  const search: ClaimSearch = { state, now, policy, job, candidates, mayEvict, displaced: new Set() };
  // A gang may make up its number from free providers, but not from those that are kept for a head of the queue.
  const ahead = job.demand.count > 1 ? claimsAheadOf(view, job) : null;
  const open = candidates.all.filter((each) => contested.has(each) || (ahead && !ahead.on(each)));
  const allocations = placeByClaim(search, open);
  // The copies may have come to lie on larger hosts than the one for which each victim was judged.
  const isFair = (allocations && loansToEvict(search, allocations))?.every(
    ({ job: other, allocations: [here] }) =>
      isLeaving(other, now) ||
      comparison.mustYield(other, state.inventory.get(here?.provider ?? ''), totalOf(allocations ?? [])),
  );
  return { reviewAt, ...(allocations && isFair && { place: { search, allocations } }) };
}

/** Has the agenda look at a job again by this time. A review that comes too early costs only a pass. */
function reviewBy(draft: Draft, job: WaitingJob, reviewAt: number): void {
  if (reviewAt < (job.fairShare?.reviewAt ?? Infinity))
    draft.revise('jobs', { ...job, fairShare: { ...job.fairShare, reviewAt } });
}

interface Contender {
  readonly queue: PersonQueue;
  readonly key: string;
  readonly stuck: QueueEntry[];
}

interface Head {
  readonly contender: Contender;
  readonly entry: QueueEntry;
  readonly rank: readonly number[];
}

function* contendersIn({ state }: View, only: readonly Job[] | null): Generator<Contender> {
  for (const { key, queues, byProject } of state.waiting.groups.values()) {
    const chosen = only?.flatMap(({ project, user }) => byProject.get(project)?.get(user) ?? []);
    for (const queue of chosen ? new Set(chosen) : queues) yield { queue, key, stuck: [] };
  }
}

/**
 * Makes every claim that fair share allows, for the smallest shares first, and gives notice to the jobs in their way.
 * With `only`, no share has changed, and so it looks only at the queues of these jobs' submitters.
 */
export function claimFairShares(draft: Draft, only: readonly Job[] | null): void {
  const { state, now } = draft;
  const afterSeconds = draft.policy.fairShareAfterSeconds;
  if (afterSeconds === null || state.waiting.size === 0) return;
  const isReady = (job: Job): boolean => !claimOf(job) && !hasLapsed(job, now);
  const nextOf = ({ queue, stuck }: Contender): QueueEntry | undefined => {
    for (let entry = queue.first(isReady, stuck); entry; entry = queue.first(isReady, stuck)) {
      if (stuck.length >= MAX_TRIES_PER_QUEUE) break;
      const { job } = entry;
      const mayClaim = personShareWith(draft, job) < (job.fairShare?.lastShare ?? Infinity);
      const dueAt = mayClaim ? oldestRunOfLargerShares(draft, job) + afterSeconds : Infinity;
      if (dueAt <= now) return entry;
      reviewBy(draft, job, dueAt);
      stuck.push(entry);
    }
    return undefined;
  };
  const rankedHeads = (contenders: Iterable<Contender>): Head[] =>
    [...contenders].flatMap((contender) => {
      const entry = nextOf(contender);
      return entry ? { contender, entry, rank: rankAmongGroups(state, entry.job, contender.key) } : [];
    });
  let heads = rankedHeads(contendersIn(draft, only));
  for (let failedLooks = 0; failedLooks < FAILED_LOOKS_PER_PASS; ) {
    const head = heads.reduce<Head | undefined>(lowerRanked, undefined);
    if (!head) return;
    const { job } = head.entry;
    if ((looksTaken.get(draft) ?? 0) >= LOOKS_PER_BATCH) {
      reviewBy(draft, job, now + 1);
      return;
    }
    const { place, reviewAt } = findPlace(draft, job, afterSeconds);
    const looks = Math.max(LEAST_LOOKS_PER_SEARCH, providersOfJob(state.inventory, job).all.length);
    if (place) {
      const { search, allocations } = place;
      const evict = evictionFor(search, allocations, REASON);
      looksTaken.set(draft, (looksTaken.get(draft) ?? 0) + looks);
      takeTurn(draft, job, true);
      const fairShare = { isClaiming: true, lastShare: personShareWith(draft, job) };
      serve(draft, { ...job, fairShare }, { claim: { allocations }, evict });
      heads = rankedHeads(contendersIn(draft, null));
      continue;
    }
    reviewBy(draft, job, reviewAt);
    failedLooks += Math.min(looks, MOST_LOOKS_PER_FAILURE);
    head.contender.stuck.push(head.entry);
    heads = [...heads.filter((other) => other !== head), ...rankedHeads([head.contender])];
  }
}
