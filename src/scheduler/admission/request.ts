import type { Allocation, CopyId } from '../../model/allocation.ts';
import { endOf, type Lease } from '../../model/lease.ts';
import { haveSamePlacementOptions } from '../../model/lease-options.ts';
import { hasStarted } from '../../model/lease-status.ts';
import { copiesOf, hasChangeTo, type Reservation } from '../../model/reservation.ts';
import { Candidates } from '../placement/candidates/candidates.ts';
import { isOpenTo } from '../placement/candidates/need.ts';
import {
  namedItems,
  type PlacementRequest,
  requestCopies,
  requestSubjectCopies,
  tiedToAllocation,
  tiedToProvider,
} from '../placement/request/request.ts';
import type { Trial } from '../placement/request/trial.ts';
import { Relations } from '../placement/search/relations.ts';
import { canTakeAllocation, placeOn } from '../placement/search/search.ts';
import { isHandedOver, slotOf } from '../state/booking.ts';
import type { View } from '../state/draft.ts';

/** Books the copies that may stay where they are, and asks for the rest: so many of each reservation. */
export type Approach = (trial: Trial, counts: readonly number[]) => PlacementRequest[];

/** What admission is asked for. */
export interface Request {
  /** A new lease, or a stored one as it should become. */
  readonly lease: Lease;
  /** For each reservation, the fewest copies that will do and the most that are wanted. */
  readonly least: readonly number[];
  readonly most: readonly number[];
  /** Tried in order. */
  readonly approaches: readonly Approach[];
  /** It is for other providers in the same window, so another time is no answer to it. */
  readonly isRehousing: boolean;
  /** False for what the scheduler does unasked, such as a repair. */
  readonly heedsLimits: boolean;
}

/** How much more a reservation asks than it was granted: a hold that is confirmed must now be clear of jobs. */
export type Novelty = 'nothing' | 'readiness' | 'time' | 'terms';

function noveltyOf(
  lease: Lease,
  reservation: Reservation,
  previous: Lease | undefined,
  before: Reservation | undefined,
): Novelty {
  if (!previous || !before || !haveSamePlacementOptions(previous, lease)) return 'terms';
  if (hasChangeTo('resize', before, reservation) || hasChangeTo('recheck', before, reservation))
    return 'terms';
  if (lease.start < previous.start || endOf(lease) > endOf(previous)) return 'time';
  return previous.status === lease.status ? 'nothing' : 'readiness';
}

/** One reservation of a request, beside what it was. */
export interface Revision {
  readonly index: number;
  readonly reservation: Reservation;
  readonly before: Reservation | undefined;
  readonly novelty: Novelty;
  /** The window reaches past what the lease had. */
  readonly isLonger: boolean;
}

/** A copy that is still to be placed, and where it was, if anywhere. */
interface Unsettled {
  readonly seat: CopyId;
  readonly home: Allocation | undefined;
}

function rangeOf(lease: Lease, { reservation, before, novelty }: Revision): [least: number, most: number] {
  const { count, minCount = count } = reservation;
  const has = copiesOf(reservation);
  const keepsCount = before?.count === count && before.minCount === reservation.minCount;
  if (keepsCount && (hasStarted(lease) || novelty === 'nothing' || novelty === 'readiness'))
    return [has, has];
  let least = Math.max(minCount, hasStarted(lease) ? Math.min(has, count) : 0);
  while (least < count && namedItems(reservation, { copy: least })) least++;
  return [least, count];
}

/** A standby that has taken over is replaced when there is room, and no edit waits for that. */
function seatsOf({ reservation, before }: Revision, count: number): CopyId[] {
  const seats: CopyId[] = Array.from({ length: count }, (_, copy) => ({ copy }));
  if (!reservation.standby) return seats;
  const covered = new Set(reservation.allocations.flatMap(({ copy, role }) => (role ? copy : [])));
  const granted = before?.standby ? copiesOf(before) : 0;
  const wanted = seats.filter(({ copy }) => copy >= granted || covered.has(copy));
  return [...seats, ...wanted.map(({ copy }): CopyId => ({ copy, role: 'standby' }))];
}

/** Books the copies of which nothing new is asked, unchecked, and gives the other seats with their homes. */
function keepUnchanged(trial: Trial, revision: Revision, seats: readonly CopyId[]): Unsettled[] {
  const { index, reservation, novelty } = revision;
  const homes = new Map(
    reservation.allocations.map((home): [number, Allocation] => [slotOf(index, home), home]),
  );
  return seats.flatMap((seat) => {
    const home = homes.get(slotOf(index, seat));
    if (!home || !(novelty === 'nothing' || (novelty === 'readiness' && home.broken))) return { seat, home };
    trial.keep(trial.subject, index, home);
    return [];
  });
}

function asksNearHome(trial: Trial, revision: Revision, unsettled: readonly Unsettled[]): PlacementRequest[] {
  const { index, reservation } = revision;
  const lease = trial.subject;
  const stays = keepIfItSuits(trial, revision);
  const ties: PlacementRequest[] = [];
  const homeless: CopyId[] = [];
  for (const { seat, home } of unsettled) {
    if (home && (hasStarted(lease) || reservation.pinned))
      ties.push(tie(trial, requestCopies(trial, lease, index, [seat]), revision, home));
    else if (!home || !stays(requestCopies(trial, lease, index, [seat]), home)) homeless.push(seat);
  }
  return [...ties, ...requestSubjectCopies(trial, index, homeless)];
}

