import type { Allocation } from '../../../../model/allocation.ts';
import { type Job, type JobPlace, leaseCopyKey, placeOfJob } from '../../../../model/job.ts';
import type { Lease } from '../../../../model/lease.ts';
import { itemNamesOf } from '../../../../model/provider.ts';
import { UNIT } from '../../../../model/values/amounts.ts';
import { sortedBy } from '../../../../model/values/lists.ts';
import { itemsIn, shareOn } from '../../../placement/candidates/shares.ts';
import type { View } from '../../../state/draft.ts';
import { type Load, partOf } from '../../../state/load.ts';
import type { Schedule } from '../../../state/schedule.ts';

/** Treats each copy of a lease as a small provider for the lease's own jobs, and counts what they use of it. */

/** One copy of a lease, as a place for its jobs. A standby is none. */
export interface LeaseCopy {
  /** Stays the same when the copy moves or is resized. */
  readonly key: string;
  readonly allocation: Allocation;
  readonly schedule: Schedule;
  readonly assignee: string | undefined;
  readonly size: Load;
  /** What its jobs have so far. */
  readonly used: Load;
}

/** The empty rooms of a lease, by key. */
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

export function isOpenTo({ assignee }: LeaseCopy, { user }: Job): boolean {
  return assignee === undefined || assignee === user;
}

/** The rooms that a job may be put in. One that asks for whole copies means hosts, if the lease has any. */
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

/** Whether a room holds `share` beside `used`. Tenancy, the first column, counts only on a whole host. */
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

/** Items with room beside `used`: first those that no guest is in the way on, and for a fraction the fullest. */
function chooseItems(leaseCopy: LeaseCopy, used: Load, className: string, amount: number): string[] | null {
  const { shape, lent } = leaseCopy.schedule;
  const { each, count } = itemsIn(amount);
  const parts = itemNamesOf(leaseCopy.allocation.whole ? shape.items : leaseCopy.allocation.items, className)
    .map((name) => ({ name, part: partOf.item(className, name) }))
    .filter(({ part }) => used.part(part) + each <= partSize(leaseCopy, part));
  const bestFirst = sortedBy(parts, ({ part }) => [
    Math.max(0, lent.part(part) + used.part(part) + each - UNIT),
    -used.part(part),
  ]);
  return parts.length < count ? null : bestFirst.slice(0, count).map(({ name }) => name);
}

function sliceIn(leaseCopy: LeaseCopy, job: Job, used: Load): Allocation | null {
  const { schedule } = leaseCopy;
  if (!schedule.shape.covers(job.demand.resources ?? {})) return null;
  const share = shareOn(schedule, job.demand, { copy: 0 });
  const items = schedule.shape.itemClasses
    .filter((name) => Object.hasOwn(share.resources, name))
    .map((name) => [name, chooseItems(leaseCopy, used, name, share.resources[name] as number)]);
  if (items.some(([, names]) => names === null)) return null;
  return items.length > 0 ? { ...share, items: Object.fromEntries(items) } : share;
}

/** The copies of a job that a room holds beside `beside`, one after another, up to the job's count. */
export function* sharesIn(leaseCopy: LeaseCopy, job: Job, beside = leaseCopy.used): Generator<Allocation> {
  const { broken: _, awaited: __, ...all } = leaseCopy.allocation;
  const used = beside.copy();
  for (let count = 0; count < job.demand.count; count++) {
    const share = job.demand.resources ? sliceIn(leaseCopy, job, used) : all;
    if (!share || !hasRoomFor(leaseCopy, share, used)) return;
    used.add(leaseCopy.schedule.shape.loadOf(share));
    yield share;
  }
}

/** A broken copy promises nothing, but its jobs stay on what still works and is not promised to another. */
function stillWorks(now: number, { schedule, used }: LeaseCopy, share: Allocation): boolean {
  const { shape, bookings, provider } = schedule;
  const promised = bookings
    .overlapping(now, now + 1)
    .flatMap(({ kind, allocation }) => (kind === 'lease' && !allocation.broken ? allocation : []));
  return provider.status !== 'down' && shape.fitsBeside(shape.loadOf(share), shape.sumOf(promised).add(used));
}

/** What a lease's jobs have of its rooms, worked out one job after another. */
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
    return !leaseCopy.allocation.broken || (job.run !== null && stillWorks(this.now, leaseCopy, share));
  }
}
