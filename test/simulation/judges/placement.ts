import { isDeepStrictEqual } from 'node:util';
import type { Allocation } from '../../../src/model/allocation.ts';
import type { Lease } from '../../../src/model/lease.ts';
import type { Reservation } from '../../../src/model/reservation.ts';
import { UNIT } from '../model/hardware.ts';
import {
  hasItsAmounts,
  hasItsPins,
  isSamePlace,
  isWithinReach,
  keepsItsDistance,
  sameSeat,
} from '../model/terms.ts';
import { accepts, allocationsOf, hasFailedOn, isLost } from '../model/uses.ts';
import type { World } from '../model/world.ts';
import { hasMovedUp, isAbout, isCall, must, revisions, type Step } from '../step.ts';

/** Each allocation that a step placed or moved, with its reservation as that was before. */
function* placements({ before, after }: Step) {
  for (const lease of after.all('leases')) {
    const was = before.find('leases', lease.id);
    for (const [index, reservation] of lease === was ? [] : lease.reservations.entries()) {
      const earlier = was?.reservations[index];
      for (const allocation of reservation.allocations) {
        const isOld = earlier?.allocations.some((each) => isSamePlace(each, allocation));
        if (!isOld && !allocation.broken) yield { lease, reservation, allocation, earlier };
      }
    }
  }
}

export function aPlacedCopyMeetsItsReservation(step: Step) {
  const { after } = step;
  for (const { lease, reservation, allocation, earlier } of placements(step)) {
    const provider = after.find('providers', allocation.provider)!;
    must(hasItsAmounts(provider, reservation, allocation), 'A copy has other amounts than it asked', lease);
    must(hasItsPins(reservation, allocation), 'A copy has other pins than it asked', lease);
    // Labels may have changed under a copy that stays on its provider.
    if (earlier?.allocations.some((each) => each.provider === provider.name)) continue;
    must(accepts(provider, reservation), `${provider.name} may not take it`, lease);
    must(
      keepsItsDistance(after, lease, reservation, allocation),
      `${provider.name} is too near or far`,
      lease,
    );
    must(isWithinReach(after, lease, allocation), `${provider.name} is out of reach`, lease);
  }
}

export function namedItemsAreGiven(step: Step) {
  for (const { lease, reservation, allocation, earlier } of placements(step)) {
    // A standby has items of its own, and keeps them when it takes over.
    if (allocation.role || (earlier && reservation.standby)) continue;
    for (const [className, names] of Object.entries(reservation.items ?? {})) {
      const each = Math.ceil(reservation.resources![className]! / UNIT);
      const owed = names.slice(allocation.copy * each, (allocation.copy + 1) * each);
      must(
        owed.every((name) => allocation.items?.[className]?.includes(name)),
        'A named item is missing',
        lease,
      );
    }
  }
}

export function aStandbyIsElsewhere(step: Step) {
  for (const { was, is: lease } of revisions(step, 'leases')) {
    for (const { allocations, standby } of lease.reservations) {
      const standbys = allocations.filter(({ role }) => role);
      must(was || !standby || 2 * standbys.length === allocations.length, 'A standby is missing', lease);
      for (const { copy, provider } of standbys) {
        const twins = allocations.filter((each) => each.copy === copy && each.provider !== provider);
        must(standby && twins.length === 1 && !twins[0]!.role, 'A standby has no copy elsewhere', lease);
      }
    }
  }
}

/** The allocations that a revision of a lease gave up. */
function vacated(was: Lease, is: Lease): { reservation: Reservation; allocation: Allocation }[] {
  return was.reservations.flatMap((reservation, index) =>
    reservation.allocations
      .filter((each) => !isSamePlace(sameSeat(is.reservations[index], each), each))
      .map((allocation) => ({ reservation, allocation })),
  );
}

function leavesFailedTeardown({ machines }: World, was: Lease, is: Lease) {
  return (
    was.status === 'starting' &&
    vacated(was, is).every(({ allocation }) => machines.hasFailedTeardown(allocation.provider))
  );
}

export function aMoveCostsItsLeaseNothing(step: Step) {
  for (const { was, is: lease, event, world } of revisions(step, 'leases')) {
    if (!was || isAbout(step, lease) || vacated(was, lease).length === 0) continue;
    must(event === 'lease.moved', 'A move was not announced', was, lease);
    if (hasMovedUp(was, lease, world.now)) {
      must(lease.readyAt < was.readyAt, 'A lease that moved up is ready no sooner', was, lease);
      continue;
    }
    must(isDeepStrictEqual([was.start, was.end], [lease.start, lease.end]), 'A move changed a window', lease);
    if (was.degraded || leavesFailedTeardown(world, was, lease)) continue;
    must(lease.readyAt <= was.readyAt && !lease.degraded, 'A move left a lease worse off', was, lease);
    must(['held', 'pending'].includes(was.status), 'A started lease was moved to make room', was, lease);
    must(
      !vacated(was, lease).some(({ reservation }) => reservation.pinned),
      'A pinned copy was moved',
      was,
      lease,
    );
  }
}

export function aLeaseInUseLeavesOnlyWhatIsDown(step: Step) {
  for (const { was, is: lease, world } of revisions(step, 'leases')) {
    if (!was || was.activeSince === null || (isCall(step, 'replaceProvider') && isAbout(step, lease)))
      continue;
    if (isAbout(step, lease) && (step.request?.args[1] as { reservations? })?.reservations) continue;
    for (const { reservation, allocation } of vacated(was, lease)) {
      const { provider, broken, role, awaited } = allocation;
      const isNow = sameSeat(lease.reservations[was.reservations.indexOf(reservation)], allocation);
      const isTakenOver =
        sameSeat(reservation, { ...allocation, role: 'standby' })?.provider === isNow?.provider;
      const isDown = isLost(world.find('providers', provider)!) || hasFailedOn(was, provider);
      const mayGo = broken ? isDown || awaited || isTakenOver || isNow?.provider === provider : false;
      must(
        mayGo || role || (awaited && world.machines.hasFailedTeardown(provider)),
        `A lease in use was moved off ${provider}`,
        was,
        lease,
      );
    }
  }
}

export function aReplacedProviderIsLeft(step: Step) {
  if (!isCall(step, 'replaceProvider') || step.refusal) return;
  const [id, { provider }] = step.request!.args as [string, { provider: string }];
  const { was, is: lease } = [...revisions(step, 'leases')].find(({ is }) => is.id === id)!;
  must(
    allocationsOf(lease).every((each) => each.provider !== provider),
    'A replaced provider is kept',
    lease,
  );
  must(
    vacated(was!, lease).every(({ allocation }) => allocation.provider === provider),
    'More than one provider was replaced',
    was,
    lease,
  );
}
