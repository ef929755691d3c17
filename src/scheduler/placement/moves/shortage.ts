import { endOf, type Reservation } from '../../../model/lease.ts';
import { sumBy } from '../../../model/lists.ts';
import type { Ask } from '../ask.ts';
import { type Candidates, candidatesFor, candidatesOfAnySize } from '../candidates.ts';
import { copiesWhenEmpty } from '../shares.ts';
import type { Trial } from '../trial.ts';
import { type Measure, measuresFor } from './measures.ts';
import { isMovable } from './movable.ts';

/** Proof, by counting, that no moves can make room for an ask. */
export interface Shortage {
  readonly ask: Ask;
  /** How many of its copies must go without, at the least. */
  readonly missing: number;
  /** The first instant with too little. */
  readonly from: number;
  /** No earlier start fits either. */
  readonly retryAt: number;
}

/** How many of the ask's copies an empty site would hold. */
function roomWhenEmpty({ reservation, seats, candidates }: Ask): number {
  const { together, apart, standby } = reservation;
  const mostEach = standby ? Math.ceil(seats.length / 2) : Infinity;
  const labelled = (label: string, among: Candidates): Candidates[] =>
    [...among.by(label)].flatMap(([value, alike]) => (value === undefined ? [] : alike));
  const roomIn = (domain: Candidates): number =>
    apart === undefined
      ? sumBy(domain.all, (schedule) => Math.min(mostEach, copiesWhenEmpty(schedule, reservation)))
      : labelled(apart, domain).length;
  const domains = together === undefined ? [candidates] : labelled(together, candidates);
  return domains.reduce((most, domain) => Math.max(most, roomIn(domain)), 0);
}

/** Tells whether a reservation could only ever be moved within the scope. */
function confinement(
  { view, ignored }: Trial,
  { reservation: own }: Ask,
  scope: Candidates,
): (other: Reservation) => boolean {
  const { inventory } = view.state;
  const sizesAside =
    scope === candidatesFor(inventory, own, ignored) && candidatesOfAnySize(inventory, own, ignored);
  const asksNoLess = ({ resources }: Reservation): boolean =>
    !own.numa &&
    Object.entries(own.resources ?? {}).every(([name, amount]) => (resources?.[name] ?? 0) >= amount);
  return (other) => {
    if (sizesAside && other.where === own.where && !other.resources && !own.resources && !own.numa)
      return true;
    const theirs = candidatesOfAnySize(inventory, other, ignored);
    return (
      scope.includes(theirs) || (sizesAside !== false && sizesAside.includes(theirs) && asksNoLess(other))
    );
  };
}

/** How the use of each measure changes over a window, by instant. Bookings that could leave the scope are left out. */
function changesIn(
  trial: Trial,
  ask: Ask,
  scope: Candidates,
  measures: readonly Measure[],
  end: number,
  leastCleaning: number,
): Map<number, number[]> {
  const isConfined = confinement(trial, ask, scope);
  const changes = new Map<number, number[]>([[ask.start, measures.map(() => 0)]]);
  const changeAt = (time: number): number[] => {
    const change = changes.get(time) ?? measures.map(() => 0);
    changes.set(time, change);
    return change;
  };
  for (const schedule of scope.all) {
    const bookings = schedule.bookings.overlapping(ask.start, end);
    const isOverfull = bookings.length > 0 && schedule.booked.isOverfull(ask.start, end);
    trial.steps += 1 + bookings.length;
    let countedUntil = ask.start;
    for (const booking of bookings) {
      // What is booked twice over on a provider that has changed would be counted twice.
      const isFixed = !isMovable(trial, booking);
      if (isOverfull ? !isFixed : !isFixed && !isConfined(booking.reservation as Reservation)) continue;
      const until = isFixed ? booking.end : booking.end - schedule.provider.cleaningSeconds + leastCleaning;
      measures.forEach(({ useOf, isPerProvider }, column) => {
        const use = isOverfull && !isPerProvider ? 0 : useOf(booking, schedule, isFixed);
        const from = Math.max(booking.start, isPerProvider ? countedUntil : ask.start);
        if (use === 0 || from >= until) return;
        if (isPerProvider) countedUntil = until;
        const [rise, fall] = [changeAt(from), changeAt(Math.min(until, end))];
        rise[column] = (rise[column] as number) + use;
        fall[column] = (fall[column] as number) - use;
      });
    }
  }
  return changes;
}

/** Looks for an instant at which the scope, which holds every place that the ask could take, is too small. */
export function findShortage(trial: Trial, ask: Ask, scope = ask.candidates): Shortage | null {
  if (trial.ignores('size')) return null;
  const wanted = ask.seats.length;
  const never = wanted - roomWhenEmpty(ask);
  if (never > 0) return { ask, missing: never, from: ask.start, retryAt: Infinity };
  const cleaning = scope.all.reduce(
    (least, { provider }) => Math.min(least, provider.cleaningSeconds),
    Infinity,
  );
  const seconds = endOf(ask.lease) + cleaning - ask.start;
  const end = ask.start + seconds + trial.lookAheadSeconds;
  const measures = measuresFor(ask, scope.all);
  const changes = changesIn(trial, ask, scope, measures, end, cleaning);
  const times = Float64Array.from(changes.keys()).sort();
  const spare = measures.map(({ supply }) => supply);
  let [missing, from, retryAt] = [0, Infinity, ask.start];
  for (const [index, time] of times.entries()) {
    if (time >= Math.min(end, retryAt + seconds)) break;
    const room = measures.reduce((least, { copiesIn }, column) => {
      spare[column] = (spare[column] as number) - (changes.get(time)?.[column] as number);
      return Math.min(least, copiesIn(spare[column]));
    }, wanted);
    if (room === wanted) continue;
    if (time < ask.start + seconds) missing = Math.max(missing, wanted - room);
    from = Math.min(from, time);
    retryAt = times[index + 1] ?? end;
  }
  return missing > 0 ? { ask, missing, from, retryAt } : null;
}
