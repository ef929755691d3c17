import type { Allocation } from '../../../model/allocation.ts';
import { type Job, remainingSeconds } from '../../../model/job.ts';
import { groupBy, sortedBy } from '../../../model/values/lists.ts';
import type { View } from '../../state/draft.ts';
import { laneKeyOf } from '../../state/waiting.ts';

/** Room for one copy of a job, until the calendar needs it. */
export interface Gap {
  readonly allocation: Allocation;
  readonly neededAt: number;
  /** `neededAt` less the provider's reclaim margin. */
  readonly goneBy: number;
  /** When a head of the queue needs it. */
  readonly heldFrom: number;
}

function providerOf({ allocation }: Gap): string {
  return allocation.provider;
}

/** Each copy goes back to the provider that has its checkpoint. */
function inOrderOf(homes: readonly string[], gaps: readonly Gap[]): Gap[] {
  const byHome = groupBy(gaps, providerOf);
  return homes.map((home) => byHome.get(home)?.shift() as Gap);
}

/** The shortest of the gaps that last until `end`. On one provider each counts on those before it, so they stay together. */
function snuggestFirst(gaps: readonly Gap[], end: number): Gap[] {
  const enough = gaps.filter(({ goneBy, heldFrom }) => Math.min(goneBy, heldFrom) >= end);
  return sortedBy(groupBy(enough, providerOf).values(), ([first]) => [(first as Gap).goneBy]).flat();
}

/** The waiting jobs to which this one leaves the longer gaps, if there are too few gaps for them all. */
function rivalsOf({ state }: View, job: Job): number {
  return job.durationSeconds === null ? 0 : (state.waiting.lanes.get(laneKeyOf(job))?.size ?? 1) - 1;
}

/** After how many gaps with no end a job can find nothing better. */
export function enoughEndless(view: View, job: Job): number {
  if (view.state.inventory.ownedBy(job.project).length > 0) return Infinity;
  return job.demand.count + rivalsOf(view, job);
}

/** One gap for each copy: on the job's own providers, and then where the calendar leaves it longest. */
export function chooseGaps(view: View, job: Job, gaps: readonly Gap[]): Gap[] {
  if (job.homes) return inOrderOf(job.homes, gaps);
  const { count } = job.demand;
  const own = new Set(view.state.inventory.ownedBy(job.project).map(({ name }) => name));
  const end = view.now + remainingSeconds(job);
  const lastsUntil = ({ goneBy, heldFrom }: Gap): number =>
    Math.min(goneBy, heldFrom < end ? heldFrom : Infinity);
  const longest = sortedBy(gaps, (gap) => [Number(!own.has(providerOf(gap))), -lastsUntil(gap)]).slice(
    0,
    count,
  );
  if (own.size > 0 || gaps.length >= count + rivalsOf(view, job)) return longest;
  return snuggestFirst(gaps, Math.min(end, ...longest.map(lastsUntil))).slice(0, count);
}
