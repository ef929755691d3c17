import type { Job } from '../../../../model/job.ts';
import type { Candidates } from '../../../placement/candidates/candidates.ts';
import type { View } from '../../../state/draft.ts';
import type { Schedule } from '../../../state/schedule.ts';
import { providersOfJob } from '../job-share.ts';
import { isAlive } from '../queue/heads.ts';

/** A waiting job whose project owns a provider that suits it, at one instant. */
export interface Claimant extends View {
  readonly job: Job;
  /** The providers that suit it and that its project owns. */
  readonly owned: readonly Schedule[];
  /** All that suit it. On the others it may take only what is free. */
  readonly candidates: Candidates;
  /** Which of its own project's jobs give way to it. */
  readonly outranks: (other: Job, job: Job) => boolean;
  /** The guests that its copies so far would send away. */
  readonly displaced: Set<Job>;
}

/** Whether a running job started ahead of a waiting one, and has had its turn. */
function hasOverstayed({ run }: Job, waiting: Job): boolean {
  return run?.passed?.turnEnd === null && run.passed.heads.includes(waiting.serial);
}

/** Null for a job that is a borrower everywhere but on the `held` providers, which it must leave alone. */
export function claimantOf(view: View, job: Job, held?: ReadonlySet<Schedule>): Claimant | null {
  const { state, now, policy } = view;
  const all = state.inventory.ownedBy(job.project);
  if (all.length === 0 || !isAlive(view, job)) return null;
  const suitable = providersOfJob(state.inventory, job);
  const candidates = held ? suitable.narrowed((schedule) => !held.has(schedule)) : suitable;
  const owned = all.filter((schedule) => candidates.has(schedule));
  if (owned.length === 0) return null;
  return { state, now, policy, job, owned, candidates, outranks: hasOverstayed, displaced: new Set() };
}

export function isGuest({ job, outranks }: Claimant, other: Job, { provider }: Schedule): boolean {
  return provider.owner === job.project && (other.project !== job.project || outranks(other, job));
}
