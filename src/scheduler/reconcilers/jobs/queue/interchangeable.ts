/**
 * Sorts hosts into sets within which pending leases can be swapped freely. In such a set, only the number of free
 * hosts matters: what fits by count at every instant can be given hosts of its own (`placement/moves/swap.ts`).
 */

import { LoadTree } from '../../../../capacity/load-tree.ts';
import type { Allocation } from '../../../../model/allocation.ts';
import type { RunningJob } from '../../../../model/job.ts';
import type { Lease } from '../../../../model/lease.ts';
import { groupBy } from '../../../../model/values/lists.ts';
import type { Booking } from '../../../state/booking.ts';
import type { View } from '../../../state/draft.ts';
import type { Inventory } from '../../../state/inventory.ts';
import type { Schedule } from '../../../state/schedule.ts';

/** Once this many bookings have been read, the remaining hosts that have bookings join no set. */
const MAX_BOOKINGS = 20_000;
/** A lease with a further selector is treated as if it could not move. */
const MAX_SELECTORS = 32;

/** Two or more hosts that are interchangeable. They have the same reclaim margin. */
export interface HostSet {
  readonly hosts: readonly Schedule[];
  readonly marginSeconds: number;
}

/** Returns a short text for each host, which is the same for hosts of the same size and terms. */
function kindsOf(inventory: Inventory): ReadonlyMap<Schedule, string> {
  return inventory.memo('kinds of host', () => {
    const byKind = groupBy(inventory.matching(), ({ provider, shape }) =>
      JSON.stringify([
        shape.resources,
        shape.cells,
        provider.owner,
        provider.status,
        provider.cleaningSeconds,
        provider.reclaimMarginSeconds,
      ]),
    );
    return new Map([...byKind.values()].flatMap((hosts, kind) => hosts.map((host) => [host, `${kind}`])));
  });
}

/** Reads bookings, and collects the selectors that restrict where the movable ones may go. */
class Restrictions {
  readonly selectors = new Set<string>();
  private readonly view: View;
  private readonly freeLeases = new Map<string, Lease | null>();

  constructor(view: View) {
    this.view = view;
  }

  /** Whether a booking can go to any host of its kind that matches the same `selectors`. */
  isFreeToMove({ owner, reservation, allocation, start }: Booking, host: Schedule): boolean {
    if (!reservation || allocation.broken || start <= this.view.now) return false;
    const { pinned, together, apart, standby, items, where } = reservation;
    const isApart = apart !== undefined && !(apart === 'host' && allocation.whole);
    if (pinned || standby || items || together !== undefined || isApart) return false;
    const lease = this.freeLease(owner);
    if (!lease || (host.provider.owner ?? lease.project) !== lease.project) return false;
    if (where === undefined) return true;
    const matching = this.view.state.inventory.matchingSet(where);
    return matching.size > 1 && matching.has(host) && this.add(where);
  }

  /** Returns a lease, unless it avoids some providers or must stay within reach of a pool. */
  private freeLease(id: string): Lease | null {
    const known = this.freeLeases.get(id);
    if (known !== undefined) return known;
    const { records, inventory, limits } = this.view.state;
    const lease = records.leases.get(id);
    const isOnHost = ({ provider }: Allocation): boolean => inventory.get(provider).provider.kind === 'host';
    const isFree =
      lease?.failures.length === 0 &&
      lease.reservations.every(({ replaced }) => !replaced) &&
      lease.reservations.every(({ resources, allocations }) => !resources || allocations.every(isOnHost)) &&
      // A move may not take a lease under a limit that it was outside of.
      limits.of(lease.project).every(({ limit: { where } }) => !where || this.add(where));
    this.freeLeases.set(id, isFree ? lease : null);
    return isFree ? lease : null;
  }

  private add(selector: string): boolean {
    if (this.selectors.size < MAX_SELECTORS) this.selectors.add(selector);
    return this.selectors.has(selector);
  }
}

/** Whether a host is being cleared, or is lent during a booking. Its count would then say too little. */
function isInTransition({ claims, keptBack, awaiting }: Schedule, bookings: readonly Booking[]): boolean {
  return (
    claims.size + keptBack.size + awaiting.size > 0 ||
    bookings.some(({ start, unlendableFrom }) => unlendableFrom !== start)
  );
}

/**
 * Returns the sets among these hosts that are interchangeable from now until `horizon`. The hosts of a set:
 * - have the same size, owner, cleaning time and margin;
 * - are all accepted by each pending lease that is on one of them;
 * - have the same future bookings that cannot move, such as one maintenance window.
 */
export function interchangeableSets(view: View, hosts: readonly Schedule[], horizon: number): HostSet[] {
  const { now, state } = view;
  const kinds = kindsOf(state.inventory);
  const restrictions = new Restrictions(view);
  const keys = new Map<Schedule, string>();
  let bookingsLeft = MAX_BOOKINGS;
  for (const host of hosts) {
    const until = horizon + host.provider.reclaimMarginSeconds;
    const bookings = host.bookings.overlapping(now, until, bookingsLeft + 1);
    const isCutShort = bookings.length > bookingsLeft;
    bookingsLeft = Math.max(0, bookingsLeft - bookings.length);
    if (isCutShort || isInTransition(host, bookings)) continue;
    let key = kinds.get(host) ?? '';
    for (const booking of bookings)
      if (booking.start > now && !restrictions.isFreeToMove(booking, host))
        key += ` ${booking.start}-${booking.end}`;
    keys.set(host, key);
  }
  for (const [index, selector] of [...restrictions.selectors].entries()) {
    const matching = state.inventory.matchingSet(selector);
    for (const [host, key] of keys) if (matching.has(host)) keys.set(host, `${key} s${index}`);
  }
  return [...groupBy(keys.keys(), (host) => keys.get(host)).values()].flatMap((alike) =>
    alike[0] && alike.length > 1
      ? { hosts: alike, marginSeconds: alike[0].provider.reclaimMarginSeconds }
      : [],
  );
}

export type ExitTime = (job: RunningJob) => number;

/** Returns the time, from `from` on, at which the last job has left a host. */
export function vacantFrom({ loans }: Schedule, from: number, exitOf: ExitTime): number {
  let time = from;
  for (const { job } of loans.values()) time = Math.max(time, exitOf(job));
  return time;
}

/** Calls `visitor` for each part of a window in which a host has no job and no booking. */
export function visitVacancies(
  host: Schedule,
  start: number,
  end: number,
  exitOf: ExitTime,
  visitor: (start: number, end: number) => void,
): void {
  const { unlendable, shape } = host;
  for (let time = vacantFrom(host, start, exitOf); time < end; ) {
    const until = Math.min(end, unlendable.firstUse(time, end));
    if (until > time) visitor(time, until);
    time = until < end ? unlendable.firstFit(until, 1, shape.whole) : end;
  }
}

/** Counts the hosts of a set that are in use at each instant. From `end` on, all of them count as in use. */
export function hostsInUse({ hosts }: HostSet, start: number, end: number, exitOf: ExitTime): LoadTree {
  // The copies of a lease or a job share their times, so there are far fewer distinct times than hosts.
  const freed = new Map<number, number>();
  for (const host of hosts)
    visitVacancies(host, start, end, exitOf, (from, until) => {
      freed.set(from, (freed.get(from) ?? 0) + 1);
      freed.set(until, (freed.get(until) ?? 0) - 1);
    });
  const inUse = new LoadTree(1);
  inUse.add(start, Infinity, [hosts.length]);
  for (const [time, count] of freed) inUse.add(time, Infinity, [-count]);
  return inUse;
}
