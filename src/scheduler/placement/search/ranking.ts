// Ranks the providers on which a copy fits. `scoreOf` gives the order of the scorers.
import type { Allocation } from '../../../model/allocation.ts';
import type { Job } from '../../../model/job.ts';
import { hasReplaced } from '../../../model/lease.ts';
import { UNIT } from '../../../model/values/amounts.ts';
import { groupBy, sortedBy, sumBy } from '../../../model/values/lists.ts';
import { needsFailedCapacity } from '../../preemption/clearance.ts';
import { displacedBy, forcedEvictionTimes, workLost } from '../../preemption/victims.ts';
import { partOf } from '../../state/load.ts';
import type { Schedule } from '../../state/schedule.ts';
import type { Candidates, ProviderScores } from '../candidates/candidates.ts';
import { endOn, type PlacementRequest } from '../request/request.ts';
import type { Trial } from '../request/trial.ts';
import { bestFitOn, firstShortage, readyAtOn } from './fits.ts';

/** One copy as it would be placed on one provider. */
export interface Placement {
  readonly schedule: Schedule;
  readonly allocation: Allocation;
  readonly start: number;
  readonly end: number;
  readonly readyAt: number;
  /** The jobs that would be reclaimed for it. */
  readonly victims: readonly Job[];
}

/**
 * Scores a placement by what is booked and lent, and lower is better. `sharersOf` returns how many copies
 * would gain from reclaiming one job.
 */
export type CalendarScorer = (placement: Placement, sharersOf: (job: Job) => number) => number;

/** Scores how long jobs would keep the lease waiting. */
const delay: CalendarScorer = ({ readyAt, start }) => readyAt - start;

/**
 * Scores how many jobs would be reclaimed. A gang counts once over all the copies that its hosts could take.
 */
const disturbance: CalendarScorer = ({ victims }, sharersOf) => sumBy(victims, (job) => 1 / sharersOf(job));

/** Scores the highest priority among the jobs that would be reclaimed. */
const precedence: CalendarScorer = ({ victims }) =>
  victims.reduce((highest, { priority }) => Math.max(highest, priority), -Infinity);

/**
 * Scores the work that would be lost. Each copy that must stop adds one second, so that shelving a job is not
 * free.
 */
const waste: CalendarScorer = ({ victims, start }, sharersOf) =>
  sumBy(victims, (job) => (workLost(job, start) + job.demand.count) / sharersOf(job));

/** Scores how many NUMA cells a slice would span. */
const cells: CalendarScorer = ({ allocation }) => (allocation.whole ? 0 : (allocation.numa?.length ?? 0));

/** Scores how many wholly free items a fraction would start to use. */
const fragments: CalendarScorer = ({ schedule, allocation, start, end }) =>
  sumBy(Object.entries(allocation.items ?? {}), ([className, [name = '']]) => {
    const isFraction = (allocation.resources[className] as number) < UNIT;
    return Number(isFraction && schedule.booked.freeOf(partOf.item(className, name), start, end) === UNIT);
  });

/**
 * Scores how much of the provider is free. Slices gather on the fullest providers, so that whole hosts stay
 * free.
 */
const packing: CalendarScorer = ({ schedule, allocation, start, end }) => {
  if (allocation.whole) return 0;
  const { classes, capacity } = schedule.shape;
  const { row } = schedule.booked.peak(start, end);
  const used = sumBy(classes.keys(), (index) => (row[index + 1] as number) / (capacity[index + 1] || 1));
  return 1 - used / classes.length;
};

/** A slice compares this many more providers than it needs, to find one that is partly used. */
const PACKING_LOOKAHEAD = 48;
/** After this many providers on which jobs would be reclaimed, the least bad of them is accepted. */
const DISTURBANCE_LOOKAHEAD = 1024;

export interface RankedPlacement extends Placement {
  readonly scores: ProviderScores;
}

function isReadyOnTime({ readyAt, start }: Placement): boolean {
  return readyAt === start;
}

function disturbsNoJob(prospect: Placement): boolean {
  return isReadyOnTime(prospect) && prospect.victims.length === 0;
}

/** Whether a placement is on a provider that the holder replaced, or on capacity whose teardown has failed. */
function isLastResort({ lease }: PlacementRequest, { schedule, allocation, start, end }: Placement): boolean {
  if (hasReplaced(lease, schedule.name)) return true;
  return (
    schedule.failedTeardowns.size > 0 &&
    needsFailedCapacity(schedule, start, end, schedule.shape.loadOf(allocation))
  );
}

