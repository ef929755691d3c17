/**
 * The one way in which a waiting job keeps a place, has it cleared, and starts.
 *
 * Three passes look for places: `queue/` for borrowers, `claims/` for owner jobs and fair share, and `inside/` for
 * inside jobs.
 * A pass decides only in which order jobs are served, and what each is offered. `serve` acts on the offer:
 *
 *     offer       the place is                     what happens
 *     start       clear                            the job starts
 *     claim       lent, and the job has a right    the claim is stored on the job until the borrowers have left
 *     opening     not to be had yet                later jobs of this pass must leave the place alone
 *
 * An opening is the rule against starvation: small jobs may pass a large one, but not take what it waits for.
 *
 * Where to change a policy:
 * - Whose turn it is among projects and people: `queue/turns.ts`.
 * - Whether a job may be backfilled: `queue/backfill.ts`.
 * - When leases are swapped for a job: `queue/by-count.ts`. When running jobs move for one: `claims/relocation.ts`.
 * - Which providers a job's copies may use: `providersOfJob` and `copiesWantedOn` in `gaps.ts`.
 */

import {
  type Claim,
  claimOf,
  type Job,
  type RunningJob,
  type WaitingJob,
  withClaim,
} from '../../../model/job.ts';
import { isSame } from '../../../model/values/patch.ts';
import type { Draft } from '../../state/draft.ts';
import type { Load } from '../../state/load.ts';
import type { Schedule } from '../../state/schedule.ts';
import { giveNotice, type NewRun, startJob } from '../../transitions/job.ts';

/** A waiting job's need for a number of interchangeable hosts, where it does not matter which. */
export interface CountedClaim {
  readonly among: ReadonlySet<Schedule>;
  readonly count: number;
  readonly start: number;
  readonly end: number;
  /** The number of hosts that the opening keeps for it. Jobs that cannot count must leave those alone. */
  readonly hostsKept: number;
}

/** What a waiting job would take from `start` on. `Where` is a provider's schedule, or a copy of a lease. */
export interface Opening<Where = Schedule> {
  readonly start: number;
  readonly loads: ReadonlyMap<Where, Load>;
  /** For the places that were found by counting, the claim that they are kept for. */
  readonly counted?: ReadonlyMap<Where, CountedClaim>;
}

/** The running jobs that must now be given notice, so that a place is clear by `deadline`. */
export interface Eviction {
  readonly jobs: readonly RunningJob[];
  readonly deadline: number;
  readonly reason: string;
}

/** What a pass found for a waiting job. An empty offer means that it found nothing. */
export interface JobOffer<Where = Schedule> {
  readonly start?: NewRun;
  readonly claim?: Claim | null;
  readonly opening?: Opening<Where> | null;
  readonly evict?: Eviction | null;
}

interface PassClaim {
  readonly job: Job;
  readonly start: number;
  readonly load: Load;
  readonly counted: CountedClaim | undefined;
}

/** The openings that one pass keeps for jobs that cannot start. Each pass works them out anew, so none is stored. */
export class PassClaims<Where = Schedule> {
  isEmpty = true;
  private readonly byPlace = new Map<Where, PassClaim[]>();

  add(job: Job, { start, loads, counted }: Opening<Where>): void {
    this.isEmpty = false;
    for (const [where, load] of loads)
      this.byPlace.set(where, [
        ...(this.on(where) ?? []),
        { job, start, load, counted: counted?.get(where) },
      ]);
  }

  on(where: Where): readonly PassClaim[] | undefined {
    return this.byPlace.get(where);
  }
}

/** Stores a job's claim, or drops it if `claim` is null. Nothing is written if the claim stays the same. */
export function setClaim(draft: Draft, job: WaitingJob, claim: Claim | null): void {
  if (!isSame(claim, claimOf(job))) draft.revise('jobs', withClaim(job, claim));
}

/**
 * Acts on what a pass found for a job. A stored claim that the offer does not repeat is dropped. A pass that offers
 * an opening must give its `passClaims`, where the opening is kept.
 */
export function serve<Where = Schedule>(
  draft: Draft,
  job: WaitingJob,
  { start, claim = null, opening, evict }: JobOffer<Where>,
  passClaims?: PassClaims<Where>,
): void {
  if (start) startJob(draft, job, start);
  else setClaim(draft, job, claim);
  if (opening) passClaims?.add(job, opening);
  if (evict) for (const other of evict.jobs) giveNotice(draft, other, evict.reason, evict.deadline);
}
