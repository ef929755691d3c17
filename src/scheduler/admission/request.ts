// Turns a new or edited lease into a request for admission: which copies stay, and which must be placed.
// A copy's "home" is the allocation that it has now.
import type { Allocation, CopyId } from '../../model/allocation.ts';
import { endOf, type Lease } from '../../model/lease.ts';
import { haveSamePlacementOptions } from '../../model/lease-options.ts';
import { hasStarted } from '../../model/lease-status.ts';
import { takesLeases } from '../../model/provider.ts';
import { copiesOf, hasChangeTo, type Reservation } from '../../model/reservation.ts';
import { elementAt, valueAt } from '../../model/values/lists.ts';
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

/**
 * One way to place a lease with `counts[i]` copies of reservation `i`. It books the copies that may stay
 * where they are, and returns placement requests for the rest.
 */
export type Strategy = (trial: Trial, counts: readonly number[]) => PlacementRequest[];

/** What admission is asked to place. */
export interface AdmissionRequest {
  /** A new lease, or a stored one as it should become. */
  readonly lease: Lease;
  /** For each reservation, the fewest copies that will do and the most that are wanted. */
  readonly least: readonly number[];
  readonly most: readonly number[];
  /** Admission tries these in order, until one succeeds. */
  readonly strategies: readonly Strategy[];
  /** True if the request is for other providers in the same window. A refusal then suggests no other time. */
  readonly isRelocation: boolean;
  /** False for what the scheduler does by itself, such as a repair. */
  readonly checksLimits: boolean;
}

/**
 * What a reservation asks for beyond what it was granted:
 * - `nothing`: no more than it has.
 * - `readiness`: its hold is being confirmed, so jobs must now be able to leave in time.
 * - `time`: its window starts earlier or ends later.
 * - `terms`: it is new, or an option that affects placement has changed.
 */
export type ChangeKind = 'nothing' | 'readiness' | 'time' | 'terms';

function changeKindOf(
  lease: Lease,
  reservation: Reservation,
  previous: Lease | undefined,
  before: Reservation | undefined,
): ChangeKind {
  if (!previous || !before || !haveSamePlacementOptions(previous, lease)) return 'terms';
  if (hasChangeTo('resize', before, reservation) || hasChangeTo('recheck', before, reservation))
    return 'terms';
  if (lease.start < previous.start || endOf(lease) > endOf(previous)) return 'time';
  return previous.status === lease.status ? 'nothing' : 'readiness';
}

/** One reservation of a request, compared with its stored version. */
export interface ReservationChange {
  readonly index: number;
  readonly reservation: Reservation;
  readonly before: Reservation | undefined;
  readonly kind: ChangeKind;
  /** True if the window starts earlier or ends later than the stored one. */
  readonly isLonger: boolean;
}

/** A copy that is still to be placed, and its home if it has one. */
interface UnplacedCopy {
  readonly copyId: CopyId;
  readonly home: Allocation | undefined;
}

/** Returns the fewest copies of a reservation that will do, and the most that are wanted. */
function countRangeOf(
  lease: Lease,
  { reservation, before, kind }: ReservationChange,
): [least: number, most: number] {
  const { count, minCount = count } = reservation;
  const has = copiesOf(reservation);
  const keepsCount = before?.count === count && before.minCount === reservation.minCount;
  if (keepsCount && (hasStarted(lease) || kind === 'nothing' || kind === 'readiness')) return [has, has];
  let least = Math.max(minCount, hasStarted(lease) ? Math.min(has, count) : 0);
  while (least < count && namedItems(reservation, { copy: least })) least++;
  return [least, count];
}

/**
 * Lists the copies and standbys to place. A standby that has taken over is left out: healing replaces it when
 * it can, and no edit waits for that.
 */
function copiesToPlace({ reservation, before }: ReservationChange, count: number): CopyId[] {
  const copyIds: CopyId[] = Array.from({ length: count }, (_, copy) => ({ copy }));
  if (!reservation.standby) return copyIds;
  const covered = new Set(reservation.allocations.flatMap(({ copy, role }) => (role ? copy : [])));
  const granted = before?.standby ? copiesOf(before) : 0;
  const wanted = copyIds.filter(({ copy }) => copy >= granted || covered.has(copy));
  return [...copyIds, ...wanted.map(({ copy }): CopyId => ({ copy, role: 'standby' }))];
}

