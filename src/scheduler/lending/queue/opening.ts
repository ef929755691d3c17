import type { Job } from '../../../model/job.ts';
import { groupBy } from '../../../model/lists.ts';
import { copiesWhenEmpty, shareOn } from '../../placement/shares.ts';
import type { View } from '../../state/draft.ts';
import { sizeOf } from '../../state/job-size.ts';
import type { Load } from '../../state/load.ts';
import type { Schedule } from '../../state/schedule.ts';
import { copiesWantedOn, providersOfJob } from '../job-share.ts';
import { type Holds, heldFrom, leavesAt, yieldsAt } from './holds.ts';

/** Each step passes at least one booking, and a start beyond so many is too far off to keep anything for. */
const MAX_STEPS = 256;

/** Room for one more copy on a provider. */
interface Slot {
  readonly schedule: Schedule;
  /** Of this copy and those before it there. */
  readonly load: Load;
  /** When it first has room. */
  readonly clearAt: number;
  /** Its first start from the time that the search has reached. */
  start: number;
}

/** The first time at which all the copies of a waiting job fit, and what they take where. */
export interface Opening {
  readonly start: number;
  readonly loads: ReadonlyMap<Schedule, Load>;
}

type Exit = (job: Job) => number;

/** The first start from `from` on at which `load` fits for so long beside the claims and the jobs still there. */
function firstStart(schedule: Schedule, load: Load, from: number, seconds: number, exitOf: Exit): number {
  const { claimed, loans, provider, shape } = schedule;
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
      const start = claimed.firstFit(time, seconds + provider.reclaimMarginSeconds, needed);
      if (start < nextExit) return start;
    }
    time = nextExit;
  }
  return Infinity;
}

function slotsFor({ state }: View, job: Job, startOf: (schedule: Schedule, load: Load) => number): Slot[] {
  const slots: Slot[] = [];
  for (const schedule of providersOfJob(state.inventory, job).all) {
    const copy = schedule.shape.loadOf(shareOn(schedule, job.demand, { copy: 0 }));
    const most = Math.min(copiesWantedOn(job, schedule), copiesWhenEmpty(schedule, job.demand));
    for (let copies = 1, load = copy; copies <= most; copies++, load = load.copy().add(copy)) {
      const start = startOf(schedule, load);
      if (start === Infinity) break;
      slots.push({ schedule, load, clearAt: start, start });
    }
  }
  return slots;
}

/**
 * The slots that cost no job its place come first, and then those that come free last: what is idle now stays
 * open to backfill.
 */
function loadsOf(slots: readonly Slot[], count: number, start: number): Map<Schedule, Load> {
  const evicts = ({ schedule }: Slot): boolean =>
    [...schedule.loans.values()].some(({ job }) => job.run?.passed && leavesAt(job) > start);
  const ready = Array.from(
    groupBy(
      slots.filter((slot) => slot.start === start),
      ({ schedule }) => schedule,
    ).values(),
    (here) => ({ here, evicts: Number(evicts(here[0] as Slot)), clearAt: (here[0] as Slot).clearAt }),
  ).sort((a, b) => a.evicts - b.evicts || b.clearAt - a.clearAt);
  const chosen = ready.flatMap(({ here }) => here).slice(0, count);
  return new Map(chosen.map(({ schedule, load }) => [schedule, load]));
}

/**
 * When a job can start if nothing else does, beside what is held for the heads before it; or null if that
 * depends on something with no end. No start is earlier than the `count`th earliest of the slots, so the search
 * moves there until enough of them agree.
 */
export function openingFor(view: View, job: Job, holds: Holds): Opening | null {
  const { now } = view;
  const { count } = job.demand;
  const { gapSeconds, turnSeconds } = sizeOf(job);
  const exitOf: Exit = (other) => yieldsAt(other, job, now);
  const startOf = (schedule: Schedule, load: Load, from = now): number => {
    const start = firstStart(schedule, load, from, gapSeconds, exitOf);
    return start + turnSeconds <= heldFrom(now, schedule, holds, load) ? start : Infinity;
  };
  const slots = slotsFor(view, job, startOf);
  for (let step = 0, time = -Infinity; step < MAX_STEPS; step++) {
    const start = Float64Array.from(slots.map((slot) => slot.start)).sort()[count - 1] ?? Infinity;
    if (start === Infinity) break;
    if (start === time) return { start, loads: loadsOf(slots, count, start) };
    time = start;
    for (const slot of slots) if (slot.start < time) slot.start = startOf(slot.schedule, slot.load, time);
  }
  return null;
}
