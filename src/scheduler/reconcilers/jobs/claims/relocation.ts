/**
 * Shelves running jobs and resumes them elsewhere, when that alone lets a head of the queue start.
 *
 *     host 1  [aaaa....]        [wwwwwwww]      w waits for 8 GPUs on one host
 *     host 2  [bbbb....]   →    [bbbbaaaa]
 *
 * The head claims the place, and each job in its way gets notice. The room to which such a job will move is kept
 * for it as its run's `movesTo`, which becomes its claim once it is shelved.
 */

import { type Allocation, byProvider } from '../../../../model/allocation.ts';
import { claimOf, type Job, pastFairShare, type RunningJob, type WaitingJob } from '../../../../model/job.ts';
import type { Resources } from '../../../../model/values/amounts.ts';
import { sortedBy, sumBy } from '../../../../model/values/lists.ts';
import { earliestExit, isLeaving, plannedExit } from '../../../preemption/readiness.ts';
import type { Draft, View } from '../../../state/draft.ts';
import type { Schedule } from '../../../state/schedule.ts';
import { hasRoomNow, providersOfJob } from '../gaps.ts';
import { openingFor } from '../queue/opening.ts';
import { competingGroups, headOfGroup } from '../queue/order.ts';
import { claimsAheadOf } from '../queue/pass.ts';
import { placeJob } from '../queue/place.ts';
import { hasRelations } from '../relations.ts';
import { type PassClaims, serve } from '../serve.ts';
import { type ClaimSearch, evictionFor } from './clearing.ts';
import { placeByClaim } from './place.ts';

const REASON = 'it moves to another provider, so that a waiting job can start';

/** No job is moved for a head that would start within this time of the move anyway. */
const LEAST_GAIN_SECONDS = 15 * 60;
/** A job's new place must last as long as its old one would have, up to this long. */
const LONGEST_STAY_SECONDS = 86_400;
/** One pass looks at the heads of this many queue groups, and tries this many places for each. */
const MAX_HEADS = 4;
const MAX_PLACES = 4;
/** The search for a place compares this many providers, beside one for each copy. */
const EXTRA_PROVIDERS = 24;
/** At most this many jobs move for one head. */
const MAX_MOVES = 32;

function covers(spare: Resources, amounts: Resources): boolean {
  for (const name in amounts)
    if (!Object.hasOwn(spare, name) || (spare[name] as number) < (amounts[name] as number)) return false;
  return true;
}

/** What is not lent on the providers that have room to spare, by class. Leases are not counted, so it is an upper bound. */
class Spare {
  readonly schedules: Schedule[] = [];
  private readonly total = new Map<string, number>();
  /** The spare amounts of each provider, without those that another provider has at least as much of in every class. */
  private largest: Resources[] = [];
  private idleHosts = 0;

  constructor({ state, now }: View) {
    for (const schedule of state.inventory.matching()) {
      const { shape, lent, unlendable } = schedule;
      const least = shape.loadOf({ resources: {} });
      if (!shape.fitsBeside(least, lent) || !unlendable.fits(now, now + 1, least)) continue;
      this.schedules.push(schedule);
      if (schedule.loans.size === 0) this.idleHosts++;
      const free = Object.fromEntries(shape.classes.map((name) => [name, shape.freeOf(name, lent)]));
      for (const name in free) this.total.set(name, (this.total.get(name) ?? 0) + (free[name] as number));
      if (!this.largest.some((other) => covers(other, free)))
        this.largest = [...this.largest.filter((other) => !covers(free, other)), free];
    }
  }

  /** Whether a job's copies might fit somewhere as things are. */
  mayTake({ demand: { resources, count } }: Job): boolean {
    if (!resources) return count <= this.idleHosts;
    return this.largest.some((free) => covers(free, resources));
  }

  /** Whether the site has enough in all for a job. Moves only gather what is spare, and add nothing to it. */
  isEnoughFor({ demand: { resources, count } }: Job): boolean {
    if (!resources) return count <= this.schedules.length;
    return Object.entries(resources).every(([name, amount]) => count * amount <= (this.total.get(name) ?? 0));
  }
}

/** Whether a running job loses no work and no right by a move for a head. On its project's own provider it stays. */
function isMovableFor({ state, now }: View, head: Job, job: RunningJob): boolean {
  return (
    job.onReclaim === 'shelve' &&
    job.resumeOn === 'any' &&
    job.priority <= head.priority &&
    !isLeaving(job, now) &&
    job.run.allocations.every(({ provider }) => state.inventory.get(provider).provider.owner !== job.project)
  );
}

/**
 * Returns the providers whose totals would allow a copy of a head once the movable jobs had left, those with the fewest
 * such jobs first. Its project's own providers are left out, since it has its claim there as an owner.
 */
function clearableFor(
  now: number,
  { project, demand: { resources } }: Job,
  schedules: readonly Schedule[],
  isMovable: (job: RunningJob) => boolean,
): { schedule: Schedule; moves: number }[] {
  const clearable: { schedule: Schedule; moves: number }[] = [];
  for (const schedule of schedules) {
    const { provider, shape, loans, unlendable } = schedule;
    if (provider.owner === project) continue;
    const staying = shape.none();
    let moves = 0;
    for (const { job, load } of loans.values())
      if (isMovable(job)) moves++;
      else staying.add(load);
    const copy = resources ? shape.loadOf({ resources }) : shape.whole;
    if (shape.fitsBeside(copy, staying) && unlendable.fits(now, now + 1, copy))
      clearable.push({ schedule, moves });
  }
  return clearable.sort((a, b) => a.moves - b.moves);
}

