// Finds, by counting, the waiters that freed capacity could help. Those that it rules out cost no admission.
import type { Window } from '../../../capacity/interval-tree.ts';
import { NONE } from '../../../model/holding.ts';
import type { Lease } from '../../../model/lease.ts';
import { providerLookup } from '../../../model/provider.ts';
import type { Reservation } from '../../../model/reservation.ts';
import { matches } from '../../../model/values/selectors.ts';
import { type SpareCopies, spareCopiesIn } from '../../placement/moves/shortage.ts';
import { requestCopies } from '../../placement/request/request.ts';
import { Trial } from '../../placement/request/trial.ts';
import type { View } from '../../state/draft.ts';
import type { Schedule } from '../../state/schedule.ts';
import type { LeastNeed, NeedGroup, Waiter } from '../../state/waiters.ts';

/** With more freed providers than this, testing each against each selector costs more than it saves. */
const MOST_TESTED_PROVIDERS = 32;
/** Stands for every project that owns no provider. They all have the same candidates. */
const NO_OWNER = '';

/** A window in which there may be room that there was not before. */
export interface Opening extends Window {
  /** The providers on which bookings have gone. Null stands for any. */
  readonly providers: readonly Schedule[] | null;
  /** The projects that have more left under their limits. Null stands for any. */
  readonly projects: readonly string[] | null;
  readonly hasLimitsChanged: boolean;
}

/** Returns one opening that covers them all, or null if there are none. */
export function mergeOpenings(openings: readonly Opening[]): Opening | null {
  if (openings.length === 0) return null;
  const union = <T>(lists: (readonly T[] | null)[]): T[] | null =>
    lists.includes(null) ? null : [...new Set(lists.flatMap((list) => list ?? []))];
  return {
    start: openings.reduce((first, { start }) => Math.min(first, start), Infinity),
    end: openings.reduce((last, { end }) => Math.max(last, end), -Infinity),
    providers: union(openings.map(({ providers }) => providers)),
    projects: union(openings.map(({ projects }) => projects)),
    hasLimitsChanged: openings.some(({ hasLimitsChanged }) => hasLimitsChanged),
  };
}

/** What counting found for one need within a window. */
interface Count extends Window {
  readonly spare: readonly SpareCopies[];
  readonly stretchesByCopies: Map<number, Window[]>;
}

/** Returns the longest parts of a count's window in which so many copies may fit, in order. */
function stretchesOf({ start, end, spare }: Count, copies: number): Window[] {
  const stretches: Window[] = [];
  let from = start;
  for (const part of spare) {
    if (part.copies >= copies) continue;
    if (part.start > from) stretches.push({ start: from, end: part.start });
    from = Math.max(from, part.end);
  }
  return from < end ? [...stretches, { start: from, end }] : stretches;
}

/**
 * Counts how many copies of each need may fit over time, once for all the waiters that share the need. The counts
 * hold however pending leases move, so a waiter that they rule out cannot be admitted. A later booking makes
 * them too hopeful, which is safe. They must be forgotten when capacity is freed.
 */
export class RoomCounter {
  /** The steps that counting has taken. */
  steps = 0;
  private readonly view: View;
  private readonly counts = new Map<string, Count>();

  constructor(view: View) {
    this.view = view;
  }

  forget(): void {
    this.counts.clear();
  }

  /** Returns the waiters that an opening may help, but for those that only their `watch` would find. */
  waitersFor(opening: Opening): Waiter[] {
    const { providers } = opening;
    const isFew = providers !== null && providers.length <= MOST_TESTED_PROVIDERS;
    const lookups = isFew ? providers.map(({ provider }) => providerLookup(provider)) : null;
    const found: Waiter[][] = [];
    for (const { selector, groups } of this.view.state.waiters.bySelector.values()) {
      if (lookups && !lookups.some((lookup) => matches(selector, lookup))) continue;
      for (const group of groups.values()) found.push(this.membersFor(group, opening));
    }
    return found.flat();
  }

