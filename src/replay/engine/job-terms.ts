export const REPLAYED_RECLAIMS = ['shelve', 'requeue'] as const;

/** A job's duration allows for one shelve and resume, plus another for each full period of this length. */
const SECONDS_PER_SHELVE = 1800;

/** What every job of a replay agrees to. */
export interface JobTerms {
  readonly onReclaim: (typeof REPLAYED_RECLAIMS)[number];
  /** The time to save a checkpoint, and the time to load one. It is 0 for jobs that are requeued. */
  readonly checkpointSeconds: number;
  /** The notice is at least `checkpointSeconds`. */
  readonly noticeSeconds: number;
}

/** Returns the minimum run, which is long enough to load a checkpoint and to save one. */
export function minRunSecondsOf({ checkpointSeconds }: JobTerms): number {
  return 2 * checkpointSeconds;
}

/**
 * Returns the duration to ask for, since the scheduler counts checkpoints against it. For example, a request
 * of 3,600 s with checkpoints of 10 s allows for three shelves: 3,600 + 3 × 2 × 10 = 3,660 s.
 */
export function durationFor(requestedSeconds: number, { checkpointSeconds }: JobTerms): number {
  return requestedSeconds + 2 * checkpointSeconds * (1 + Math.floor(requestedSeconds / SECONDS_PER_SHELVE));
}
