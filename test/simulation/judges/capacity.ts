import { isDeepStrictEqual } from 'node:util';
import {
  accepts,
  allocationsOf,
  at,
  bookedOn,
  fit,
  fitThroughout,
  leasesOn,
  peaksIn,
} from '../model/uses.ts';
import { isFinished } from '../model/world.ts';
import { isAbout, must, revisions, type Step } from '../step.ts';

export function nothingIsPromisedTwice({ after }: Step) {
  for (const provider of after.all('providers')) {
    const promised = leasesOn(after, provider).filter(({ broken, end }) => !broken && end > after.now);
    must(
      provider.status !== 'down' || promised.length === 0,
      'A provider that is down is promised',
      promised,
    );
    for (const time of peaksIn(promised, after.now, Infinity)) {
      must(fit(provider, at(promised, time)), `A provider is promised twice at ${time}`, provider, promised);
    }
  }
}

export function leasesAreGrantedWhole(step: Step) {
  for (const { is: lease } of revisions(step, 'leases')) {
    const isBroken = allocationsOf(lease).some(({ broken }) => broken);
    must(lease.degraded === isBroken, 'A lease is degraded exactly when a copy is broken', lease);
    for (const { count, resources, allocations } of lease.reservations) {
      const isAsAsked = (each) => (resources ? isDeepStrictEqual(each.resources, resources) : each.whole);
      must(
        allocations.length === count && allocations.every(isAsAsked),
        'A lease lacks what it asked',
        lease,
      );
    }
  }
}

export function newCopiesGoWhereTheyMay(step: Step) {
  for (const { was, is: lease, world } of revisions(step, 'leases')) {
    const had = was ? allocationsOf(was).map(({ provider }) => provider) : [];
    for (const reservation of lease.reservations) {
      for (const { provider } of reservation.allocations.filter((each) => !had.includes(each.provider))) {
        must(accepts(world.find('providers', provider)!, reservation), `${provider} may not take it`, lease);
      }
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
    if (was?.status !== 'active' || !isFinished(lease)) continue;
    for (const { provider: name } of allocationsOf(was)) {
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
  for (const provider of after.all('providers').filter(({ status }) => status === 'up')) {
    const booked = bookedOn(after, provider);
    for (const use of booked.filter(({ lease, broken }) => lease && broken)) {
      const others = booked.filter((other) => other !== use);
      const hasRoom =
        fit(provider, [{ resources: use.resources }]) &&
        fitThroughout(provider, [use], others, Math.max(use.start, after.now), use.end);
      must(!hasRoom, 'A copy is broken though its provider has room', provider, use);
    }
  }
}

export function activeLeasesStayPut(step: Step) {
  for (const { was, is: lease, world } of revisions(step, 'leases')) {
    if (was?.status !== 'active') continue;
    if (isAbout(step, lease) && (step.request!.args[1] as { reservations? })?.reservations) continue;
    const has = allocationsOf(lease).map(({ provider }) => provider);
    for (const { provider, broken } of allocationsOf(was)) {
      const isWorking =
        !broken && world.find('providers', provider) === step.before.find('providers', provider);
      must(has.includes(provider) || !isWorking, `An active lease was moved off ${provider}`, was, lease);
    }
  }
}