/** Each scorer decides only between providers that tie on all those before it. */
function scoreOf(prospect: RankedPlacement, sharersOf: (job: Job) => number): number[] {
  const { preference, scarcity, ownership, rarity, size } = prospect.scores;
  const by = (scorer: CalendarScorer): number => scorer(prospect, sharersOf);
  const keepsGangTogether = -(prospect.victims[0]?.serial ?? 0);
  return [
    preference,
    by(delay),
    scarcity,
    by(disturbance),
    by(precedence),
    by(waste),
    keepsGangTogether,
    ownership,
    by(cells),
    by(fragments),
    by(packing),
    rarity,
    size,
  ];
}

function sortPlacements(seen: readonly RankedPlacement[], wanted: number): RankedPlacement[] {
  const needingVictims = Math.max(1, wanted - seen.filter(disturbsNoJob).length);
  const places = groupBy(
    seen.flatMap(({ victims }) => victims),
    (job) => job,
  );
  return sortedBy(seen, (prospect) =>
    scoreOf(prospect, (job) => Math.min(needingVictims, places.get(job)?.length ?? 1)),
  );
}

function* placementsInScanOrder(
  trial: Trial,
  request: PlacementRequest,
  candidates: Candidates,
): Generator<RankedPlacement> {
  const hasRoom = (schedule: Schedule): boolean => firstShortage(trial, request, schedule) === Infinity;
  const { start } = request;
  const { now } = trial.view;
  const forcedEvictionTime = forcedEvictionTimes(trial.view);
  for (const { scores, schedules } of candidates.tiers) {
    // Slices always start from the same end, which is what packs them.
    const roomy = request.reservation.resources
      ? filtered(schedules, hasRoom)
      : trial.scan(schedules, hasRoom);
    for (const schedule of roomy) {
      const allocation = bestFitOn(trial, request, schedule, { copy: 0 });
      if (!allocation) continue;
      const readyAt = readyAtOn(trial, request, allocation);
      const victims =
        schedule.loans.size === 0
          ? []
          : displacedBy(
              { schedule, time: start, now, forcedEvictionTime },
              schedule.shape.loadOf(allocation),
              allocation.whole === true,
            );
      yield { schedule, allocation, start, end: endOn(request, schedule), readyAt, victims, scores };
    }
  }
}

function* filtered<T>(items: readonly T[], keeps: (item: T) => boolean): Generator<T> {
  for (const item of items) if (keeps(item)) yield item;
}

/**
 * Yields the providers on which a copy fits, the best first. It scans only until it has `wanted` good ones,
 * and sorts those that it has seen. It keeps the worse ones back, since reading on may find better ones.
 */
export function* rankProviders(
  trial: Trial,
  request: PlacementRequest,
  candidates: Candidates,
  wanted = request.copies.length,
): Generator<RankedPlacement> {
  const enough = wanted + (request.reservation.resources ? PACKING_LOOKAHEAD : 0);
  let seen: RankedPlacement[] = [];
  let [clear, prompt] = [0, 0];
  const lastResorts: RankedPlacement[] = [];
  for (const each of placementsInScanOrder(trial, request, candidates)) {
    if (isLastResort(request, each)) {
      lastResorts.push(each);
      continue;
    }
    seen.push(each);
    clear += Number(disturbsNoJob(each));
    prompt += Number(isReadyOnTime(each));
    if (clear < enough && prompt < enough + DISTURBANCE_LOOKAHEAD) continue;
    seen = sortPlacements(seen, wanted);
    yield* seen.splice(0, seen.findLastIndex(clear >= enough ? disturbsNoJob : isReadyOnTime) + 1);
    [clear, prompt] = [0, seen.filter(isReadyOnTime).length];
  }
  yield* sortPlacements(seen, wanted);
  yield* sortPlacements(lastResorts, wanted);
}

/** A ranking of providers that is computed only as far as it is read. */
export class Ranking {
  private readonly known: Schedule[] = [];
  private readonly rest: Iterator<RankedPlacement>;

  constructor(trial: Trial, request: PlacementRequest, candidates: Candidates) {
    this.rest = rankProviders(trial, request, candidates);
  }

  at(rank: number): Schedule | undefined {
    while (this.known.length <= rank) {
      const next = this.rest.next();
      if (next.done) return undefined;
      this.known.push(next.value.schedule);
    }
    return this.known[rank];
  }
}
