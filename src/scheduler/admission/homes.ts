import type { Allocation } from '../../model/allocation.ts';
import { endOf, type Lease } from '../../model/lease.ts';
import { hasStarted } from '../../model/lease-status.ts';
import { isSame } from '../../model/values/patch.ts';
import { Candidates } from '../placement/candidates/candidates.ts';
import { isOpenTo } from '../placement/candidates/need.ts';
import { type PlacementRequest, tiedToAllocation, tiedToProvider } from '../placement/request/request.ts';
import type { Trial } from '../placement/request/trial.ts';
import { Relations } from '../placement/search/relations.ts';
import { canTakeAllocation, placeOn } from '../placement/search/search.ts';
import { isHandedOver } from '../state/booking.ts';
import type { Revision } from './request.ts';

function keepsShare({ reservation, before }: Revision): boolean {
  return (['resources', 'proportional', 'numa', 'items'] as const).every((term) =>
    isSame(before?.[term], reservation[term]),
  );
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
  const ask = { ...free, readyBy, isVetted: isVetted(free.lease, revision) };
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
