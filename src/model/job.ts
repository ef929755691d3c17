import type { Allocation, Demand } from './allocation.ts';
import type { Failure, Holding, Warning } from './holding.ts';
import type { Provider } from './provider.ts';
import { type Price, spentAfter } from './rates.ts';

const WAITING_STATUSES = ['queued', 'shelved'] as const;
const ENDED_STATUSES = ['preempted', 'finished', 'failed', 'expired', 'cancelled'] as const;
export const UNFINISHED_JOB_STATUSES = ['queued', 'running', 'reclaiming', 'shelved'] as const;
export const JOB_STATUSES = [...UNFINISHED_JOB_STATUSES, ...ENDED_STATUSES] as const;
export const RECLAIM_ACTIONS = ['shelve', 'requeue', 'stop'] as const;
export const RESUME_PLACES = ['any', 'same-host'] as const;

export type JobStatus = (typeof JOB_STATUSES)[number];

/** Where the copies of a job are, or will be. */
export interface JobPlace {
  readonly allocations: readonly Allocation[];
  /** For an inside job, the `leaseCopyKey` of the lease's copy that each allocation lies in. */
  readonly rooms?: readonly string[];
}

/** A place that is kept for a waiting job while the borrowers there leave. */
export interface Claim extends JobPlace {
  /** For an inside job, the time by which the borrowers must have left. */
  readonly start?: number;
}

/** The terms on which a job started ahead of jobs that had waited longer. */
export interface OvertakeTerms {
  /** The serials of the jobs that it overtook. */
  readonly heads: readonly number[];
  /** The time from which it may be given notice for those jobs. It becomes null once it is past. */
  readonly turnEnd: number | null;
  /** The last time at which a notice would not delay those jobs. It becomes null once it is past. */
  readonly recallAt: number | null;
}

/** One unbroken stay of a job in one place. */
export interface Run extends JobPlace {
  readonly start: number;
  /** The time at which today's calendar needs the capacity back. */
  readonly expectedUntil: number | null;
  /**
   * Before a notice, this is when the job should be gone: `expectedUntil` less the reclaim margin. After a
   * notice, it is when the job will be gone.
   */
  readonly deadline: number | null;
  readonly passed?: OvertakeTerms;
  /** The place that is kept for it, if it has had its notice so that it can move there. */
  readonly movesTo?: readonly Allocation[];
  /** True if it got its place by a claim of fair share. */
  readonly isFairShare?: boolean;
  /** True if it runs in another person's lease, where it gives way to that person's jobs. */
  readonly yieldsToHolder?: boolean;
  /** For a command with several copies, the port on the first copy's host at which they can meet. */
  readonly port?: number;
}

/** What a job has done to get its fair share, or a place that others have borrowed. */
export interface FairShare {
  /** While it waits: when another job will have run long enough to give way to it. */
  readonly reviewAt?: number;
  /** True if its present claim is by fair share. */
  readonly isClaiming?: boolean;
  /** True if its present claim takes nothing from anyone: it moves, or the jobs in its way do. */
  readonly isMoveClaim?: boolean;
  /** The share that its submitter came to with its last claim. It claims again only for a smaller one. */
  readonly lastShare?: number;
}

/** Returns what a job remembers of fair share once it has no claim, and no review is due. */
export function pastFairShare({ fairShare }: Pick<Job, 'fairShare'>): FairShare | null {
  return fairShare?.lastShare === undefined ? null : { lastShare: fairShare.lastShare };
}

/** What a driver runs. A command that is one string is run by a shell. */
export interface Work {
  readonly command?: string | readonly string[] | undefined;
  readonly image?: string | undefined;
  readonly env?: Readonly<Record<string, string>> | undefined;
  /** Variables whose values only the job's driver may read. A value is null once the job is over. */
  readonly secretEnv?: Readonly<Record<string, string | null>> | undefined;
  /** The ids of the uploads that, joined in order, hold the files that the command starts among. */
  readonly folder?: readonly string[] | undefined;
  readonly workdir?: string | undefined;
  /** The driver runs nothing, and lets the job's user log in instead. */
  readonly shell?: boolean | undefined;
}

/** The `PATH` of a command whose `env` sets none. */
export const JOB_PATH = '/usr/local/bin:/usr/bin:/bin';

/** Returns where under its user's home a job's `folder` is unpacked. */
export function carriedFolderOf(jobId: string): string {
  return `leasehold/${jobId}`;
}

interface JobFields extends Holding {
  readonly demand: Demand;
  readonly noticeSeconds: number;
  readonly minRunSeconds: number;
  readonly durationSeconds: number | null;
  readonly onReclaim: (typeof RECLAIM_ACTIONS)[number];
  readonly resumeOn: (typeof RESUME_PLACES)[number];
  /** The provider of each copy, if the job was shelved and must resume where it ran. */
  readonly homes: readonly string[] | null;
  /** The providers that failed the job by their own fault. It does not return to them. */
  readonly failures: readonly Failure[];
  readonly warnings: readonly Warning[];
  readonly priority: number;
  /** The id of the lease that the job runs inside, or null if it is a borrower. */
  readonly lease: string | null;
  /** True if it may use only the copies of its lease that are assigned to its submitter. */
  readonly isAssigneeOnly: boolean;
  /** Whether its submitter is told when it ends. */
  readonly notify: boolean;
  readonly fairShare: FairShare | null;
  /** The total length of the earlier runs whose progress was kept. */
  readonly ranSeconds: number;
  readonly reclaims: number;
  readonly price: Price | null;
  /** How long the job waited for its first run, or until it ended with none. It is null until then. */
  readonly firstWait: { readonly seconds: number; readonly isServed: boolean } | null;
  readonly checkpoint: string | null;
  /** This is null if the job only takes capacity, and its caller runs the work. */
  readonly work: Work | null;
  readonly exitCode: number | null;
  /** Why the job is being reclaimed, or why it ended. The text never names another project. */
  readonly reason: string | null;
}

