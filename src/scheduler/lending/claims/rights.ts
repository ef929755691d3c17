import type { Job } from '../../../model/job.ts';
import type { Candidates } from '../../placement/candidates.ts';
import type { View } from '../../state/draft.ts';
import type { Load } from '../../state/load.ts';
import type { Schedule } from '../../state/schedule.ts';
import { withAwaitedClaims } from '../gaps.ts';
import { providersOfJob } from '../job-share.ts';

/** Where a job comes first, and who must give way to it there. */
export interface Right {
  /** The providers that suit the job and on which it has the right, best first. */
  readonly schedules: readonly Schedule[];
  /** All that suit it. On the others it may take only what is free. */
  readonly candidates: Candidates;
  /** What its guests are told. It names no project. */
  readonly reason: string;
  isGuest(job: Job, schedule: Schedule): boolean;
  /** Whether the calendar leaves room for jobs with this load in all, from now until `end`. */
  hasRoom(schedule: Schedule, load: Load, end: number): boolean;
}

/** The right of a project's job to the providers that the project owns. */
function ownersRight(view: View, seeker: Job): Right | null {
  const { project } = seeker;
  const { inventory } = view.state;
  const owned = inventory.ownedBy(project);
  if (owned.length === 0) return null;
  const candidates = providersOfJob(inventory, seeker);
  const schedules = owned.filter((schedule) => candidates.has(schedule));
  if (schedules.length === 0) return null;
  return {
    schedules,
    candidates,
    reason: 'the owner needs its capacity',
    isGuest: (job, { provider }) => provider.owner === project && job.project !== project,
    hasRoom: (schedule, load, end) =>
      withAwaitedClaims(view, schedule, () =>
        schedule.claimed.fits(view.now, end + schedule.provider.reclaimMarginSeconds, load),
      ),
  };
}

/** Null for a job that is a borrower everywhere. */
export function rightOf(view: View, job: Job): Right | null {
  return ownersRight(view, job);
}
