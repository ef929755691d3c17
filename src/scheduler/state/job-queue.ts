/**
 * The index of the borrowers that wait. The queue has a group for each set of jobs that draw on the same providers,
 * and each group has a queue for each person. Jobs are indexed by size, so a pass skips those that cannot fit.
 */

import { LeastTree } from '../../capacity/least-tree.ts';
import type { Demand } from '../../model/allocation.ts';
import {
  byPriorityThenAge,
  isDivisible,
  type Job,
  type RunningJob,
  remainingSeconds,
  type WaitingJob,
  workKindOf,
} from '../../model/job.ts';
import { compareScores } from '../../model/values/lists.ts';
import { classesOf, jobSizeOf, sizeToRow } from './job-size.ts';

export interface QueueEntry {
  readonly job: WaitingJob;
  readonly serial: number;
  readonly size: readonly number[];
  readonly backfillOrder: readonly number[];
}

const SHORT_JOB_SECONDS = 3600;

/**
 * Ranks a person's jobs for backfill:
 * 1. the highest priority;
 * 2. jobs that must run in one piece, by age alone, since they fit in the fewest places;
 * 3. short jobs that have not run yet, the shortest first;
 * 4. other jobs that have not run yet, before those that would pay for one more resume, and the longest first.
 */
function backfillOrderOf(job: Job): number[] {
  const seconds = remainingSeconds(job);
  if (!isDivisible(job)) return [-job.priority, 0, 0];
  if (job.ranSeconds === 0 && seconds <= SHORT_JOB_SECONDS) return [-job.priority, 1, seconds];
  return [-job.priority, job.ranSeconds === 0 ? 2 : 3, -seconds];
}

/** One person's jobs in a queue group, in two orders. Both orders put a higher priority first. */
export class PersonQueue {
  readonly oldestFirst = new LeastTree<QueueEntry>((a, b) => byPriorityThenAge(a.job, b.job));
  readonly forBackfill = new LeastTree<QueueEntry>((a, b) => compareScores(a.backfillOrder, b.backfillOrder));

  add(entry: QueueEntry): void {
    this.oldestFirst.insert(entry);
    this.forBackfill.insert(entry);
  }

  delete(entry: QueueEntry): void {
    this.oldestFirst.remove(entry);
    this.forBackfill.remove(entry);
  }

  /** Returns the first job that is accepted, and that is in some way smaller than each job that is `stuck`. */
  first(accepts: (job: WaitingJob) => boolean, stuck: readonly QueueEntry[] = []): QueueEntry | undefined {
    const isSmaller = (size: readonly number[]): boolean =>
      stuck.every((than) => size.some((measure, at) => measure < (than.size[at] as number)));
    return this.oldestFirst.find(isSmaller, ({ job }) => accepts(job));
  }
}

/** The waiting jobs that differ only in count, amounts and times, and so draw on the same providers. */
export interface QueueGroup {
  readonly key: string;
  /** The demand of one of its jobs. Only the selector and the resource classes apply to them all. */
  readonly demand: Demand;
  readonly homes: Job['homes'];
  /** The work and the failures of one of its jobs. Only the kind of work, and the providers, apply to them all. */
  readonly work: Job['work'];
  readonly failures: Job['failures'];
  size: number;
  /** The queues by project and then by person. A project's programs have one queue, under null. */
  readonly byProject: Map<string, Map<string | null, PersonQueue>>;
  readonly queues: Set<PersonQueue>;
}

/** Returns what keeps a job off some providers besides its demand, for use in a key. Often there is nothing. */
export function restrictionsOf(job: Job): string[] {
  const kind = workKindOf(job);
  const failedOn = job.failures.map(({ provider }) => provider).sort();
  return kind === 'any' && failedOn.length === 0 ? [] : [kind, ...failedOn];
}

export function groupKeyOf(job: Job): string {
  const { demand, homes } = job;
  return JSON.stringify([
    demand.where ?? '',
    classesOf(demand),
    demand.proportional === true,
    homes,
    ...restrictionsOf(job),
    ...((demand.together ?? demand.apart) ? [demand.together, demand.apart] : []),
  ]);
}

export class JobQueue {
  readonly groups = new Map<string, QueueGroup>();
  /** The running jobs that overtook a head of the queue, and have run long enough to be recalled for it. */
  readonly recallable = new Set<RunningJob>();
  /** The running jobs that have had their notice, and have a place kept to move to. */
  readonly moving = new Set<RunningJob>();
  private readonly entries = new Map<string, QueueEntry>();
  private readonly serials = new Set<number>();

  /** Whether a recallable job overtook one that still waits. */
  get isOvertaken(): boolean {
    for (const { run } of this.recallable)
      if (run.passed?.heads.some((serial) => this.serials.has(serial))) return true;
    return false;
  }

  *[Symbol.iterator](): Iterator<WaitingJob> {
    for (const { job } of this.entries.values()) yield job;
  }

  get size(): number {
    return this.entries.size;
  }

  has({ id }: Job): boolean {
    return this.entries.has(id);
  }

  add(job: WaitingJob): void {
    const { demand, homes, work, failures, serial } = job;
    const key = groupKeyOf(job);
    const group: QueueGroup = this.groups.get(key) ?? {
      key,
      demand,
      homes,
      work,
      failures,
      size: 0,
      byProject: new Map(),
      queues: new Set(),
    };
    const people = group.byProject.get(job.project) ?? new Map<string | null, PersonQueue>();
    const queue = people.get(job.user) ?? new PersonQueue();
    const entry = { job, serial, size: sizeToRow(jobSizeOf(job)), backfillOrder: backfillOrderOf(job) };
    queue.add(entry);
    group.byProject.set(job.project, people.set(job.user, queue));
    group.queues.add(queue);
    group.size++;
    this.groups.set(key, group);
    this.entries.set(job.id, entry);
    this.serials.add(serial);
  }

  delete(job: WaitingJob): void {
    const entry = this.entries.get(job.id);
    const group = this.groups.get(groupKeyOf(job));
    const people = group?.byProject.get(job.project);
    const queue = people?.get(job.user);
    if (!entry || !group || !people || !queue) throw new Error(`Job ${job.id} is not in the queue`);
    queue.delete(entry);
    if (!queue.oldestFirst.least) {
      people.delete(job.user);
      group.queues.delete(queue);
    }
    if (people.size === 0) group.byProject.delete(job.project);
    if (--group.size === 0) this.groups.delete(group.key);
    this.entries.delete(job.id);
    this.serials.delete(job.serial);
  }
}