/** A claim is stored in one of two fields. Read it with `claimOf`, and change it with `withClaim`. */
export interface WaitingJob extends JobFields {
  readonly status: (typeof WAITING_STATUSES)[number];
  readonly run: null;
  /** The stored claim of a borrower. */
  readonly claim: readonly Allocation[] | null;
  /** The stored claim of an inside job. */
  readonly earmark: Required<Claim> | null;
}

/** A job that has capacity. It is `reclaiming` once it has been given notice. */
export interface RunningJob extends JobFields {
  readonly status: 'running' | 'reclaiming';
  readonly run: Run;
  readonly claim: null;
  readonly earmark: null;
}

export interface EndedJob extends JobFields {
  readonly status: (typeof ENDED_STATUSES)[number];
  readonly run: null;
  readonly claim: null;
  readonly earmark: null;
}

export type Job = WaitingJob | RunningJob | EndedJob;

/** Why a job waits and when it should start. It is worked out when the job is read, and never stored. */
export interface Outlook {
  readonly reason: string;
  readonly expectedStart: number | null;
}

/** The value of the `runs` label that suits a job. A job with no command, shell or image suits `any`. */
export type WorkKind = 'image' | 'command' | 'any';

export function workKindOf({ work }: Pick<Job, 'work'>): WorkKind {
  if (work?.image !== undefined) return 'image';
  return work?.command === undefined && !work?.shell ? 'any' : 'command';
}

/** Whether a provider's `runs` label allows a kind of work. A provider without the label takes any. */
export function canRun({ labels: { runs } }: Provider, kind: WorkKind): boolean {
  return kind === 'any' || runs === undefined || runs === kind;
}

/** Whether a provider runs commands only under a login. The host agent gives its host this label. */
export function needsLogin({ labels }: Provider): boolean {
  return labels.needsLogin === true;
}

/** Returns the work with the names of its secrets, and null in place of each value. */
export function withoutSecrets(work: Work | null): Work | null {
  if (!work?.secretEnv) return work;
  return { ...work, secretEnv: Object.fromEntries(Object.keys(work.secretEnv).map((name) => [name, null])) };
}

export function isUnfinishedJob(job: Job): boolean {
  return job.run !== null || isWaiting(job);
}

export function isWaiting(job: Job): job is WaitingJob {
  return job.status === 'queued' || job.status === 'shelved';
}

export function claimOf(job: Job): Claim | null {
  return job.earmark ?? (job.claim && { allocations: job.claim });
}

export function withClaim(job: WaitingJob, claim: Claim | null): WaitingJob {
  if (!claim) return { ...job, claim: null, earmark: null, fairShare: pastFairShare(job) };
  const { allocations, rooms, start } = claim;
  return rooms && start !== undefined
    ? { ...job, earmark: { start, allocations, rooms } }
    : { ...job, claim: allocations };
}

/** Returns the place that a job runs in or has claimed. */
export function placeOfJob(job: Job): JobPlace | null {
  return job.run ?? claimOf(job);
}

/** Names one copy of a lease. The key stays the same when the copy moves or is resized. */
export function leaseCopyKey(reservationId: string, copy: number): string {
  return `${reservationId} ${copy}`;
}

/** Whether a job has missed its renewal, and so is about to expire. */
export function hasLapsed(job: Job, now: number): boolean {
  return (job.renewBy ?? Infinity) <= now;
}

/** Whether part of a run is of use to a job, because it keeps its progress or gave no duration. */
export function isDivisible(job: Job): boolean {
  return job.onReclaim === 'shelve' || job.durationSeconds === null;
}

/** Returns how long a borrower is safe from reclaim after it starts. */
export function safeSeconds(job: Job): number {
  return Math.max(job.noticeSeconds, job.minRunSeconds);
}

/** Returns what is left of a job's duration at the start of a run. */
export function remainingSeconds(job: Job): number {
  return job.durationSeconds === null ? Infinity : job.durationSeconds - job.ranSeconds;
}

export function guaranteedUntil(job: Job): number | null {
  if (!job.run) return null;
  const { start, expectedUntil, yieldsToHolder } = job.run;
  if (job.lease === null) return start + safeSeconds(job);
  return yieldsToHolder ? Math.min(start + safeSeconds(job), expectedUntil ?? Infinity) : expectedUntil;
}

/** Whether an inside job has had notice to make room for its lease's holder, and not because the lease ends. */
export function isGivingWay({ status, run }: RunningJob): boolean {
  return status === 'reclaiming' && run.deadline !== run.expectedUntil;
}

/** Orders jobs by priority, highest first, and then by age, oldest first. */
export function byPriorityThenAge(a: Job, b: Job): number {
  return b.priority - a.priority || a.serial - b.serial;
}

/** Returns what a job's runs have cost up to `now`. */
export function jobCost(job: Job, now: number): number {
  const { price, run } = job;
  return price ? spentAfter(price, run ? Math.min(now - run.start, remainingSeconds(job)) : 0) : 0;
}
