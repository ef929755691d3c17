import { DEFAULT_POLICY, type Policy } from '../../model/bounds.ts';
import type { ProviderInput } from '../../scheduler/commands/providers/commands.ts';
import type { TraceJob } from '../traces/trace.ts';
import type { Workload } from '../traces/workload.ts';
import { JobHolders } from './job-holders.ts';
import { type JobTerms, minRunSecondsOf } from './job-terms.ts';
import { LeaseHolders } from './lease-holders.ts';
import { type Results, resultsOf } from './results.ts';
import { Usage } from './usage.ts';
import { VirtualSite } from './virtual-site.ts';

export interface Replay {
  readonly results: Results;
  readonly usage: Usage;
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
  const jobHolders = new JobHolders(site, usage, terms);
  const leaseHolders = new LeaseHolders(site, usage, terms);
  const leases = inOrder(workload.leases.items, (lease) => leaseHolders.book(lease));
  const jobs = keepFull
    ? inLoop(workload.jobs.items, jobHolders, start)
    : inOrder(workload.jobs.items, (job) => jobHolders.submit(job));
  const next = (): number => Math.max(site.now, Math.min(site.next, leases.next, jobs.next));
  for (let now = next(); now < end; now = next()) {
    site.advanceTo(now);
    leases.arrive(now);
    jobs.arrive(now);
    watch?.(now, jobHolders.tally.finished);
  }
  if (end < Infinity) {
    site.advanceTo(end);
    usage.countTo(end);
    jobHolders.close();
    leaseHolders.close();
  }
  return {
    results: resultsOf(workload, site.capacity, usage, jobHolders.tally, leaseHolders),
    usage,
  };
}

/** How many jobs wait in a queue that is kept full. */
const FULL_QUEUE_JOBS = 16;

/** Hands jobs or leases to the scheduler as their time comes, and not before. */
interface Arrivals {
  readonly next: number;
  arrive(now: number): void;
}

function inOrder<T extends { submit: number }>(items: readonly T[], submit: (item: T) => void): Arrivals {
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
function inLoop(jobs: readonly TraceJob[], jobHolders: JobHolders, start: number): Arrivals {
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
      while (jobHolders.waiting < FULL_QUEUE_JOBS && loop.length > 0) {
        index %= loop.length;
        if (jobHolders.submit(loop[index] as TraceJob)) index++;
        else loop.splice(index, 1);
      }
    },
  };
}
