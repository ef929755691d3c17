/** Finds the first time and place at which a waiting job can start. */

import { LoadTree } from '../../../../capacity/load-tree.ts';
import { isDivisible, type Job } from '../../../../model/job.ts';
import { groupBy, sortedBy, sumBy } from '../../../../model/values/lists.ts';
import { shareOn } from '../../../placement/candidates/shares.ts';
import { plannedExit } from '../../../preemption/readiness.ts';
import type { View } from '../../../state/draft.ts';
import { jobSizeOf } from '../../../state/job-size.ts';
import type { Load } from '../../../state/load.ts';
import type { Schedule } from '../../../state/schedule.ts';
import { claimedFrom, copiesWantedOn, providersOfJob, yieldsAt } from '../gaps.ts';
import { hasRelations, withinRelations } from '../relations.ts';
import type { CountedClaim, Opening, PassClaims } from '../serve.ts';
import { mayCount } from './by-count.ts';
import {
  type ExitTime,
  type HostSet,
  hostsInUse,
  interchangeableSets,
  vacantFrom,
  visitVacancies,
} from './interchangeable.ts';

/**
 * Each step of the search passes at least one booking. A start that lies beyond this many is too far off to
 * keep anything for.
 */
const MAX_STEPS = 256;

/** When no host by itself has an opening, the count looks for a start up to this far ahead. */
const COUNT_AHEAD_SECONDS = 7 * 86_400;

/** Room for one more copy on a provider, or on any host of a set. */
interface Slot {
  /** The provider. For a set, it is any one of the hosts. */
  readonly schedule: Schedule;
  readonly set?: HostSet;
  /** Returns the first time, from `from` on, at which the slot has room. */
  readonly startFrom: (from: number) => number;
  /** The load of this copy together with the earlier copies on the provider. */
  readonly load: Load;
  /** The first time at which the slot has room. */
  readonly clearAt: number;
  /** The first time at which the slot has room, from the time that the search has reached. */
  start: number;
}

/**
 * Returns the first start, from `from` on, at which `load` fits for `seconds` beside the calendar and the
 * jobs that are still there.
 */
function firstStart(schedule: Schedule, load: Load, from: number, seconds: number, exitOf: ExitTime): number {
  const { unlendable, loans, provider, shape } = schedule;
  for (let time = from; time < Infinity; ) {
    const together = load.copy();
    let nextExit = Infinity;
    for (const loan of loans.values()) {
      const exit = exitOf(loan.job);
      if (exit <= time) continue;
      together.add(loan.load);
      nextExit = Math.min(nextExit, exit);
    }
    const needed = together.within(load);
    if (shape.fitsBeside(needed, shape.none())) {
      const start = unlendable.firstFit(time, seconds + provider.reclaimMarginSeconds, needed);
      if (start < nextExit) return start;
    }
    time = nextExit;
  }
  return Infinity;
}

/** Does what `firstStart` does for a whole host, where no loads need to be added up. */
function firstVacancy(
  schedule: Schedule,
  load: Load,
  from: number,
  seconds: number,
  exitOf: ExitTime,
): number {
  const time = vacantFrom(schedule, from, exitOf);
  return time === Infinity
    ? time
    : schedule.unlendable.firstFit(time, seconds + schedule.provider.reclaimMarginSeconds, load);
}

