import type { Allocation } from '../../model/allocation.ts';
import type { Job } from '../../model/job.ts';
import { UNIT } from '../../model/values/amounts.ts';
import { sumBy } from '../../model/values/lists.ts';
import { workLost } from '../preemption/victims.ts';
import { partOf } from '../state/load.ts';
import type { Schedule } from '../state/schedule.ts';

/** A copy as it would be on one provider. */
export interface Prospect {
  readonly schedule: Schedule;
  readonly allocation: Allocation;
  readonly start: number;
  readonly end: number;
  readonly readyAt: number;
  /** The jobs that would be reclaimed for it. */
  readonly victims: readonly Job[];
}

/** Looks at what is booked and lent. Lower is better. `sharersOf` tells how many copies one job could make room for. */
export type CalendarScorer = (prospect: Prospect, sharersOf: (job: Job) => number) => number;

/** How long jobs would keep the lease waiting. */
export const delay: CalendarScorer = ({ readyAt, start }) => readyAt - start;

/** How many jobs it would reclaim. A gang counts once over all the copies that its hosts could take. */
export const disturbance: CalendarScorer = ({ victims }, sharersOf) =>
  sumBy(victims, (job) => 1 / sharersOf(job));

/** The highest priority that it would reclaim. */
export const precedence: CalendarScorer = ({ victims }) =>
  victims.reduce((highest, { priority }) => Math.max(highest, priority), -Infinity);

/** The work that would be lost, and for a job that is shelved, one second for each copy that must stop. */
export const waste: CalendarScorer = ({ victims, start }, sharersOf) =>
  sumBy(victims, (job) => (workLost(job, start) + job.demand.count) / sharersOf(job));

/** How many NUMA cells a slice would span. */
export const cells: CalendarScorer = ({ allocation }) =>
  allocation.whole ? 0 : (allocation.numa?.length ?? 0);

/** How many whole items a fraction would break into. */
export const fragments: CalendarScorer = ({ schedule, allocation, start, end }) =>
  sumBy(Object.entries(allocation.items ?? {}), ([className, [name = '']]) => {
    const isFraction = (allocation.resources[className] as number) < UNIT;
    return Number(isFraction && schedule.booked.freeOf(partOf.item(className, name), start, end) === UNIT);
  });

/** How much of the provider is still free: slices gather on the fullest, so that whole hosts stay free. */
export const packing: CalendarScorer = ({ schedule, allocation, start, end }) => {
  if (allocation.whole) return 0;
  const { classes, capacity } = schedule.shape;
  const { row } = schedule.booked.peak(start, end);
  const used = sumBy(classes.keys(), (index) => (row[index + 1] as number) / (capacity[index + 1] || 1));
  return 1 - used / classes.length;
};
