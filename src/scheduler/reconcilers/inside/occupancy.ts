import type { Allocation } from '../../../model/allocation.ts';
import type { Job, Run } from '../../../model/job.ts';
import type { Lease } from '../../../model/lease.ts';
import type { View } from '../../state/draft.ts';
import { holds, isOpenTo, type Room, roomsOf } from './rooms.ts';

type Stay = Pick<Run, 'allocations' | 'rooms'>;

/** A broken copy promises nothing, but its jobs stay on what still works and is not promised to another. */
function stillWorks(now: number, { schedule, used }: Room, share: Allocation): boolean {
  const { shape, bookings, provider } = schedule;
  const promised = bookings
    .overlapping(now, now + 1)
    .flatMap(({ kind, allocation }) => (kind === 'lease' && !allocation.broken ? allocation : []));
  return provider.status !== 'down' && shape.fitsBeside(shape.loadOf(share), shape.sumOf(promised).add(used));
}

/** What a lease's jobs have of its rooms, worked out one job after another. */
export class Occupancy {
  readonly rooms: ReadonlyMap<string, Room>;
  private readonly now: number;

  constructor(view: View, lease: Lease) {
    this.rooms = roomsOf(view, lease);
    this.now = view.now;
  }

  /** Counts a job in, or returns the allocation that the lease no longer holds for it. */
  enter(job: Job, stay: Stay): Allocation | undefined {
    for (const [copy, share] of stay.allocations.entries()) {
      const room = this.rooms.get(stay.rooms?.[copy] ?? '');
      if (!room || !this.keeps(room, job, share)) {
        this.leave({ allocations: stay.allocations.slice(0, copy), rooms: stay.rooms });
        return share;
      }
      room.used.add(room.schedule.shape.loadOf(share));
    }
    return undefined;
  }

  leave({ allocations, rooms }: Stay): void {
    for (const [copy, share] of allocations.entries()) {
      const { used, schedule } = this.rooms.get(rooms?.[copy] ?? '') as Room;
      used.add(schedule.shape.loadOf(share), -1);
    }
  }

  private keeps(room: Room, job: Job, share: Allocation): boolean {
    if (!isOpenTo(room, job) || !holds(room, share, room.used)) return false;
    return !room.allocation.broken || (job.run !== null && stillWorks(this.now, room, share));
  }
}