/** Returns a job's slots on these providers, as their bookings lie now. */
function slotsOn(
  { now }: View,
  job: Job,
  schedules: readonly Schedule[],
  passClaims: PassClaims | null,
): Slot[] {
  const { demand } = job;
  const { gapSeconds, backfillSeconds } = jobSizeOf(job);
  const exitOf: ExitTime = (other) => yieldsAt(other, job, now);
  const search = demand.resources ? firstStart : firstVacancy;
  const slots: Slot[] = [];
  for (const schedule of schedules) {
    const { shape } = schedule;
    const copy = demand.resources ? shape.loadOf(shareOn(schedule, demand, { copy: 0 })) : shape.whole;
    const most = demand.resources ? copiesWantedOn(job, schedule) : 1;
    for (let copies = 1, load = copy; copies <= most; copies++) {
      if (copies > 1) load = load.copy().add(copy);
      const startFrom = (from: number): number => {
        const start = search(schedule, load, from, gapSeconds, exitOf);
        return start + backfillSeconds <= claimedFrom(now, schedule, passClaims, load) ? start : Infinity;
      };
      const start = startFrom(now);
      if (start === Infinity) break;
      slots.push({ schedule, load, startFrom, clearAt: start, start });
    }
  }
  return slots;
}

/** Returns a job's slots in a set of interchangeable hosts. The Nth has room while N hosts are free at every instant. */
function slotsIn({ now }: View, job: Job, set: HostSet, horizon: number): Slot[] {
  const seconds = jobSizeOf(job).gapSeconds + set.marginSeconds;
  const inUse = hostsInUse(set, now, horizon + set.marginSeconds, (other) => yieldsAt(other, job, now));
  return set.hosts.slice(0, job.demand.count).map((schedule, taken) => {
    const startFrom = (from: number): number => inUse.firstFit(from, seconds, [set.hosts.length - taken - 1]);
    const start = startFrom(now);
    return { schedule, set, load: schedule.shape.whole, startFrom, clearAt: start, start };
  });
}

/** Returns the first start after `tried` by which `nth` slots may have room. */
function nextStart(slots: readonly Slot[], nth: number, tried: number): number {
  const starts = new Float64Array(slots.length);
  for (let at = 0; at < slots.length; at++) starts[at] = (slots[at] as Slot).start;
  return (
    starts
      .sort()
      .subarray(nth - 1)
      .find((start) => start > tried) ?? Infinity
  );
}

function needsRecall({ loans }: Schedule, start: number): boolean {
  for (const { job } of loans.values()) if (job.run.passed && plannedExit(job) > start) return true;
  return false;
}

/**
 * Chooses `count` slots. The copies on one provider stay together,
 * in order. It prefers:
 * 1. slots for which no running job must be recalled;
 * 2. slots that become free last, so that what is idle now stays open to backfill.
 */
function chooseSlots(slots: readonly Slot[], count: number, start: number): Slot[] {
  const ready: { slot: Slot; cost: number; clearAt: number }[] = [];
  for (const slot of slots) {
    const last = ready.at(-1);
    const clearAt = last?.slot.schedule === slot.schedule ? last.clearAt : slot.clearAt;
    ready.push({ slot, cost: Number(!slot.set && needsRecall(slot.schedule, start)), clearAt });
  }
  if (ready.length > count) ready.sort((a, b) => a.cost - b.cost || b.clearAt - a.clearAt);
  return ready.slice(0, count).map(({ slot }) => slot);
}

/**
 * Returns hosts of a set among which `count` are free at every instant of a window. Jobs on the other hosts then
 * cannot delay the job. It prefers hosts that need no recall, that are in use now, and that are free for longest.
 */
function hostsToKeep(
  { now }: View,
  job: Job,
  set: HostSet,
  count: number,
  start: number,
  end: number,
): Schedule[] {
  const exitOf: ExitTime = (other) => yieldsAt(other, job, now);
  const options = set.hosts.map((host) => {
    const vacancies: [number, number][] = [];
    visitVacancies(host, start, end, exitOf, (from, until) => vacancies.push([from, until]));
    const seconds = sumBy(vacancies, ([from, until]) => until - from);
    const isIdle = host.loans.size === 0 && host.unlendable.firstUse(now, now + 1) === Infinity;
    const rank = [Number(needsRecall(host, start)), Number(isIdle), -seconds, -vacantFrom(host, now, exitOf)];
    return { host, vacancies, rank };
  });
  const free = new LoadTree(1);
  const isShort = ([from, until]: [number, number]): boolean =>
    free.firstWithin(from, until, [count - 1]) < Infinity;
  const kept: Schedule[] = [];
  for (const { host, vacancies } of sortedBy(options, ({ rank }) => rank)) {
    if (!vacancies.some(isShort)) continue;
    for (const [from, until] of vacancies) free.add(from, until, [1]);
    kept.push(host);
  }
  return kept;
}

