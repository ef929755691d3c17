/** Moves pending leases to other providers, when that spares a running job or lets a waiting one start. */

import { type Allocation, byProvider, copyIdOf } from '../../../model/allocation.ts';
import { isDivisible, type Job, type RunningJob } from '../../../model/job.ts';
import { allocationsOf, type Lease } from '../../../model/lease.ts';
import { isFirm, isUpcoming } from '../../../model/lease-status.ts';
import { compareScores, sortedBy, sumBy } from '../../../model/values/lists.ts';
import { movedLeases, placeCounts, readAdmitted } from '../../admission/admit.ts';
import { relocationRequest } from '../../admission/request.ts';
import { hostUnits } from '../../placement/moves/host-swaps.ts';
import { withMoveTerms } from '../../placement/moves/movable.ts';
import { clearUnit, type Units } from '../../placement/moves/swap.ts';
import { requestSubjectCopies } from '../../placement/request/request.ts';
import { Trial } from '../../placement/request/trial.ts';
import { plannedExit } from '../../preemption/readiness.ts';
import { displacedBy, forcedEvictionTimes, workLost } from '../../preemption/victims.ts';
import { jobStopsAt } from '../../state/agenda.ts';
import type { Draft, View } from '../../state/draft.ts';
import type { Schedule } from '../../state/schedule.ts';
import { finish } from '../../state/work.ts';

/** Swaps are tried for this many jobs at a time, because each failure looks at every host. */
const MAX_JOBS_SPARED = 16;

/**
 * Returns the jobs that a lease would reclaim, by provider. The lease's own bookings must be out of the
 * schedules.
 */
function victimsOf(view: View, lease: Lease): Map<string, Job[]> {
  const forcedEvictionTime = forcedEvictionTimes(view);
  const entries = Array.from(byProvider(allocationsOf(lease)), ([name, here]): [string, Job[]] => {
    const schedule = view.state.inventory.get(name);
    const conflict = { schedule, time: lease.start, now: view.now, forcedEvictionTime };
    return [name, displacedBy(conflict, schedule.shape.sumOf(here), here[0]?.whole === true)];
  });
  return new Map(entries);
}

/**
 * Measures harm in the order that the placement scorers use:
 * 1. the number of jobs;
 * 2. their highest priority;
 * 3. the work lost;
 * 4. the copies stopped.
 */
function harmOf(victims: Map<string, Job[]>, time: number): number[] {
  const jobs = [...new Set([...victims.values()].flat())];
  return [
    jobs.length,
    jobs.reduce((highest, { priority }) => Math.max(highest, priority), -Infinity),
    sumBy(jobs, (job) => workLost(job, time)),
    sumBy(jobs, ({ demand }) => demand.count),
  ];
}

/**
 * Returns the lease placed where it does less harm, or null if there is no such place without moving another
 * lease.
 */
function placeWithLessHarm(view: View, lease: Lease): Lease | null {
  const withoutMoves = { state: view.state, now: view.now, policy: { ...view.policy, makeRoom: false } };
  return Trial.run(withoutMoves, lease, (trial) => {
    const victims = victimsOf(view, lease);
    const leaves = ({ provider, broken }: Allocation, index: number): boolean =>
      !broken && !lease.reservations[index]?.pinned && victims.get(provider)?.length !== 0;
    const leaving = lease.reservations.map(({ allocations }, index) =>
      allocations.filter((each) => leaves(each, index)),
    );
    if (leaving.every(({ length }) => length === 0)) return null;
    const request = relocationRequest(lease, leaves, () =>
      leaving.flatMap((homes, index) =>
        requestSubjectCopies(trial, index, homes.map(copyIdOf)).map((ask) =>
          withMoveTerms(trial, ask, homes),
        ),
      ),
    );
    if (finish(placeCounts(trial, request, request.most))) return null;
    const moved = readAdmitted(trial).lease;
    const harmsLess =
      compareScores(harmOf(victimsOf(view, moved), lease.start), harmOf(victims, lease.start)) < 0;
    return harmsLess && moved.readyAt <= lease.readyAt ? moved : null;
  });
}

/** The swaps that clear some hosts for a job. */
export interface Swaps {
  readonly moved: readonly Lease[];
  /** The time at which the calendar needs the first of the hosts, once the leases have moved. */
  readonly neededAt: number;
}

/** Returns the time from which a lease could have a host without disturbing any job there. */
function undisturbedFrom({ loans, provider }: Schedule): number {
  let time = -Infinity;
  for (const { job } of loans.values())
    time = Math.max(time, plannedExit(job) + provider.reclaimMarginSeconds);
  return time;
}

