import type { Allocation } from '../../model/allocation.ts';
import { UNIT } from '../../model/amounts.ts';
import { sortedBy, sumBy } from '../../model/lists.ts';
import { jobStopsAt } from '../state/agenda.ts';
import { partOf } from '../state/load.ts';
import type { Loan, Schedule } from '../state/schedule.ts';

/** A copy as it would be on one provider. */
export interface Prospect {
  readonly schedule: Schedule;
  readonly allocation: Allocation;
  readonly start: number;
  readonly end: number;
  readonly readyAt: number;
}

/** Looks at what is booked and lent. Lower is better. */
export type CalendarScorer = (prospect: Prospect) => number;

/** How long jobs would keep the lease waiting. */
export const delay: CalendarScorer = ({ readyAt, start }) => readyAt - start;

function staysPast({ job }: Loan, time: number): boolean {
  return Math.min(jobStopsAt(job), job.run?.deadline ?? Infinity) > time;
}

/** How many jobs would have to leave for it, if the largest went first. */
export const disturbance: CalendarScorer = ({ schedule, allocation, start }) => {
  const { loans, shape, claimed } = schedule;
  if (loans.size === 0) return 0;
  const staying = [...loans.values()].filter((loan) => staysPast(loan, start));
  if (allocation.whole) return staying.length;
  const together = staying.reduce((sum, { load }) => sum.add(load), shape.loadOf(allocation));
  let victims = 0;
  for (const { load } of sortedBy(staying, (loan) => loan.load.row.map((amount) => -amount))) {
    if (claimed.fits(start, start + 1, together)) break;
    together.add(load, -1);
    victims++;
  }
  return victims;
};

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