function openingIn(view: View, job: Job, chosen: readonly Slot[], start: number): Opening {
  const loads = new Map<Schedule, Load>();
  const counted = new Map<Schedule, CountedClaim>();
  for (const [set, slots] of groupBy(chosen, (slot) => slot.set)) {
    if (!set) {
      for (const { schedule, load } of slots) loads.set(schedule, load);
      continue;
    }
    const end = start + jobSizeOf(job).gapSeconds + set.marginSeconds;
    const kept = hostsToKeep(view, job, set, slots.length, start, end);
    const claim = { among: new Set(set.hosts), count: slots.length, start, end, hostsKept: kept.length };
    for (const host of kept) {
      loads.set(host, host.shape.whole);
      counted.set(host, claim);
    }
  }
  return { start, loads, counted };
}

/**
 * Returns the first opening in these slots. A job with N copies cannot start before its Nth earliest slot. The
 * search moves to that time, updates the slots, and repeats until N slots have the same start.
 */
function firstOpening(view: View, job: Job, slots: readonly Slot[]): Opening | null {
  const { count } = job.demand;
  for (let step = 0, tried = -Infinity; step < MAX_STEPS; step++) {
    const start = nextStart(slots, count, tried);
    tried = start;
    if (start === Infinity) break;
    for (const slot of slots) if (slot.start < start) slot.start = slot.startFrom(start);
    const open = slots.filter((slot) => slot.start === start);
    const ready = job.homes ? open : withinRelations(job.demand, open, ({ schedule }) => schedule);
    if (ready.length >= count) return openingIn(view, job, chooseSlots(ready, count, start), start);
  }
  return null;
}

/** Returns the first opening up to `latest` that a job has if pending leases are swapped between hosts. */
function openingByCount(view: View, job: Job, passClaims: PassClaims | null, latest: number): Opening | null {
  const { all } = providersOfJob(view.state.inventory, job);
  const horizon = latest + jobSizeOf(job).gapSeconds;
  const sets = interchangeableSets(
    view,
    all.filter((host) => !passClaims?.on(host)),
    horizon,
  );
  if (sets.length === 0) return null;
  const inSets = new Set(sets.flatMap(({ hosts }) => hosts));
  const slots = [
    ...sets.flatMap((set) => slotsIn(view, job, set, horizon)),
    ...slotsOn(
      view,
      job,
      all.filter((host) => !inSets.has(host)),
      passClaims,
    ),
  ];
  const opening = firstOpening(view, job, slots);
  if (!opening || opening.start > latest) return null;
  // If a job fits by count now and still waits, its swaps have failed. Nothing would come of keeping hosts for them.
  const isDue =
    opening.start === view.now && ![...opening.loads.keys()].some((host) => needsRecall(host, view.now));
  return isDue ? null : opening;
}

/**
 * Returns when and where a job can start if no other job starts first, leaving the openings of earlier heads
 * alone. It returns null if the job waits for something with no end.
 */
export function openingFor(view: View, job: Job, passClaims: PassClaims | null): Opening | null {
  const { all } = providersOfJob(view.state.inventory, job);
  const asBooked = firstOpening(view, job, slotsOn(view, job, all, passClaims));
  // A job that can use a short gap gains next to nothing from a count.
  if (isDivisible(job) || hasRelations(job.demand) || !mayCount(view, job)) return asBooked;
  return openingByCount(view, job, passClaims, asBooked?.start ?? view.now + COUNT_AHEAD_SECONDS) ?? asBooked;
}
