// Turns the reasons why a waiter failed into the changes and the time after which it is worth another try.
import type { Window } from '../../../capacity/interval-tree.ts';
import { endOf } from '../../../model/lease.ts';
import { type Retry, retryWith } from '../../../model/retry.ts';
import { asStored, isSame } from '../../../model/values/patch.ts';
import { limitsBlocking, type WaitlistEntry, waitingForWith } from '../../../model/waitlist.ts';
import { describeBreach, limitFindingOf } from '../../admission/limits/refusal.ts';
import type { Obstacles, Wish } from '../../admission/prospects.ts';
import { candidatesFor } from '../../placement/candidates/candidates.ts';
import { shareOn } from '../../placement/candidates/shares.ts';
import type { Breach } from '../../placement/request/limit-breach.ts';
import type { View } from '../../state/draft.ts';
import { entryWaiter, rangeOf, type Waiter } from '../../state/waiters.ts';

/** Stands for a search that was given up. */
export const UNKNOWN_OBSTACLES: Obstacles = { failures: [], exhaustive: false };

/** Returns the next time at which another project's provider opens to a wish, by its `openWithin`. */
function nextOpenTime({ state: { inventory }, now }: View, { lease, lastStart }: Wish): number {
  const seconds = endOf(lease) - lease.start;
  let next = Infinity;
  for (const reservation of inventory.owners().length > 0 ? lease.reservations : []) {
    for (const schedule of candidatesFor(inventory, reservation).all) {
      const { owner, openWithinSeconds, cleaningSeconds } = schedule.provider;
      if (owner === null || owner === lease.project || openWithinSeconds === 0) continue;
      const load = schedule.shape.loadOf(shareOn(schedule, reservation, { copy: 0 }));
      const firstFit = schedule.booked.firstFit(lease.start, seconds + cleaningSeconds, load);
      // A provider that is busy now counts by the last start, so that the waiter still hears when it is freed.
      const time = Math.min(firstFit, lastStart) + seconds - openWithinSeconds;
      if (time > now) next = Math.min(next, time);
    }
  }
  return next;
}

/** Widens a range by the pending bookings in it, since room for one of those to move to would help too. */
function reachOf({ state, now }: View, { lease }: Wish, range: Window): Window {
  let { start, end } = range;
  for (const reservation of lease.reservations) {
    for (const { bookings } of candidatesFor(state.inventory, reservation).all) {
      for (const edge of [range.start, range.end]) {
        for (const booking of bookings.overlapping(edge - 1, edge + 1)) {
          if (booking.reservation && booking.start > now)
            [start, end] = [Math.min(start, booking.start), Math.max(end, booking.end)];
        }
      }
    }
  }
  return { start, end };
}

/** Returns the `Retry` of a waiter that could not be granted. */
export function retryAfter(
  view: View,
  waiter: Waiter,
  wish: Wish,
  { failures, exhaustive }: Obstacles,
  found: readonly Breach[] = [],
): Retry | null {
  const breaches = [...found, ...failures.flatMap(({ breach }) => breach ?? [])];
  const opensAt = nextOpenTime(view, wish);
  const at = breaches.reduce(
    (first, { passesAt = Infinity }) => (passesAt > view.now ? Math.min(first, passesAt) : first),
    opensAt,
  );
  const isUncounted = waiter.needs.length === 0 && found.length === 0;
  const isUnproven =
    isUncounted ||
    failures.some(({ shortage, breach, canAvoidLimit }) => (breach ? canAvoidLimit : !shortage)) ||
    (!exhaustive && found.length === 0) ||
    (opensAt < Infinity && waiter.lastStart > waiter.firstStart);
  const dependsOnOthers = breaches.some(({ rule }) => rule === 'concurrent' || rule === 'budget');
  const scope = isUnproven ? 'site' : dependsOnOthers ? 'project' : breaches.length > 0 ? 'limits' : null;
  const { start, end } = isUnproven ? reachOf(view, wish, rangeOf(waiter)) : rangeOf(waiter);
  const per = breaches.reduce(
    (most, { allowance }) => Math.max(most, allowance.limit.budget?.perSeconds ?? 0),
    0,
  );
  const watch: Retry['watch'] = scope && {
    scope,
    start: start - per,
    end: end === Infinity ? null : end + per,
  };
  return retryWith(null, { at: at === Infinity ? null : at, watch });
}

/** Returns an entry with what it waits for brought up to date. */
export function withObstacles(
  view: View,
  entry: WaitlistEntry,
  wish: Wish,
  obstacles: Obstacles,
  breaches: readonly Breach[],
): WaitlistEntry {
  const limits = breaches.map(({ allowance }) => allowance.limit);
  const blockedBy = isSame(limits, limitsBlocking(entry))
    ? entry.blockedBy
    : breaches.map((breach) =>
        asStored({
          limit: breach.allowance.limit,
          finding: limitFindingOf(breach),
          detail: describeBreach(wish.lease, breach),
        }),
      );
  const blocked = { ...entry, blockedBy, waitingFor: waitingForWith(limits) };
  return { ...blocked, retry: retryAfter(view, entryWaiter(blocked), wish, obstacles, breaches) };
}
