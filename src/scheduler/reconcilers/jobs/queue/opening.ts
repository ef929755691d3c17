/** Finds the first time and place at which a waiting job can start. */

import type { Job, RunningJob } from '../../../../model/job.ts';
import { shareOn } from '../../../placement/candidates/shares.ts';
import { plannedExit } from '../../../preemption/readiness.ts';
import type { View } from '../../../state/draft.ts';
import { jobSizeOf } from '../../../state/job-size.ts';
import type { Load } from '../../../state/load.ts';
import type { Schedule } from '../../../state/schedule.ts';
import { claimedFrom, copiesWantedOn, providersOfJob, yieldsAt } from '../gaps.ts';
import { withinRelations } from '../relations.ts';
import type { Opening, PassClaims } from '../serve.ts';

/**
 * Each step of the search passes at least one booking. A start that lies beyond this many is too far off to
 * keep anything for.
 */
const MAX_STEPS = 256;

/** Room for one more copy on a provider. */
interface Slot {
  readonly schedule: Schedule;
  /** The load of this copy together with the earlier copies on the provider. */
  readonly load: Load;
  /** The first time at which the slot has room. */
  readonly clearAt: number;
  /** The first time at which the slot has room, from the time that the search has reached. */
  start: number;
}

type ExitTime = (job: RunningJob) => number;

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
  let time = from;
  for (const { job } of schedule.loans.values()) time = Math.max(time, exitOf(job));
  return time === Infinity
    ? time
    : schedule.unlendable.firstFit(time, seconds + schedule.provider.reclaimMarginSeconds, load);
}

function slotsFor({ state }: View, job: Job, startOf: (schedule: Schedule, load: Load) => number): Slot[] {
  const { demand } = job;
  const slots: Slot[] = [];
  for (const schedule of providersOfJob(state.inventory, job).all) {
    const { shape } = schedule;
    const copy = demand.resources ? shape.loadOf(shareOn(schedule, demand, { copy: 0 })) : shape.whole;
    const most = demand.resources ? copiesWantedOn(job, schedule) : 1;
    for (let copies = 1, load = copy; copies <= most; copies++) {
      if (copies > 1) load = load.copy().add(copy);
      const start = startOf(schedule, load);
      if (start === Infinity) break;
      slots.push({ schedule, load, clearAt: start, start });
    }
  }
  return slots;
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
 * Chooses `count` slots, and returns their load on each provider. The copies on one provider stay together,
 * in order. It prefers:
 * 1. slots for which no running job must be recalled;
 * 2. slots that become free last, so that what is idle now stays open to backfill.
 */
function loadsOf(slots: readonly Slot[], count: number, start: number): Map<Schedule, Load> {
  const ready: { slot: Slot; cost: number; clearAt: number }[] = [];
  for (const slot of slots) {
    const last = ready.at(-1);
    const clearAt = last?.slot.schedule === slot.schedule ? last.clearAt : slot.clearAt;
    ready.push({ slot, cost: Number(needsRecall(slot.schedule, start)), clearAt });
  }
  if (ready.length > count) ready.sort((a, b) => a.cost - b.cost || b.clearAt - a.clearAt);
  const loads = new Map<Schedule, Load>();
  for (const { slot } of ready.slice(0, count)) loads.set(slot.schedule, slot.load);
  return loads;
}

/**
 * Returns when and where a job can start if no other job starts first, leaving the openings of earlier heads
 * alone. It returns null if the job waits for something with no end.
 *
 * A job with N copies cannot start before its Nth earliest slot. The search moves to that time, updates the
 * slots, and repeats until N slots have the same start.
 */
export function openingFor(view: View, job: Job, passClaims: PassClaims | null): Opening | null {
  const { now } = view;
  const { count } = job.demand;
  const { gapSeconds, backfillSeconds } = jobSizeOf(job);
  const exitOf: ExitTime = (other) => yieldsAt(other, job, now);
  const search = job.demand.resources ? firstStart : firstVacancy;
  const startOf = (schedule: Schedule, load: Load, from = now): number => {
    const start = search(schedule, load, from, gapSeconds, exitOf);
    return start + backfillSeconds <= claimedFrom(now, schedule, passClaims, load) ? start : Infinity;
  };
  const slots = slotsFor(view, job, startOf);
  for (let step = 0, tried = -Infinity; step < MAX_STEPS; step++) {
    const start = nextStart(slots, count, tried);
    tried = start;
    if (start === Infinity) break;
    for (const slot of slots) if (slot.start < start) slot.start = startOf(slot.schedule, slot.load, start);
    const open = slots.filter((slot) => slot.start === start);
    const ready = job.homes ? open : withinRelations(job.demand, open, ({ schedule }) => schedule);
    if (ready.length >= count) return { start, loads: loadsOf(ready, count, start) };
  }
  return null;
}
