import type { Allocation, CopyId, Items } from '../../model/allocation.ts';
import { endOf, hasFailedOn, type Lease, type Reservation } from '../../model/lease.ts';
import { groupBy } from '../../model/values/lists.ts';
import type { Schedule } from '../state/schedule.ts';
import type { Ask } from './ask.ts';
import { Candidates, candidatesFor } from './candidates.ts';
import { missingItem } from './filters.ts';
import { itemsIn } from './items.ts';
import { needOf } from './openness.ts';
import type { Trial } from './trial.ts';

/** As many items of each class as one copy takes, after those of `skipped` copies. */
function dealt(
  items: Items | undefined,
  { resources = {} }: Reservation,
  skipped: number,
): Items | undefined {
  const hands = Object.entries(items ?? {}).flatMap(([className, names]) => {
    const { count } = itemsIn(resources[className] ?? 0);
    const hand = names.slice(skipped * count, (skipped + 1) * count);
    return hand.length > 0 ? [[className, hand] as const] : [];
  });
  return hands.length > 0 ? Object.fromEntries(hands) : undefined;
}

/** The items that a reservation names for one copy. A standby is elsewhere, so it has others. */
export function namedItems(reservation: Reservation, { copy, role }: CopyId): Items | undefined {
  return role ? undefined : dealt(reservation.items, reservation, copy);
}

/** Asks for copies that are alike. Jobs may delay them by anything short of the whole lease. */
export function askFor(trial: Trial, lease: Lease, index: number, seats: readonly CopyId[]): Ask {
  const reservation = lease.reservations[index] as Reservation;
  const items = seats.length === 1 ? namedItems(reservation, seats[0] as CopyId) : undefined;
  const all = candidatesFor(
    trial.view.state.inventory,
    needOf(trial.view, lease, reservation),
    trial.ignored,
  );
  const isAble = (schedule: Schedule): boolean =>
    missingItem(schedule, items) === undefined && !hasFailedOn(lease, schedule.name);
  const candidates = items || lease.failures.length > 0 ? all.narrowed(isAble) : all;
  const start = Math.max(lease.start, trial.view.now);
  return { lease, index, reservation, seats, candidates, items, start, readyBy: endOf(lease) - 1 };
}

/** Asks for any copies of the subject. One that names items, or whose twin is placed, is like no other. */
export function asksFor(trial: Trial, index: number, seats: readonly CopyId[]): Ask[] {
  const lease = trial.subject;
  const reservation = lease.reservations[index] as Reservation;
  const alike: CopyId[] = [];
  const singles: Ask[] = [];
  for (const twins of groupBy(seats, ({ copy }) => copy).values()) {
    const isLone = reservation.standby === true && twins.length === 1;
    if (!isLone && !twins.some((seat) => namedItems(reservation, seat))) alike.push(...twins);
    else singles.push(...twins.map((seat) => askFor(trial, lease, index, [seat])));
  }
  const standbysLast = [...alike.filter(({ role }) => !role), ...alike.filter(({ role }) => role)];
  return alike.length > 0 ? [...singles, askFor(trial, lease, index, standbysLast)] : singles;
}

/** Ties a copy to its very allocation. */
export function atHome(trial: Trial, ask: Ask, home: Allocation): Ask {
  return {
    ...ask,
    keeps: 'home',
    home,
    items: home.items,
    candidates: Candidates.only([trial.scheduleOf(home)]),
  };
}

/** Ties a copy to its provider, and to as many of `kept` as it still needs. */
export function onSameProvider(trial: Trial, ask: Ask, home: Allocation, kept: Items | undefined): Ask {
  const schedule = trial.scheduleOf(home);
  const { inventory } = trial.view.state;
  const { where: _, ...anywhere } = ask.reservation;
  const items = { ...dealt(kept, ask.reservation, 0), ...ask.items };
  const isAble =
    candidatesFor(inventory, anywhere, ['status']).has(schedule) && !missingItem(schedule, items);
  return { ...ask, keeps: 'provider', items, candidates: Candidates.only(isAble ? [schedule] : []) };
}
