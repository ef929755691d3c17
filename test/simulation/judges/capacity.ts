import { LONGEST_SAFE_SECONDS } from '../commands/cast.ts';
import { fit, isIntact } from '../model/hardware.ts';
import { isPlain } from '../model/terms.ts';
import {
  allocationsOf,
  at,
  bookedOn,
  copiesWithRoom,
  fitThroughout,
  hasFailedOn,
  isLost,
  jobsOn,
  leasesOn,
  maintenanceOn,
  peaksIn,
} from '../model/uses.ts';
import { isFinished } from '../model/world.ts';
import { must, revisions, type Step } from '../step.ts';

export function nothingIsPromisedTwice({ after }: Step) {
  for (const provider of after.all('providers')) {
    const promised = leasesOn(after, provider).filter(({ broken, end }) => !broken && end > after.now);
    must(
      provider.status !== 'down' ||
        promised.every(({ lease }) => !isLost(provider) && lease!.activeSince !== null),
      'A provider that is down is promised',
      promised,
    );
    for (const use of promised) {
      const from = Math.max(use.start, after.now);
      must(isIntact(provider, use), 'A copy that lacks something is not broken', provider, use);
      must(
        fitThroughout(provider, [use], maintenanceOn(after, provider), from, use.end),
        'A copy under maintenance is not broken',
        use,
      );
    }
    for (const time of peaksIn(promised, after.now, Infinity)) {
      must(fit(provider, at(promised, time)), `A provider is promised twice at ${time}`, provider, promised);
    }
  }
}

export function leasesAreGrantedWhole(step: Step) {
  for (const { is: lease } of revisions(step, 'leases')) {
    const isBroken = allocationsOf(lease).some(({ broken }) => broken);
    must(lease.degraded === isBroken, 'A lease is degraded exactly when a copy is broken', lease);
    for (const { count, minCount = count, allocations } of lease.reservations) {
      const copies = allocations.filter(({ role }) => !role).map(({ copy }) => copy);
      const isNumbered = copies.toSorted().every((copy, index) => copy === index);
      must(isNumbered && minCount <= copies.length && copies.length <= count, 'A lease lacks copies', lease);
    }
  }
}

export function newLeasesKeepTheCleaningGap(step: Step) {
  for (const { was, is: lease } of revisions(step, 'leases')) {
    if (was && (lease.end ?? Infinity) <= (was.end ?? Infinity)) continue;
    for (const provider of step.after.all('providers')) {
      const booked = bookedOn(step.after, provider);
      const own = booked.filter((use) => use.lease?.id === lease.id && !use.broken);
      const others = booked.filter((use) => use.lease?.id !== lease.id);
      const from = Math.max(lease.start, step.after.now, was?.end ?? 0);
      must(
        fitThroughout(provider, own, others, from, own[0]?.end ?? from),
        'No gap is kept',
        provider,
        booked,
      );
    }
  }
}

export function whatWasUsedIsCleaned(step: Step) {
  for (const { was, is: lease } of revisions(step, 'leases')) {
    if (!was || was.activeSince === null || was.status === 'starting' || !isFinished(lease)) continue;
    for (const { provider: name } of allocationsOf(was).filter(({ awaited }) => !awaited)) {
      const provider = step.after.find('providers', name);
      const until = lease.end! + (provider?.cleaningSeconds ?? 0);
      if (until <= step.after.now) continue;
      const isCleaned = bookedOn(step.after, provider!).some((use) => !use.lease && use.end === until);
      must(isCleaned, `${name} is not kept for cleaning`, lease);
    }
  }
}

export function degradedLeasesRecover({ after, isCaughtUp }: Step) {
  if (!isCaughtUp) return;
  for (const provider of after
    .all('providers')
    .filter(({ status, losses }) => status === 'up' && losses.length === 0)) {
    const booked = bookedOn(after, provider);
    for (const use of booked.filter(
      ({ lease, broken }) =>
        lease && broken && lease.status !== 'ending' && !hasFailedOn(lease, provider.name),
    )) {
      const others = booked.filter((other) => other !== use);
      const hasRoom =
        isIntact(provider, use) &&
        fitThroughout(provider, [use], others, Math.max(use.start, after.now), use.end);
      must(!hasRoom, 'A copy is broken though its provider has room', provider, use);
    }
  }
}

export function degradedLeasesTakeRoomElsewhere({ after, isCaughtUp }: Step) {
  for (const lease of isCaughtUp
    ? after.all('leases').filter(({ degraded, status }) => degraded && status !== 'ending')
    : []) {
    const [reservation, ...more] = lease.reservations;
    if (more.length > 0 || !isPlain(reservation!)) continue;
    // A job that would have outlasted it may just have gone, which sets off no repair.
    if ((lease.end ?? Infinity) <= after.now + LONGEST_SAFE_SECONDS) continue;
    const own = allocationsOf(lease).map(({ provider }) => provider);
    if (own.some((name) => after.find('providers', name)!.attachedTo !== null)) continue;
    const mayMove = ({ provider, broken }) =>
      broken && (lease.activeSince === null || isLost(after.find('providers', provider)!));
    if (!allocationsOf(lease).some(mayMove)) continue;
    const room = copiesWithRoom(after, reservation!, (provider, shares) => {
      const others = [...bookedOn(after, provider), ...jobsOn(after, provider)];
      const end = (lease.end ?? Infinity) + provider.cleaningSeconds;
      return (
        !own.includes(provider.name) &&
        !hasFailedOn(lease, provider.name) &&
        [null, lease.project].includes(provider.owner) &&
        fitThroughout(provider, shares, others, Math.max(lease.start, after.now), end)
      );
    });
    must(room === 0, 'A lease is degraded beside room', lease);
  }
}
