import type { TraceJob } from '../traces/trace.ts';
import type { JobOwners } from './job-owners.ts';

/** How many jobs wait in a queue that is kept full. */
const FULL_QUEUE_JOBS = 16;

/** Hands jobs or leases to the scheduler as their time comes, and not before. */
interface Arrivals {
  readonly next: number;
  arrive(now: number): void;
}

export function inOrder<T extends { submit: number }>(
  items: readonly T[],
  submit: (item: T) => void,
): Arrivals {
  let index = 0;
  return {
    get next() {
      return items[index]?.submit ?? Infinity;
    },
    arrive(now) {
      while (this.next <= now) submit(items[index++] as T);
    },
  };
}

/** From `start` on, submits the jobs round and round whenever too few wait. One that is refused is dropped. */
export function inLoop(jobs: readonly TraceJob[], owners: JobOwners, start: number): Arrivals {
  const loop = [...jobs];
  let index = 0;
  let next = start;
  return {
    get next() {
      return next;
    },
    arrive(now) {
      if (now < start) return;
      next = Infinity;
      while (owners.waiting < FULL_QUEUE_JOBS && loop.length > 0) {
        index %= loop.length;
        if (owners.submit(loop[index] as TraceJob)) index++;
        else loop.splice(index, 1);
      }
    },
  };
}
