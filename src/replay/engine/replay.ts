import { DEFAULT_POLICY, type Policy } from '../../model/bounds.ts';
import type { ProviderInput } from '../../scheduler/commands/providers/commands.ts';
import type { TraceJob } from '../traces/trace.ts';
import type { Workload } from '../traces/workload.ts';
import { JobOwners } from './job-owners.ts';
import { type JobTerms, minRunSecondsOf } from './job-terms.ts';
import { LeaseHolders } from './lease-holders.ts';
import { type Results, resultsOf } from './results.ts';
import { type Slot, Usage } from './usage.ts';
import { VirtualSite } from './virtual-site.ts';

export interface Replay {
  readonly results: Results;
  readonly slots: readonly Slot[];
}

/** A watcher is called at each step, with the virtual time and the number of finished jobs. */
type Watcher = (now: number, jobsFinished: number) => void;

/** Returns the default policy, with its limits raised if the jobs' notice or checkpoints need that. */
function policyFor(terms: JobTerms): Policy {
  return {
    ...DEFAULT_POLICY,
    maxNoticeSeconds: Math.max(DEFAULT_POLICY.maxNoticeSeconds, terms.noticeSeconds),
    maxMinRunSeconds: Math.max(DEFAULT_POLICY.maxMinRunSeconds, minRunSecondsOf(terms)),
  };
}

/** Runs a workload through the scheduler. Within one second, ends come first, then new leases, then new jobs. */
export function replay(
  providers: readonly ProviderInput[],
  workload: Workload,
  terms: JobTerms,
  watch?: Watcher,
): Replay {
  const { start, end, keepFull } = workload;
  const site = new VirtualSite(
    providers,
    policyFor(terms),
    Math.min(start, workload.leases.items[0]?.submit ?? start),
  );
  const usage = new Usage(start);
  const owners = new JobOwners(site, usage, terms);
  const holders = new LeaseHolders(site, usage, terms);
  const leases = inOrder(workload.leases.items, (lease) => holders.book(lease));
  const jobs = keepFull
    ? inLoop(workload.jobs.items, owners, start)
    : inOrder(workload.jobs.items, (job) => owners.submit(job));
  const next = (): number => Math.max(site.now, Math.min(site.next, leases.next, jobs.next));
  for (let now = next(); now < end; now = next()) {
    site.advanceTo(now);
    leases.arrive(now);
    jobs.arrive(now);
    watch?.(now, owners.tally.finished);
  }
  if (end < Infinity) {
    site.advanceTo(end);
    usage.countTo(end);
    owners.close();
    holders.close();
  }
  return { results: resultsOf(workload, site.cores, usage, owners.tally, holders), slots: usage.slots() };
}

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

/**
 * From `start` on, submits the jobs in a loop whenever too few are waiting. A job that is refused leaves the
 * loop.
 */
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