  /** Whether each of a waiter's needs has room for a whole window that touches the opening. */
  mayFit(waiter: Waiter, opening: Window): boolean {
    const { firstStart, lastStart, seconds, record } = waiter;
    const [first, last] =
      firstStart === lastStart
        ? [firstStart, lastStart]
        : [Math.max(firstStart, opening.start - seconds, this.view.now), Math.min(lastStart, opening.end)];
    // A lease that moves up may slide over its own window, where it is counted as being in the way.
    const ownStart = waiter.kind === 'leases' ? record.start : Infinity;
    const holdsIt = (stretch: Window): boolean => {
      const start = Math.max(first, stretch.start);
      return start <= last && start < stretch.end && Math.min(start + seconds, ownStart) <= stretch.end;
    };
    const window = { start: first, end: Math.min(last + seconds, ownStart) };
    const owner = this.view.state.inventory.ownedBy(record.project).length > 0 ? record.project : NO_OWNER;
    return first <= last && waiter.needs.every((need) => this.stretches(need, owner, window).some(holdsIt));
  }

  private membersFor(group: NeedGroup, opening: Window): Waiter[] {
    const { starts, need, longest, countByProject } = group;
    const from = opening.start - longest;
    if (starts.overlapping(from, opening.end, 1).length === 0) return [];
    const range = { start: starts.first()?.start ?? 0, end: starts.lastEnd + longest };
    const within = (start: number, end: number): Window => ({
      start: Math.max(start, range.start),
      end: Math.min(end, range.end),
    });
    const touches = ({ start, end }: Window): boolean => start < opening.end && end > opening.start;
    const shortest = group.kind === 'leases' ? 1 : group.shortest;
    const owners = this.view.state.inventory.owners().filter((owner) => countByProject.has(owner));
    return [NO_OWNER, ...owners].flatMap((owner) => {
      // The opening alone is much cheaper to count, and it usually rules the whole group out.
      if (!this.stretches(need, owner, within(opening.start, opening.end)).some(touches)) return [];
      return this.stretches(need, owner, within(from, opening.end + longest))
        .filter(touches)
        .flatMap(({ start, end }) => {
          const tooLate = end === Infinity ? opening.end : Math.min(opening.end, end - shortest + 1);
          return tooLate > start ? starts.overlapping(Math.max(start, from), tooLate) : [];
        })
        .map(({ waiter }) => waiter);
    });
  }

  /** Returns the stretches with room for a need. They cover the window, and may go beyond it. */
  private stretches({ key, spec, copies }: LeastNeed, owner: string, window: Window): Window[] {
    const start = Math.max(window.start, this.view.now);
    if (start >= window.end) return [];
    const countKey = `${owner} ${key}`;
    let count = this.counts.get(countKey);
    if (!count || start < count.start || window.end > count.end) {
      // A window that is too small at least doubles, so that a need is counted only a few times.
      const known = count ?? { start, end: window.end };
      const span = known.end - known.start;
      const wider = {
        start:
          start < known.start ? Math.max(this.view.now, Math.min(start, known.start - span)) : known.start,
        end: window.end > known.end ? Math.max(window.end, known.end + span) : known.end,
      };
      const spare = this.count({ ...spec, id: key, allocations: NONE }, owner, wider);
      count = { ...wider, spare, stretchesByCopies: new Map() };
      this.counts.set(countKey, count);
    }
    const stretches = count.stretchesByCopies.get(copies) ?? stretchesOf(count, copies);
    count.stretchesByCopies.set(copies, stretches);
    return stretches;
  }

  private count(reservation: Reservation, project: string, window: Window): SpareCopies[] {
    const { now } = this.view;
    // Counting reads only these fields. A lease that ends at once may use every provider that any lease may.
    const read: Partial<Lease> = {
      id: 'imagined',
      project,
      start: now,
      end: now + 1,
      reservations: [reservation],
      failures: NONE,
    };
    const lease = read as Lease;
    return Trial.run(this.view, lease, (trial) => {
      const spare = spareCopiesIn(trial, requestCopies(trial, lease, 0, []), window);
      this.steps += trial.steps;
      return spare;
    });
  }
}
