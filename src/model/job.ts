import type { Allocation, Demand } from './allocation.ts';
import type { Holding } from './holding.ts';

export const UNFINISHED_JOB_STATUSES = ['queued', 'running', 'reclaiming', 'shelved'] as const;
export const JOB_STATUSES = [
  ...UNFINISHED_JOB_STATUSES,
  'preempted',
  'finished',
  'failed',
  'expired',
  'cancelled',
] as const;
export const RECLAIM_ACTIONS = ['shelve', 'requeue', 'stop'] as const;

export type JobStatus = (typeof JOB_STATUSES)[number];

/** One stay on a set of providers. */
export interface Run {
  readonly start: number;
  readonly allocations: readonly Allocation[];
  /** When today's calendar needs the capacity back. */
  readonly expectedUntil: number | null;
  /** When it should be gone: `expectedUntil` less the reclaim margin. Once notice is given, when it will be. */
  readonly deadline: number | null;
}

export interface Job extends Holding {
  readonly status: JobStatus;
  readonly demand: Demand;
  readonly noticeSeconds: number;
  readonly minRunSeconds: number;
  readonly durationSeconds: number | null;
  readonly onReclaim: (typeof RECLAIM_ACTIONS)[number];
  readonly priority: number;
  /** Null unless it holds capacity. */
  readonly run: Run | null;
  /** While it waits: the places that are being cleared of guests for it. */
  readonly claim: readonly Allocation[] | null;
  /** The length of the earlier runs whose progress was kept. */
  readonly ranSeconds: number;
  readonly reclaims: number;
  readonly checkpoint: string | null;
  /** Why it is being reclaimed, or why it ended. It never names another project. */
  readonly reason: string | null;
}

export function isUnfinishedJob(job: Job): boolean {
  return job.run !== null || isWaiting(job);
}

export function isWaiting(job: Job): boolean {
  return job.status === 'queued' || job.status === 'shelved';
}

/** How long each run is safe. */
export function safeSeconds(job: Job): number {
  return Math.max(job.noticeSeconds, job.minRunSeconds);
}

/** What is left of its duration at the start of a run. */
export function remainingSeconds(job: Job): number {
  return job.durationSeconds === null ? Infinity : job.durationSeconds - job.ranSeconds;
}

export function guaranteedUntil(job: Job): number | null {
  return job.run && job.run.start + safeSeconds(job);
}
