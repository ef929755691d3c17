export const REPLAYED_RECLAIMS = ['shelve', 'requeue'] as const;

/** A job's duration leaves room for one shelve and resume, and for another in each stretch of this length. */
const SECONDS_PER_SHELVE = 1800;

/** What every job of a replay agrees to. */
export interface JobTerms {
  readonly onReclaim: (typeof REPLAYED_RECLAIMS)[number];
  /** The time to save a checkpoint, and the time to load one. It is 0 for jobs that are requeued. */
  readonly checkpointSeconds: number;
  /** At least `checkpointSeconds`. */
  readonly noticeSeconds: number;
}

/** Every run has the time to load a checkpoint and to save one. */
export function minRunSecondsOf({ checkpointSeconds }: JobTerms): number {
  return 2 * checkpointSeconds;
}

/** The scheduler counts checkpoints against a job's duration, so its owner asks for that much more. */
export function durationFor(requestedSeconds: number, { checkpointSeconds }: JobTerms): number {
  return requestedSeconds + 2 * checkpointSeconds * (1 + Math.floor(requestedSeconds / SECONDS_PER_SHELVE));
}