function approach(revisions: readonly Revision[], keepsHomes: boolean): Approach {
  return (trial, counts) => {
    const seatsFor = (revision: Revision): CopyId[] => seatsOf(revision, counts[revision.index] as number);
    if (!keepsHomes)
      return revisions.flatMap((revision) => requestSubjectCopies(trial, revision.index, seatsFor(revision)));
    // All that is kept unchecked comes first, so that what is checked is checked against it.
    const unsettled = revisions.map((revision) => keepUnchanged(trial, revision, seatsFor(revision)));
    return revisions.flatMap((revision) =>
      asksNearHome(trial, revision, unsettled[revision.index] as Unsettled[]),
    );
  };
}

/**
 * The request for a new lease or an edit. `lease` still carries the allocations that it has. One that has
 * started keeps its hosts; one that has not keeps what it can, and is placed afresh if that fails.
 */
export function requestFor({ state }: View, lease: Lease): Request {
  const previous = state.records.leases.get(lease.id);
  const isLonger = !previous || lease.start < previous.start || endOf(lease) > endOf(previous);
  const revisions = lease.reservations.map((reservation, index): Revision => {
    const before = previous?.reservations[index];
    return { index, reservation, before, isLonger, novelty: noveltyOf(lease, reservation, previous, before) };
  });
  const ranges = revisions.map((revision) => rangeOf(lease, revision));
  const ways = previous && !hasStarted(lease) ? [true, false] : [true];
  return {
    lease,
    least: ranges.map(([least]) => least),
    most: ranges.map(([, most]) => most),
    approaches: ways.map((keepsHomes) => approach(revisions, keepsHomes)),
    isRehousing: false,
    heedsLimits: true,
  };
}

/** The request to find new places for some copies of a stored lease, while all the others stay. */
export function requestToRehouse(
  lease: Lease,
  leaves: (allocation: Allocation, index: number) => boolean,
  asksOf: (trial: Trial) => PlacementRequest[],
): Request {
  const has = lease.reservations.map(copiesOf);
  const rehouse: Approach = (trial, counts) => {
    lease.reservations.forEach(({ allocations }, index) => {
      for (const allocation of allocations)
        if (!leaves(allocation, index)) trial.keep(lease, index, allocation);
    });
    return asksOf(trial)
      .map((ask) => ({
        ...ask,
        copies: ask.copies.filter(({ copy }) => copy < (counts[ask.index] as number)),
      }))
      .filter(({ copies }) => copies.length > 0);
  };
  return { lease, least: has, most: has, approaches: [rehouse], isRehousing: true, heedsLimits: false };
}

function keepsShare({ reservation, before }: Revision): boolean {
  return before !== undefined && !hasChangeTo('resize', before, reservation);
}

function takesMore(revision: Revision, home: Allocation): boolean {
  const { resources } = revision.reservation;
  if (revision.isLonger || keepsShare(revision)) return revision.isLonger;
  if (home.whole || !resources) return !home.whole;
  return Object.entries(resources).some(([name, amount]) => amount > (home.resources[name] ?? 0));
}

/** A provider that is not up, or not open to the lease, keeps what it has, and a selector is only held against it when it changes. */
function mayStay(trial: Trial, revision: Revision, home: Allocation): boolean {
  const { where } = revision.reservation;
  const schedule = trial.scheduleOf(home);
  const isUp = schedule.provider.status === 'up' || (home.broken === true && keepsShare(revision));
  const isOpen = isUp && isOpenTo(trial.view, trial.subject, schedule);
  const matches =
    where === revision.before?.where || trial.view.state.inventory.matchingSet(where ?? '').has(schedule);
  return matches && (isOpen || !takesMore(revision, home));
}

/** What stands in a broken copy's way already, such as maintenance, is no reason to refuse it more time. */
function forAddedTime({ view }: Trial, ask: PlacementRequest): PlacementRequest {
  const previous = view.state.records.leases.get(ask.lease.id) as Lease;
  const start = endOf(previous);
  const isOnlyLater = ask.lease.start === previous.start && start < endOf(ask.lease);
  return isOnlyLater ? { ...ask, start, readyBy: Math.max(start, ask.readyBy) } : ask;
}

/**
 * Checking each of thousands of copies against all the others is slow. Once the lease has started none of
 * them moves, so only a new rule or a group can fail it.
 */
function isVetted(lease: Lease, { reservation: { together, apart, group }, before }: Revision): boolean {
  return hasStarted(lease) && group === undefined && together === before?.together && apart === before?.apart;
}

/** Asks for a copy that cannot leave its provider, because its lease has started or it is pinned. */
export function tie(
  trial: Trial,
  free: PlacementRequest,
  revision: Revision,
  home: Allocation,
): PlacementRequest {
  const readyBy = isHandedOver(free.lease, home) ? free.start : free.readyBy;
  const ask = { ...free, readyBy, skipsRelations: isVetted(free.lease, revision) };
  if (!mayStay(trial, revision, home))
    return { ...ask, mustKeep: 'provider', candidates: Candidates.only([]) };
  if (keepsShare(revision))
    return tiedToAllocation(trial, home.broken ? forAddedTime(trial, ask) : ask, home);
  return tiedToProvider(trial, ask, home, home.broken ? undefined : home.items);
}

/** Gives a function that places a copy of a pending lease where it was, if it still fits there, and says whether it did. */
export function keepIfItSuits(
  trial: Trial,
  revision: Revision,
): (ask: PlacementRequest, home: Allocation) => boolean {
  let relations: Relations | undefined;
  return (ask, home) => {
    if (home.broken || !mayStay(trial, revision, home)) return false;
    if (!keepsShare(revision)) return placeOn(trial, ask, trial.scheduleOf(home));
    relations ??= new Relations(trial, ask);
    if (!canTakeAllocation(trial, ask, home, relations)) return false;
    trial.place(ask, home);
    relations.count(home, 1);
    return true;
  };
}
