/** Treats each copy of a lease as a small provider for the lease's own jobs, and counts what they use of it. */

import type { Allocation } from '../../../../model/allocation.ts';
import { type Job, type JobPlace, leaseCopyKey, placeOfJob } from '../../../../model/job.ts';
import { endOf, type Lease } from '../../../../model/lease.ts';
import { isUsable } from '../../../../model/lease-status.ts';
import { isDown, isFitForJob } from '../../../../model/provider.ts';
import { UNIT } from '../../../../model/values/amounts.ts';
import { shareOn } from '../../../placement/candidates/shares.ts';
import type { View } from '../../../state/draft.ts';
import { secondsTooShortToResume } from '../../../state/job-size.ts';
import type { Load } from '../../../state/load.ts';
import type { Schedule } from '../../../state/schedule.ts';
import { withChosenItems } from '../gaps.ts';

/** One copy of a lease, as a place for the lease's jobs. A standby copy is never used. */
export interface LeaseCopy {
  /** The copy's `leaseCopyKey`. */
  readonly key: string;
  readonly allocation: Allocation;
  readonly schedule: Schedule;
  readonly assignee: string | undefined;
  readonly size: Load;
  /** The load of the jobs that have been counted so far. */
  readonly used: Load;
}

/** Returns the copies of a lease by key, with nothing used yet. */
export function leaseCopiesOf({ state }: View, lease: Lease): Map<string, LeaseCopy> {
  const copies = new Map<string, LeaseCopy>();
  for (const { id, allocations, assignTo } of lease.reservations) {
    for (const allocation of allocations.filter(({ role }) => !role)) {
      const key = leaseCopyKey(id, allocation.copy);
      const schedule = state.inventory.get(allocation.provider);
      const [size, used] = [schedule.shape.loadOf(allocation), schedule.shape.none()];
      copies.set(key, { key, allocation, schedule, assignee: assignTo?.[allocation.copy], size, used });
    }
  }
  return copies;
}

/** Whether a job may start in its lease at `time`. One that answered the notice of the lease's end must not resume before that end. */
export function mayStartInside(lease: Lease, job: Job, time: number): boolean {
  return isUsable(lease) && endOf(lease) - time > secondsTooShortToResume(job);
}

export function isOpenTo({ assignee }: LeaseCopy, { user, isAssigneeOnly }: Job): boolean {
  return assignee === undefined ? !isAssigneeOnly : assignee === user;
}

/**
 * Returns the copies that a job may use. A job that asks for whole copies gets only hosts, if the lease has
 * any.
 */
export function leaseCopiesFor({ state }: View, copies: Iterable<LeaseCopy>, job: Job): LeaseCopy[] {
  const all = [...copies];
  const isHost = ({ schedule }: LeaseCopy): boolean => schedule.provider.kind === 'host';
  const matching = state.inventory.matchingSet(job.demand.where ?? '');
  const ofKind = !job.demand.resources && all.some(isHost) ? all.filter(isHost) : all;
  return ofKind.filter((leaseCopy) => isOpenTo(leaseCopy, job) && matching.has(leaseCopy.schedule));
}

function partSize({ allocation, schedule, size }: LeaseCopy, part: string): number {
  return allocation.whole ? schedule.shape.sizeOf(part) : size.part(part);
}

/**
 * Whether a lease's copy has room for `share` beside `used`. The first column of a load is tenancy, which
 * counts only on a whole host.
 */
function hasRoomFor(leaseCopy: LeaseCopy, share: Allocation, used: Load): boolean {
  const { allocation, schedule, size } = leaseCopy;
  if (share.provider !== allocation.provider || (share.whole && !allocation.whole)) return false;
  if (!share.whole && !schedule.shape.covers(share.resources)) return false;
  const load = schedule.shape.loadOf(share);
  const fitsColumn = (amount: number, column: number): boolean =>
    amount === 0 ||
    (column === 0 && !allocation.whole) ||
    amount + (used.row[column] as number) <= (size.row[column] as number);
  return (
    load.row.every(fitsColumn) &&
    [...(load.parts ?? [])].every(([part, amount]) => amount + used.part(part) <= partSize(leaseCopy, part))
  );
}

function partialShareIn(leaseCopy: LeaseCopy, job: Job, used: Load): Allocation | null {
  const { schedule, allocation } = leaseCopy;
  if (!schedule.shape.covers(job.demand.resources ?? {})) return null;
  return withChosenItems(schedule, shareOn(schedule, job.demand, { copy: 0 }), {
    items: allocation.whole ? schedule.shape.items : allocation.items,
    used,
    sizeOf: (part) => partSize(leaseCopy, part),
    // The best item is one that no borrower would have to leave.
    costOf: (part, amount) => Math.max(0, schedule.lent.part(part) + amount - UNIT),
  });
}

/** Yields a share for each copy of a job that a lease's copy still has room for, up to the job's count. */
export function* sharesIn(leaseCopy: LeaseCopy, job: Job): Generator<Allocation> {
  const { broken: _, awaited: __, ...all } = leaseCopy.allocation;
  const used = leaseCopy.used.copy();
  for (let count = 0; count < job.demand.count; count++) {
    const share = job.demand.resources ? partialShareIn(leaseCopy, job, used) : all;
    if (!share || !hasRoomFor(leaseCopy, share, used)) return;
    used.add(leaseCopy.schedule.shape.loadOf(share));
    yield share;
  }
}

/**
 * Whether a job can stay on a broken copy. It may use what still works and is not promised to another lease.
 */
function stillWorks(now: number, { schedule, used }: LeaseCopy, share: Allocation): boolean {
  const { shape, bookings, provider } = schedule;
  const promised = bookings
    .overlapping(now, now + 1)
    .flatMap(({ kind, allocation }) => (kind === 'lease' && !allocation.broken ? allocation : []));
  return !isDown(provider) && shape.fitsBeside(shape.loadOf(share), shape.sumOf(promised).add(used));
}

/** Counts what a lease's jobs use of its copies, one job after another. */
export class Occupancy {
  readonly copies: ReadonlyMap<string, LeaseCopy>;
  private readonly now: number;

  constructor(view: View, lease: Lease) {
    this.copies = leaseCopiesOf(view, lease);
    this.now = view.now;
  }

  /** Counts a job's place as used. If the lease no longer has room for an allocation, it counts nothing and returns that one. */
  enter(job: Job, place = placeOfJob(job)): Allocation | undefined {
    if (!place) return undefined;
    for (const [index, share] of place.allocations.entries()) {
      const leaseCopy = this.copies.get(place.rooms?.[index] ?? '');
      if (!leaseCopy || !this.canKeep(leaseCopy, job, share)) {
        this.leave({ ...place, allocations: place.allocations.slice(0, index) });
        return share;
      }
      leaseCopy.used.add(leaseCopy.schedule.shape.loadOf(share));
    }
    return undefined;
  }

  leave({ allocations, rooms }: JobPlace): void {
    for (const [index, share] of allocations.entries()) {
      const { used, schedule } = this.copies.get(rooms?.[index] ?? '') as LeaseCopy;
      used.add(schedule.shape.loadOf(share), -1);
    }
  }

  private canKeep(leaseCopy: LeaseCopy, job: Job, share: Allocation): boolean {
    if (!isOpenTo(leaseCopy, job) || !hasRoomFor(leaseCopy, share, leaseCopy.used)) return false;
    if (job.run === null && !isFitForJob(leaseCopy.schedule.provider)) return false;
    return !leaseCopy.allocation.broken || (job.run !== null && stillWorks(this.now, leaseCopy, share));
  }
}
