import type { Allocation } from '../../../model/allocation.ts';
import { type Job, roomKey } from '../../../model/job.ts';
import type { Lease } from '../../../model/lease.ts';
import { itemNamesOf } from '../../../model/provider.ts';
import { UNIT } from '../../../model/values/amounts.ts';
import { sortedBy } from '../../../model/values/lists.ts';
import { itemsIn, shareOn } from '../../placement/candidates/shares.ts';
import type { View } from '../../state/draft.ts';
import { type Load, partOf } from '../../state/load.ts';
import type { Schedule } from '../../state/schedule.ts';

/** One copy of a lease, as a place for its jobs. A standby is none. */
export interface Room {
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
export function roomsOf({ state }: View, lease: Lease): Map<string, Room> {
  const rooms = new Map<string, Room>();
  for (const { id, allocations, assignTo } of lease.reservations) {
    for (const allocation of allocations.filter(({ role }) => !role)) {
      const key = roomKey(id, allocation.copy);
      const schedule = state.inventory.get(allocation.provider);
      const [size, used] = [schedule.shape.loadOf(allocation), schedule.shape.none()];
      rooms.set(key, { key, allocation, schedule, assignee: assignTo?.[allocation.copy], size, used });
    }
  }
  return rooms;
}

export function isOpenTo({ assignee }: Room, { user }: Job): boolean {
  return assignee === undefined || assignee === user;
}

/** The rooms that a job may be put in. One that asks for whole copies means hosts, if the lease has any. */
export function roomsFor({ state }: View, rooms: Iterable<Room>, job: Job): Room[] {
  const all = [...rooms];
  const isHost = ({ schedule }: Room): boolean => schedule.provider.kind === 'host';
  const matching = state.inventory.matchingSet(job.demand.where ?? '');
  const ofKind = !job.demand.resources && all.some(isHost) ? all.filter(isHost) : all;
  return ofKind.filter((room) => isOpenTo(room, job) && matching.has(room.schedule));
}

function partSize({ allocation, schedule, size }: Room, part: string): number {
  return allocation.whole ? schedule.shape.sizeOf(part) : size.part(part);
}

/** Whether a room holds `share` beside `used`. Tenancy, the first column, counts only on a whole host. */
export function holds(room: Room, share: Allocation, used: Load): boolean {
  const { allocation, schedule, size } = room;
  if (share.provider !== allocation.provider || (share.whole && !allocation.whole)) return false;
  if (!share.whole && !schedule.shape.covers(share.resources)) return false;
  const load = schedule.shape.loadOf(share);
  const fitsColumn = (amount: number, column: number): boolean =>
    amount === 0 ||
    (column === 0 && !allocation.whole) ||
    amount + (used.row[column] as number) <= (size.row[column] as number);
  return (
    load.row.every(fitsColumn) &&
    [...(load.parts ?? [])].every(([part, amount]) => amount + used.part(part) <= partSize(room, part))
  );
}

/** Items with room beside `used`: first those that no guest is in the way on, and for a fraction the fullest. */
function itemsFor(room: Room, used: Load, className: string, amount: number): string[] | null {
  const { shape, lent } = room.schedule;
  const { each, count } = itemsIn(amount);
  const parts = itemNamesOf(room.allocation.whole ? shape.items : room.allocation.items, className)
    .map((name) => ({ name, part: partOf.item(className, name) }))
    .filter(({ part }) => used.part(part) + each <= partSize(room, part));
  const bestFirst = sortedBy(parts, ({ part }) => [
    Math.max(0, lent.part(part) + used.part(part) + each - UNIT),
    -used.part(part),
  ]);
  return parts.length < count ? null : bestFirst.slice(0, count).map(({ name }) => name);
}

function sliceIn(room: Room, job: Job, used: Load): Allocation | null {
  const { schedule } = room;
  if (!schedule.shape.covers(job.demand.resources ?? {})) return null;
  const share = shareOn(schedule, job.demand, { copy: 0 });
  const items = schedule.shape.itemClasses
    .filter((name) => Object.hasOwn(share.resources, name))
    .map((name) => [name, itemsFor(room, used, name, share.resources[name] as number)]);
  if (items.some(([, names]) => names === null)) return null;
  return items.length > 0 ? { ...share, items: Object.fromEntries(items) } : share;
}

/** The copies of a job that a room holds beside `beside`, one after another, up to the job's count. */
export function* sharesIn(room: Room, job: Job, beside = room.used): Generator<Allocation> {
  const { broken: _, awaited: __, ...all } = room.allocation;
  const used = beside.copy();
  for (let copies = 0; copies < job.demand.count; copies++) {
    const share = job.demand.resources ? sliceIn(room, job, used) : all;
    if (!share || !holds(room, share, used)) return;
    used.add(room.schedule.shape.loadOf(share));
    yield share;
  }
}
