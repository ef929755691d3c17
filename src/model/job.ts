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
export const RESUME_PLACES = ['any', 'same-host'] as const;

export type JobStatus = (typeof JOB_STATUSES)[number];

/** The terms of a run that started ahead of a head of the queue. Each time becomes null once it has come. */
export interface Passing {
  /** The serials of the heads. */
  readonly heads: readonly number[];
  /** From when they may have it given notice. */
  readonly turnEnd: number | null;
  /** When notice must go out for a head to keep the start that it had. */
  readonly recallAt: number | null;
}

/** One stay on a set of providers. */
export interface Run {
  readonly start: number;
  readonly allocations: readonly Allocation[];
  /** Inside a lease: which of its copies each allocation lies in. */
  readonly rooms?: readonly string[];
  /** When today's calendar needs the capacity back. */
  readonly expectedUntil: number | null;
  /** When it should be gone: `expectedUntil` less the reclaim margin. Once notice is given, when it will be. */
  readonly deadline: number | null;
  readonly passed?: Passing;
}

/** The place in its lease that a waiting job gets at `start`, once the guests there have left. */
export type Earmark = Required<Pick<Run, 'start' | 'allocations' | 'rooms'>>;

/** What a driver runs. A command in one string is for a shell. */
export interface Work {
  readonly command?: string | readonly string[] | undefined;
  readonly image?: string | undefined;
  readonly env?: Readonly<Record<string, string>> | undefined;
  readonly workdir?: string | undefined;
}

export interface Job extends Holding {
  readonly status: JobStatus;
  readonly demand: Demand;
  readonly noticeSeconds: number;
  readonly minRunSeconds: number;
  readonly durationSeconds: number | null;
  readonly onReclaim: (typeof RECLAIM_ACTIONS)[number];
  readonly resumeOn: (typeof RESUME_PLACES)[number];
  /** The provider of each copy, once it has been shelved and must resume there. */
  readonly homes: readonly string[] | null;
  readonly priority: number;
  /** The id of the lease that it runs inside, or null if it borrows. */
  readonly lease: string | null;
  readonly earmark: Earmark | null;
  /** Null unless it holds capacity. */
  readonly run: Run | null;
  /** While it waits: the places that are being cleared of guests for it. */
  readonly claim: readonly Allocation[] | null;
  /** The length of the earlier runs whose progress was kept. */
  readonly ranSeconds: number;
  readonly reclaims: number;
  readonly checkpoint: string | null;
  /** Null if it only holds capacity for its caller. */
  readonly work: Work | null;
  readonly exitCode: number | null;
  /** Why it is being reclaimed, or why it ended. It never names another project. */
  readonly reason: string | null;
}

/** Why a job waits and when it should start. It is worked out on reading, and never stored. */
export interface Outlook {
  readonly reason: string;
  readonly expectedStart: number | null;
}

export function isUnfinishedJob(job: Job): boolean {
  return job.run !== null || isWaiting(job);
}

export function isWaiting(job: Job): boolean {
  return job.status === 'queued' || job.status === 'shelved';
}

/** Whether part of a run is of use to it: it keeps its progress, or did not say how long it needs. */
export function isDivisible(job: Job): boolean {
  return job.onReclaim === 'shelve' || job.durationSeconds === null;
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
  if (!job.run) return null;
  return job.lease === null ? job.run.start + safeSeconds(job) : job.run.expectedUntil;
}

/** Orders one project's jobs by priority, and then by age. */
export function comesBefore(a: Job, b: Job): number {
  return b.priority - a.priority || a.serial - b.serial;
}

export function roomKey(reservationId: string, copy: number): string {
  return `${reservationId} ${copy}`;
}
