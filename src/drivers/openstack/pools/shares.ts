// What the pools of addresses and of storage have in common.
import type { Grant } from '../../../client/index.ts';
import type { Pass } from '../../loop/backend.ts';

export const CALLS_AT_ONCE = 4;

/** How often to read what is too costly for every pass, such as each project's use of its quota. */
export const SURVEY_EVERY_MS = 30_000;

/** Whether a grant's holder should have its share now. A job under notice keeps it until the deadline. */
export function isHeld({ want, job, state }: Grant, { isCurrent }: Pick<Pass, 'isCurrent'>): boolean {
  if (want !== 'present' && want !== 'leaving') return false;
  return job === undefined || isCurrent || state === 'present';
}