/** Returns a place among `others` that a job could have now, and in which it may stay as long as where it is. */
function newPlaceOf(
  view: View,
  job: RunningJob,
  others: readonly Schedule[],
  ahead: PassClaims,
): readonly Allocation[] | undefined {
  const { state, now, policy } = view;
  const until = Math.min(plannedExit(job), earliestExit(job, now) + LONGEST_STAY_SECONDS);
  const inOnePiece: Job = { ...job, onReclaim: 'requeue', ranSeconds: 0, durationSeconds: until - now };
  const candidates = providersOfJob(state.inventory, job);
  const open = others.filter((schedule) => candidates.has(schedule) && hasRoomNow(now, schedule, job.demand));
  // The fullest providers come first, so that the larger spaces stay for the other jobs that move.
  const fullestFirst = sortedBy(open, ({ shape, lent }) => [
    sumBy(Object.keys(job.demand.resources ?? {}), (name) => shape.freeOf(name, lent) / shape.amountOf(name)),
  ]);
  const withoutSwaps = { state, now, policy: { ...policy, makeRoom: false } };
  return placeJob(withoutSwaps, inOnePiece, ahead, fullestFirst)?.allocations;
}

/** Gives each job a `movesTo` beside those of the others. It returns the first job that has no place, if there is one. */
function withNewPlaces(
  view: View,
  jobs: readonly RunningJob[],
  others: readonly Schedule[],
  ahead: PassClaims,
): RunningJob[] | RunningJob {
  const { inventory, journal } = view.state;
  const sizeOf = ({ run }: RunningJob): number =>
    sumBy(run.allocations, ({ resources }) => sumBy(Object.values(resources), (amount) => amount));
  return journal.whatIf(() => {
    const moving: RunningJob[] = [];
    for (const job of sortedBy(jobs, (each) => [-sizeOf(each), each.serial])) {
      const movesTo = newPlaceOf(view, job, others, ahead);
      if (!movesTo) return job;
      for (const [name, here] of byProvider(movesTo)) inventory.get(name).supposeLent(journal, job, here);
      moving.push({ ...job, run: { ...job.run, movesTo } });
    }
    return moving;
  });
}

/** Claims a place for a head and gives notice to the jobs there, if each of them has somewhere to go. */
function relocateFor(draft: Draft, job: WaitingJob, spare: Spare): boolean {
  const { state, now, policy } = draft;
  const candidates = providersOfJob(state.inventory, job);
  const stuck = new Set<string>();
  const mayEvict = (other: RunningJob): boolean =>
    spare.mayTake(other) && !stuck.has(other.id) && isMovableFor(draft, job, other);
  const clearable = clearableFor(now, job, candidates.all, mayEvict);
  if (!clearable.some(({ moves }) => moves > 0)) return false;
  const search: ClaimSearch = { state, now, policy, job, candidates, mayEvict, displaced: new Set() };
  const ahead = claimsAheadOf(draft, job);
  const uselessFrom = (openingFor(draft, job, ahead)?.start ?? Infinity) - LEAST_GAIN_SECONDS;
  if (now >= uselessFrom) return false;
  const open = clearable
    .flatMap(({ schedule }) => (ahead.on(schedule) ? [] : schedule))
    .slice(0, hasRelations(job.demand) ? undefined : job.demand.count + EXTRA_PROVIDERS);
  for (let tries = 0; tries < MAX_PLACES; tries++) {
    const allocations = placeByClaim(search, open);
    const evict = allocations && evictionFor(search, allocations, REASON);
    if (!evict || evict.jobs.length === 0 || evict.jobs.length > MAX_MOVES) return false;
    const claimed = byProvider(allocations);
    const others = spare.schedules.filter(({ name }) => !claimed.has(name));
    const jobs = withNewPlaces(draft, evict.jobs, others, ahead);
    if (!Array.isArray(jobs)) {
      stuck.add(jobs.id);
      continue;
    }
    const clearAt = Math.max(...jobs.map((other) => earliestExit(other, now)));
    if (clearAt >= uselessFrom) return false;
    const fairShare = { ...pastFairShare(job), isMoveClaim: true };
    serve(draft, { ...job, fairShare }, { claim: { allocations }, evict: { ...evict, jobs } });
    return true;
  }
  return false;
}

/** Moves running jobs for the first head that this helps. The notices set off another pass, which goes on from there. */
export function relocateForHeads(draft: Draft, freed: readonly Schedule[], changed: readonly Job[]): void {
  const heads = competingGroups(draft.state, freed, changed)
    .flatMap((group) => headOfGroup(draft, group) ?? [])
    .filter(({ entry: { job } }) => !claimOf(job))
    // A job that has only joined the back of the queue changes nothing for its head.
    .filter(
      ({ entry }) => freed.length > 0 || changed.some((job) => job.version > 1 || job.id === entry.job.id),
    );
  if (heads.length === 0) return;
  const spare = new Spare(draft);
  sortedBy(heads, ({ rank }) => rank)
    .filter(({ entry }) => spare.isEnoughFor(entry.job))
    .slice(0, MAX_HEADS)
    .some(({ entry }) => relocateFor(draft, entry.job, spare));
}