/**
 * Clears whole hosts for a job until `end`, by swapping their pending leases with those of hosts that have no job by
 * then. Each host is given with the hosts to swap with, or with nothing if any will do. It returns null if a host
 * cannot be cleared, and it changes nothing.
 */
export function swapsFor(
  view: View,
  job: Job,
  hosts: ReadonlyMap<Schedule, readonly Schedule[] | undefined>,
  end: number,
): Swaps | null {
  const { now, state } = view;
  const windowOn = ({ provider }: Schedule) => ({ start: now, end: end + provider.reclaimMarginSeconds });
  const neededAt = (): number =>
    Math.min(...Array.from(hosts.keys(), ({ unlendable }) => unlendable.firstUse(now, Infinity)));
  const blocked = [...hosts.keys()].filter(
    (host) => host.unlendable.firstUse(now, windowOn(host).end) < Infinity,
  );
  if (!blocked[0]) return { moved: [], neededAt: neededAt() };
  const [blocker] = blocked[0].bookings.overlapping(now, Infinity, 1);
  const lease = blocker && state.records.leases.get(blocker.owner);
  if (!lease) return null;
  // A trial is about a lease. The job stands in as one that asks for nothing.
  return Trial.run(view, { ...lease, id: job.id, reservations: [] }, (trial) => {
    const usual = hostUnits(trial);
    const busiestFirst = new Map<readonly Schedule[], Schedule[]>();
    for (const host of blocked) {
      const units: Units<Schedule> = {
        ...usual,
        firstUse: (unit, start, until) =>
          !hosts.has(unit) && undisturbedFrom(unit) > start ? start : usual.firstUse(unit, start, until),
        // Hosts that are in use take the leases first, so that idle hosts keep their gaps for other jobs.
        partnersFor(booking) {
          const partners = hosts.get(host) ?? usual.partnersFor(booking);
          const sorted =
            busiestFirst.get(partners) ??
            sortedBy(partners, (each) => [-Math.max(now, undisturbedFrom(each))]);
          busiestFirst.set(partners, sorted);
          return sorted;
        },
      };
      const isClear = finish(clearUnit(trial, units, host, windowOn(host), (unit) => hosts.has(unit)));
      if (!isClear || trial.isOverBudget) return null;
    }
    return { moved: movedLeases(trial), neededAt: neededAt() };
  });
}

/**
 * Swaps pending leases away from jobs of whole hosts that would lose their work, so that they can run to their end.
 * It says whether it moved any.
 */
export function swapToSpareJobs(draft: Draft, jobs: readonly RunningJob[]): boolean {
  if (!draft.policy.makeRoom) return false;
  const savepoint = draft.savepoint();
  const atRisk = jobs.filter((job) => !job.demand.resources && !isDivisible(job));
  for (const job of atRisk.slice(0, MAX_JOBS_SPARED)) {
    const hosts = job.run.allocations.map(({ provider }) => draft.state.inventory.get(provider));
    const swaps = swapsFor(draft, job, new Map(hosts.map((host) => [host, undefined])), jobStopsAt(job));
    for (const lease of swaps?.moved ?? []) draft.revise('leases', lease, 'lease.moved');
  }
  return draft.savepoint() > savepoint;
}

/**
 * Tries to spare jobs that are about to be given notice, by moving one pending lease that they are in the way
 * of. It says whether it moved one. A better place often exists, because the site has changed since the lease
 * was booked.
 */
export function moveLeaseToSpareJobs(draft: Draft, jobs: readonly RunningJob[]): boolean {
  const { state, now, policy } = draft;
  if (!policy.makeRoom) return false;
  const ids = jobs.flatMap(({ run }) => {
    const time = run.expectedUntil ?? now;
    const providers = time > now ? [...byProvider(run.allocations).keys()] : [];
    return providers
      .flatMap((name) => state.inventory.get(name).bookings.overlapping(time, time + 1))
      .map(({ owner }) => owner);
  });
  const leases = [...new Set(ids)].flatMap((id) => state.records.leases.get(id) ?? []);
  const movable = leases.filter((lease) => isUpcoming(lease) && isFirm(lease) && lease.start > now);
  for (const lease of sortedBy(movable, ({ start, serial }) => [start, serial])) {
    const moved = placeWithLessHarm(draft, lease);
    if (!moved) continue;
    draft.revise('leases', moved, 'lease.moved');
    return true;
  }
  return false;
}
