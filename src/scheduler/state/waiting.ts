import { LeastTree } from '../../capacity/least-tree.ts';
import type { Demand } from '../../model/allocation.ts';
import { comesBefore, isDivisible, type Job, remainingSeconds } from '../../model/job.ts';
import { compareScores } from '../../model/values/lists.ts';
import { classesOf, rowOf, sizeOf } from './job-size.ts';

export interface Entry {
  readonly job: Job;
  readonly serial: number;
  readonly size: readonly number[];
  readonly backfillOrder: readonly number[];
}

const FREE_SECONDS = 15 * 60;
const HANDICAP_PER_SECOND = 8;
const SHORT_SECONDS = 3600;
const MAX_HANDICAP_SECONDS = 7 * 86_400;

/**
 * The time from which a job's wait counts. A long job that must run in one piece idles much while room is
 * held for it, so it first waits in proportion to its length.
 */
function waitsSince(job: Job): number {
  const excess = isDivisible(job) ? 0 : Math.max(0, remainingSeconds(job) - FREE_SECONDS);
  return job.createdAt + Math.min(MAX_HANDICAP_SECONDS, HANDICAP_PER_SECOND * excess);
}

/**
 * The order of backfill:
 * 1. the highest priority;
 * 2. jobs that have not run yet, before those that would pay for one more resume;
 * 3. short jobs, the shortest first;
 * 4. the hardest to place: the widest, or the longest of those that must run in one piece.
 */
function backfillOrderOf(job: Job): number[] {
  const seconds = remainingSeconds(job);
  if (job.ranSeconds === 0 && seconds <= SHORT_SECONDS) return [-job.priority, 0, seconds];
  return [-job.priority, job.ranSeconds === 0 ? 1 : 2, isDivisible(job) ? -job.demand.count : -seconds];
}

function compareWaits(a: Entry, b: Entry): number {
  return b.job.priority - a.job.priority || waitsSince(a.job) - waitsSince(b.job);
}

/** One project's jobs in a lane, in two orders. Both put a higher priority first. */
export class Line {
  readonly oldestFirst = new LeastTree<Entry>(compareWaits);
  readonly forBackfill = new LeastTree<Entry>((a, b) => compareScores(a.backfillOrder, b.backfillOrder));
  private readonly inOnePiece = new LeastTree<Entry>(compareWaits);

  add(entry: Entry): void {
    for (const tree of this.treesOf(entry)) tree.insert(entry);
  }

  delete(entry: Entry): void {
    for (const tree of this.treesOf(entry)) tree.remove(entry);
  }

  /** The job whose turn it is. One that can be divided gains nothing from the handicap of one that cannot. */
  first(admits: (size: readonly number[]) => boolean, accepts: (entry: Entry) => boolean): Entry | undefined {
    const front = this.oldestFirst.find(admits, accepts);
    if (!front || !isDivisible(front.job)) return front;
    const older = this.inOnePiece.find(admits, accepts);
    return older && comesBefore(older.job, front.job) < 0 ? older : front;
  }

  private treesOf({ job }: Entry): LeastTree<Entry>[] {
    return [this.oldestFirst, this.forBackfill, ...(isDivisible(job) ? [] : [this.inOnePiece])];
  }
}

/** The waiting jobs that differ only in count, amounts and times, and so draw on the same providers. */
export interface Lane {
  readonly key: string;
  /** Of any of its jobs. */
  readonly demand: Demand;
  readonly homes: Job['homes'];
  size: number;
  /** By project. */
  readonly lines: Map<string, Line>;
}

export function laneKeyOf({ demand, homes }: Job): string {
  return JSON.stringify([demand.where ?? '', classesOf(demand), demand.proportional === true, homes]);
}

/** The jobs that wait for borrowed capacity. */
export class Waiting {
  readonly lanes = new Map<string, Lane>();
  /** The running jobs that passed a head of the queue, and have had their turn. */
  readonly overstaying = new Set<Job>();
  private readonly entries = new Map<string, Entry>();
  private readonly serials = new Set<number>();

  /** Whether a job that is overstaying passed one that still waits. */
  get isOvertaken(): boolean {
    for (const { run } of this.overstaying)
      if (run?.passed?.heads.some((serial) => this.serials.has(serial))) return true;
    return false;
  }

  *[Symbol.iterator](): Iterator<Job> {
    for (const { job } of this.entries.values()) yield job;
  }

  get size(): number {
    return this.entries.size;
  }

  has({ id }: Job): boolean {
    return this.entries.has(id);
  }

  add(job: Job): void {
    const key = laneKeyOf(job);
    const lane = this.lanes.get(key) ?? {
      key,
      demand: job.demand,
      homes: job.homes,
      size: 0,
      lines: new Map(),
    };
    const line = lane.lines.get(job.project) ?? new Line();
    const entry = { job, serial: job.serial, size: rowOf(sizeOf(job)), backfillOrder: backfillOrderOf(job) };
    line.add(entry);
    lane.lines.set(job.project, line);
    lane.size++;
    this.lanes.set(key, lane);
    this.entries.set(job.id, entry);
    this.serials.add(job.serial);
  }

  delete(job: Job): void {
    const entry = this.entries.get(job.id) as Entry;
    const lane = this.lanes.get(laneKeyOf(job)) as Lane;
    const line = lane.lines.get(job.project) as Line;
    line.delete(entry);
    if (!line.oldestFirst.least) lane.lines.delete(job.project);
    if (--lane.size === 0) this.lanes.delete(lane.key);
    this.entries.delete(job.id);
    this.serials.delete(job.serial);
  }
}
