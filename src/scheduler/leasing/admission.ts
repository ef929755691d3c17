import type { Allocation } from '../../model/allocation.ts';
import { endOf, hasStarted, type Lease, mapAllocations, type Reservation } from '../../model/lease.ts';
import { isSame } from '../../model/patch.ts';
import { Refusal } from '../../model/refusal.ts';
import { readyAtOf, readyFrom } from '../lending/readiness.ts';
import type { Ask } from '../placement/ask.ts';
import { arrange } from '../placement/search.ts';
import { Trial } from '../placement/trial.ts';
import { isHandedOver } from '../state/booking.ts';
import type { Draft, View } from '../state/draft.ts';

function asksNothingNew(wanted: Lease, reservation: Reservation, previous: Lease | undefined): boolean {
  const before = previous?.reservations.find(({ id }) => id === reservation.id);
  if (!previous || !before || previous.status !== wanted.status) return false;
  const isWithin = wanted.start >= previous.start && endOf(wanted) <= endOf(previous);
  return isWithin && isSame(before.resources, reservation.resources) && before.where === reservation.where;
}

/** Holds the allocations that need no new look, and lists the copies that do. */
function asksOf(trial: Trial, wanted: Lease, previous: Lease | undefined): Ask[] {
  const start = Math.max(wanted.start, trial.view.now);
  return wanted.reservations.flatMap((reservation, index) => {
    const ask = {
      lease: wanted,
      index,
      reservation,
      start,
      readyBy: endOf(wanted) - 1,
      homes: [],
      isTied: false,
    };
    const homes = reservation.allocations.filter(({ copy }) => copy < reservation.count);
    const copies = Array.from({ length: reservation.count }, (_, copy) => copy);
    const added = { ...ask, copies: copies.slice(homes.length) };
    if (asksNothingNew(wanted, reservation, previous)) {
      for (const home of homes) trial.place(wanted, index, home);
      return [added];
    }
    if (!hasStarted(wanted)) return [{ ...ask, copies, homes }];
    const tie = (home: Allocation): Ask => {
      const readyBy = isHandedOver(wanted, home) ? start : ask.readyBy;
      return { ...ask, copies: [home.copy], homes: [home], isTied: true, readyBy };
    };
    return [...homes.map(tie), added];
  });
}

/** Marks what a lease that has been active gains while jobs are still on it. Its bookings must be held. */
function markAwaited({ state, now }: View, placed: Lease, previous: Lease | undefined): Lease {
  if (!previous || previous.activeSince === null) return placed;
  return mapAllocations(placed, (allocation, index) => {
    const schedule = state.inventory.get(allocation.provider);
    const { claimed, lent, shape, provider } = schedule;
    const before = previous.reservations[index]?.allocations.find(({ copy }) => copy === allocation.copy);
    const isOwn =
      before?.provider === allocation.provider &&
      !before.awaited &&
      isSame(shape.loadOf(before), shape.loadOf(allocation));
    const end = endOf(placed) + provider.cleaningSeconds;
    // Room that is free now may be what a later lease counts on until the jobs have left.
    const isClear =
      claimed.fits(now, now + 1, lent) && readyFrom(now, schedule, now, end, shape.none()) === now;
    return isOwn || isClear ? allocation : { ...allocation, awaited: true };
  });
}

/**
 * The one way that a lease gets capacity. `wanted` is a new lease, or a stored one as it should become,
 * still carrying the allocations that it has. Returns it placed, for the caller to store, or refuses.
 */
export function admit(draft: Draft, wanted: Lease): Lease {
  const previous = draft.state.records.leases.get(wanted.id);
  return Trial.run(draft, (trial) => {
    trial.liftLease(wanted.id);
    const miss = arrange(trial, asksOf(trial, wanted, previous));
    if (miss) {
      const { ask, possible } = miss;
      throw new Refusal(
        'no-capacity',
        `Reservation ${ask.index + 1} needs room for ${ask.copies.length}, and there is room for ${possible}; try another window, fewer copies or a wider selector`,
      );
    }
    const placed = markAwaited(draft, trial.placed(wanted), previous);
    trial.liftLease(wanted.id);
    return { ...placed, readyAt: readyAtOf(draft, placed) };
  });
}
