import { type Allocation, type CopyId, copyIdOf } from '../../model/allocation.ts';
import { isSame } from '../../model/values/patch.ts';
import type { Schedule } from '../state/schedule.ts';
import type { Ask } from './ask.ts';
import { type Candidates, placeOf } from './candidates.ts';
import { bestFitOn, fitsExactly, fitsOn } from './fits.ts';
import { bestFirst, Ranking } from './ranking.ts';
import { Relations } from './relations.ts';
import type { Trial } from './trial.ts';

/** Places one copy in each way in turn, and yields its provider's rank. The copy is taken back on resuming. */
function* waysForCopy(
  trial: Trial,
  ask: Ask,
  relations: Relations,
  ranking: Ranking,
  seat: CopyId,
  from: number,
): Generator<number> {
  for (let rank = from, schedule = ranking.at(rank); schedule; schedule = ranking.at(++rank)) {
    if (relations.fault(schedule, seat)) continue;
    for (const allocation of fitsOn(trial, ask, schedule, seat)) {
      if (isSame(allocation, ask.home)) continue;
      const mark = trial.mark();
      trial.place(ask, allocation);
      relations.count(allocation, 1);
      try {
        yield rank;
      } finally {
        relations.count(allocation, -1);
      }
      trial.undoTo(mark);
    }
  }
}

/**
 * Places all of an ask's copies among some providers, in each way in turn.
 *
 * Copies are alike, so each starts from the rank of the one before. Filling providers in order places as
 * many as can be placed; so when the rest do not fit after one copy has stepped on, they will not after
 * any further step either, and the search goes back past that copy at once.
 */
function* waysAmong(trial: Trial, ask: Ask, relations: Relations, candidates: Candidates): Generator<void> {
  const ranking = new Ranking(trial, ask, candidates);
  const stack: { readonly ways: Generator<number>; readonly mark: number }[] = [];
  const push = (from: number): boolean => {
    const seat = ask.seats[stack.length] as CopyId;
    stack.push({ ways: waysForCopy(trial, ask, relations, ranking, seat, from), mark: trial.mark() });
    return true;
  };
  let steppedDepth = 1;
  for (push(0); stack.length > 0; ) {
    const next = (stack.at(-1) as (typeof stack)[number]).ways.next();
    if (next.done) {
      const dropped = stack.splice(steppedDepth - 1);
      for (const { ways } of dropped.toReversed()) ways.return(undefined);
      trial.undoTo(dropped[0]?.mark as number);
      steppedDepth--;
    } else if (stack.length < ask.seats.length) push(next.value);
    else {
      yield;
      steppedDepth = stack.length;
    }
  }
}

/** The sets of providers within one of which all the copies must lie, best first. */
export function* domainsOf(trial: Trial, ask: Ask, relations: Relations): Generator<Candidates> {
  const { together } = ask.reservation;
  if (together === undefined)
    return yield* ask.seats.length > 1 ? relations.byReach(ask.candidates) : [ask.candidates];
  const domains = ask.candidates.by(together);
  const tried = new Set<string | undefined>([undefined]);
  const values = function* (): Generator<string | undefined> {
    if (relations.gatheredAt.length > 0) return yield* relations.gatheredAt;
    for (const { schedule } of bestFirst(trial, ask, ask.candidates)) yield placeOf(schedule, together);
    yield* domains.keys();
  };
  for (const value of values()) {
    const domain = tried.has(value) ? undefined : domains.get(value);
    tried.add(value);
    if (domain) yield domain;
  }
}

export function suits(
  trial: Trial,
  ask: Ask,
  allocation: Allocation,
  relations = new Relations(trial, ask),
): boolean {
  return (
    !relations.fault(trial.scheduleOf(allocation), copyIdOf(allocation)) &&
    fitsExactly(trial, ask, allocation)
  );
}

/** Places an ask in each way in turn, moving nothing. It leaves the trial as it was once there are no more. */
function* waysFor(trial: Trial, ask: Ask): Generator<void> {
  const relations = new Relations(trial, ask);
  if (ask.home && suits(trial, ask, ask.home, relations)) {
    const mark = trial.mark();
    trial.place(ask, ask.home);
    yield;
    trial.undoTo(mark);
  }
  if (ask.keeps === 'home') return;
  for (const domain of domainsOf(trial, ask, relations)) yield* waysAmong(trial, ask, relations, domain);
}

/** Places an ask in the best way that moves nothing, if there is one. */
export function placePlainly(trial: Trial, ask: Ask): boolean {
  return !waysFor(trial, ask).next().done;
}

/** Places the first of an ask's copies, as many as fit with no move, and says how many that is. */
export function fillPlainly(trial: Trial, ask: Ask, candidates: Candidates): number {
  const relations = new Relations(trial, ask);
  const ranking = new Ranking(trial, ask, candidates);
  let rank = 0;
  for (const [placed, seat] of ask.seats.entries()) {
    const next = waysForCopy(trial, ask, relations, ranking, seat, rank).next();
    if (next.done) return placed;
    rank = next.value;
  }
  return ask.seats.length;
}

/** Places the only copy of an ask on this provider, if it fits there as things are. */
export function placeOn(trial: Trial, ask: Ask, schedule: Schedule): boolean {
  const seat = ask.seats[0] as CopyId;
  if (!ask.candidates.has(schedule) || new Relations(trial, ask).fault(schedule, seat)) return false;
  const home = ask.keeps === 'home' ? ask.home : undefined;
  const allocation = home ? fitsExactly(trial, ask, home) && home : bestFitOn(trial, ask, schedule, seat);
  if (allocation) trial.place(ask, allocation);
  return Boolean(allocation);
}

/**
 * Places every ask, moving nothing, and going back on earlier choices for up to `budget` steps.
 * Unless they are `placed`, the trial is as it was; `impossible` means that every way was tried.
 */
export function search(
  trial: Trial,
  asks: readonly Ask[],
  budget: number,
): 'placed' | 'impossible' | 'unknown' {
  const mark = trial.mark();
  const stack: Generator<void>[] = [];
  let lastStep = Infinity;
  let isAdvancing = true;
  while (!isAdvancing || stack.length < asks.length) {
    if (isAdvancing) stack.push(waysFor(trial, asks[stack.length] as Ask));
    isAdvancing = !(stack.at(-1) as Generator<void>).next().done;
    if (isAdvancing) continue;
    stack.pop();
    if (stack.length === 0) return 'impossible';
    lastStep = Math.min(lastStep, trial.steps + budget);
    if (trial.steps >= lastStep) {
      trial.undoTo(mark);
      return 'unknown';
    }
  }
  return 'placed';
}