/** Books the copies of which nothing new is asked, without checking them. Returns the other copies. */
function keepUnchanged(trial: Trial, change: ReservationChange, copyIds: readonly CopyId[]): UnplacedCopy[] {
  const { index, reservation, kind } = change;
  const homes = new Map(
    reservation.allocations.map((home): [number, Allocation] => [slotOf(index, home), home]),
  );
  return copyIds.flatMap((copyId) => {
    const home = homes.get(slotOf(index, copyId));
    if (!home || !(kind === 'nothing' || (kind === 'readiness' && home.broken))) return { copyId, home };
    trial.keep(trial.subject, index, home);
    return [];
  });
}

/** Keeps each copy at its home where it may stay, and returns placement requests for the others. */
function requestsKeepingHomes(
  trial: Trial,
  change: ReservationChange,
  unplaced: readonly UnplacedCopy[],
): PlacementRequest[] {
  const { index, reservation } = change;
  const lease = trial.subject;
  const keepAtHome = homeKeeper(trial, change);
  const tied: PlacementRequest[] = [];
  const toPlace: CopyId[] = [];
  for (const { copyId, home } of unplaced) {
    if (home && (hasStarted(lease) || reservation.pinned))
      tied.push(tiedRequest(trial, requestCopies(trial, lease, index, [copyId]), change, home));
    else if (!home || !keepAtHome(requestCopies(trial, lease, index, [copyId]), home)) toPlace.push(copyId);
  }
  return [...tied, ...requestSubjectCopies(trial, index, toPlace)];
}

function strategyFor(changes: readonly ReservationChange[], keepsHomes: boolean): Strategy {
  return (trial, counts) => {
    const copiesFor = (change: ReservationChange): CopyId[] =>
      copiesToPlace(change, elementAt(counts, change.index));
    if (!keepsHomes)
      return changes.flatMap((change) => requestSubjectCopies(trial, change.index, copiesFor(change)));
    // The copies that are kept without a check are booked first, so that the others are checked against them.
    const unplaced = changes.map((change) => keepUnchanged(trial, change, copiesFor(change)));
    return changes.flatMap((change) =>
      requestsKeepingHomes(trial, change, elementAt(unplaced, change.index)),
    );
  };
}

/**
 * Returns the request for a new lease or an edit. `lease` still carries its current allocations.
 * - A lease that has started keeps its providers.
 * - A lease that has not started keeps what it can. If that fails, it is placed from scratch.
 */
export function admissionRequestFor({ state }: View, lease: Lease): AdmissionRequest {
  const previous = state.records.leases.get(lease.id);
  const isLonger = !previous || lease.start < previous.start || endOf(lease) > endOf(previous);
  const changes = lease.reservations.map((reservation, index): ReservationChange => {
    const before = previous?.reservations[index];
    return { index, reservation, before, isLonger, kind: changeKindOf(lease, reservation, previous, before) };
  });
  const ranges = changes.map((change) => countRangeOf(lease, change));
  const homeChoices = previous && !hasStarted(lease) ? [true, false] : [true];
  return {
    lease,
    least: ranges.map(([least]) => least),
    most: ranges.map(([, most]) => most),
    strategies: homeChoices.map((keepsHomes) => strategyFor(changes, keepsHomes)),
    isRelocation: false,
    checksLimits: true,
  };
}

/** Returns the request to move some copies of a stored lease, while all the others stay. */
export function relocationRequest(
  lease: Lease,
  leaves: (allocation: Allocation, index: number) => boolean,
  requestsFor: (trial: Trial) => PlacementRequest[],
): AdmissionRequest {
  const has = lease.reservations.map(copiesOf);
  const relocate: Strategy = (trial, counts) => {
    lease.reservations.forEach(({ allocations }, index) => {
      for (const allocation of allocations)
        if (!leaves(allocation, index)) trial.keep(lease, index, allocation);
    });
    return requestsFor(trial)
      .map((request) => ({
        ...request,
        copies: request.copies.filter(({ copy }) => copy < elementAt(counts, request.index)),
      }))
      .filter(({ copies }) => copies.length > 0);
  };
  return { lease, least: has, most: has, strategies: [relocate], isRelocation: true, checksLimits: false };
}

/** Whether each copy takes the same of its provider as before. */
function keepsShare({ reservation, before }: ReservationChange): boolean {
  return before !== undefined && !hasChangeTo('resize', before, reservation);
}

function takesMore(change: ReservationChange, home: Allocation): boolean {
  const { resources } = change.reservation;
  if (change.isLonger || keepsShare(change)) return change.isLonger;
  if (home.whole || !resources) return !home.whole;
  return Object.entries(resources).some(([name, amount]) => amount > (home.resources[name] ?? 0));
}

/**
 * Whether a copy may stay on its provider.
 * - A provider that is not up, or not open to the lease, keeps what it has but gives no more.
 * - The provider must match `where` only if `where` has changed.
 */
function mayStay(trial: Trial, change: ReservationChange, home: Allocation): boolean {
  const { where } = change.reservation;
  const schedule = trial.scheduleOf(home);
  const isUp = takesLeases(schedule.provider) || (home.broken === true && keepsShare(change));
  const isOpen = isUp && isOpenTo(trial.view, trial.subject, schedule);
  const matches =
    where === change.before?.where || trial.view.state.inventory.matchingSet(where ?? '').has(schedule);
  return matches && (isOpen || !takesMore(change, home));
}

/**
 * Narrows a broken copy's request to the added time. What blocks the copy already, such as maintenance, is no
 * reason to refuse an extension.
 */
function forAddedTime({ view }: Trial, request: PlacementRequest): PlacementRequest {
  const previous = valueAt(view.state.records.leases, request.lease.id);
  const start = endOf(previous);
  const isOnlyLater = request.lease.start === previous.start && start < endOf(request.lease);
  return isOnlyLater ? { ...request, start, readyBy: Math.max(start, request.readyBy) } : request;
}

/**
 * Whether `together` and `apart` need no new check, which is slow for thousands of copies. The copies of a
 * started lease do not move, so only a changed rule or a group can fail the check.
 */
function canSkipRelations(
  lease: Lease,
  { reservation: { together, apart, group }, before }: ReservationChange,
): boolean {
  return hasStarted(lease) && group === undefined && together === before?.together && apart === before?.apart;
}

/**
 * Returns the request for a copy that cannot leave its provider, because its lease has started or it is
 * pinned.
 */
function tiedRequest(
  trial: Trial,
  free: PlacementRequest,
  change: ReservationChange,
  home: Allocation,
): PlacementRequest {
  const readyBy = isHandedOver(free.lease, home) ? free.start : free.readyBy;
  const request = { ...free, readyBy, skipsRelations: canSkipRelations(free.lease, change) };
  if (!mayStay(trial, change, home))
    return { ...request, mustKeep: 'provider', candidates: Candidates.only([]) };
  if (keepsShare(change))
    return tiedToAllocation(trial, home.broken ? forAddedTime(trial, request) : request, home);
  return tiedToProvider(trial, request, home, home.broken ? undefined : home.items);
}

/**
 * Returns a function that places a copy of an upcoming lease at its home if it still fits there, and says
 * whether it did.
 */
function homeKeeper(
  trial: Trial,
  change: ReservationChange,
): (request: PlacementRequest, home: Allocation) => boolean {
  let relations: Relations | undefined;
  return (request, home) => {
    if (home.broken || !mayStay(trial, change, home)) return false;
    if (!keepsShare(change)) return placeOn(trial, request, trial.scheduleOf(home));
    relations ??= new Relations(trial, request);
    if (!canTakeAllocation(trial, request, home, relations)) return false;
    trial.place(request, home);
    relations.count(home, 1);
    return true;
  };
}
