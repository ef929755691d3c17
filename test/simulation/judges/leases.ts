import type { Lease } from '../../../src/model/lease.ts';
import { LONGEST_SAFE_SECONDS } from '../commands/cast.ts';
import { fit } from '../model/hardware.ts';
import { isSameShare } from '../model/machines.ts';
import { allocationsOf, at, jobsOn, keptOn, lapsesAt, leasesOn, safeUntil } from '../model/uses.ts';
import { isFinished, type World } from '../model/world.ts';
import { hasMovedUp, isAbout, isCall, must, revisions, type Step } from '../step.ts';

const NEXT_STATUSES = {
  held: ['pending', 'cancelled', 'expired'],
  pending: ['starting', 'active', 'cancelled', 'ended'],
  starting: ['active', 'ending', 'ended'],
  active: ['starting', 'ending', 'ended'],
  ending: ['ended'],
};

function alteredProviders({ changes }: Step) {
  return changes.flatMap((change) => {
    if (change.kind === 'maintenance') return change.record.providers;
    return change.kind === 'providers' ? change.record.name : [];
  });
}

export function leasesFollowTheirStatuses(step: Step) {
  for (const { was, is: lease, event } of revisions(step, 'leases')) {
    must(lease.version === (was?.version ?? 0) + 1, 'A version was skipped or repeated', was, lease);
    if (!was) must(event === 'lease.created', 'A lease came from nowhere', lease);
    if (!was || was.status === lease.status) continue;
    must(NEXT_STATUSES[was.status].includes(lease.status), `A lease was ${was.status}`, lease);
    must(event === `lease.${lease.status}`, `A status was announced as ${event}`, lease);
  }
}

export function leasesKeepTheirWindows(step: Step) {
  for (const { was, is: lease, event } of revisions(step, 'leases')) {
    if (!was || isAbout(step, lease) || isCall(step, 'patchUser', 'deleteUser')) continue;
    if (event === 'lease.moved' && hasMovedUp(was, lease, step.after.now)) continue;
    if (event === 'lease.cancelled' && isCall(step, 'createUrgentLease')) continue;
    if (was.status === 'ending') must(lease.end === was.end, 'An end moved', was, lease);
    else if (isFinished(lease) || lease.status === 'ending')
      must(lapsesAt(was) <= step.after.now, 'A lease was ended early', was);
    else must(lease.start === was.start && lease.end === was.end, 'A window changed unasked', was, lease);
  }
}

export function aLeaseIsActiveOnlyWhenClear(step: Step) {
  for (const { is: lease, event, world } of revisions(step, 'leases')) {
    if (event !== 'lease.active') continue;
    must(lease.start <= world.now && world.now < lapsesAt(lease), 'A lease began outside its window', lease);
    for (const provider of world.all('providers')) {
      const inUse = at(keptOn(world, provider), world.now).filter(
        (use) => use.lease?.status === 'active' && !use.broken,
      );
      const own = leasesOn(world, provider).filter((use) => use.lease === lease && !use.broken);
      const others = [...inUse.filter((use) => use.lease !== lease), ...jobsOn(world, provider)];
      must(fit(provider, own, others), 'A lease became active on capacity in use', provider, own, others);
    }
  }
}

export function onlySafeJobsDelayALease(step: Step) {
  const { before } = step;
  for (const { was, is: lease } of revisions(step, 'leases')) {
    if (was && (!isAbout(step, lease) || lease.readyAt === was.readyAt)) continue;
    // An entry may be booked on a provider that this very step has added.
    const safeTimes = allocationsOf(lease)
      .flatMap(({ provider }) => before.find('providers', provider) ?? [])
      .flatMap((provider) => jobsOn(before, provider))
      .map(({ job }) => safeUntil(job!, before.now));
    must(lease.readyAt >= lease.start, 'A lease is ready before its start', lease);
    must(lease.readyAt <= Math.max(lease.start, before.now, ...safeTimes), 'A lease waits too long', lease);
    const isBooking = isCall(step, 'createLease', 'confirmLease') && !lease.degraded;
    must(!isBooking || lease.readyAt < (lease.end ?? Infinity), 'A lease is ready only at its end', lease);
  }
}

/** Only downtime, a repair, or a provider that changes under it may make a lease later than its holder was told. */
export function readyAtIsKept() {
  const changedAt = new Map<string, number>();
  return (step: Step) => {
    for (const name of alteredProviders(step)) changedAt.set(name, step.after.now);
    for (const { was, is: lease, world } of revisions(step, 'leases')) {
      if (!was || was.degraded || isAbout(step, lease) || lease.readyAt <= was.readyAt) continue;
      // Leaving a failed teardown is a repair too.
      if (
        was.status === 'starting' &&
        allocationsOf(was).some(({ provider }) => world.machines.hasFailedTeardown(provider))
      )
        continue;
      // One that gets a new standby is ready again from that moment.
      if (lease.reservations.some(({ standby }) => standby) && lease.readyAt <= step.after.now) continue;
      const upsets = allocationsOf(lease).map(({ provider }) => changedAt.get(provider)!);
      const excusedUntil = Math.max(step.upSince, ...upsets) + LONGEST_SAFE_SECONDS;
      must(lease.readyAt <= excusedUntil, 'A lease is later than promised', was, lease);
    }
  };
}

/** Where nothing has changed for longer than any job is safe, jobs are gone by a start less the margin. */
export function theMarginIsKept() {
  const changedAt = new Map<string, number>();
  return (step: Step) => {
    const { after, upSince } = step;
    for (const name of alteredProviders(step)) changedAt.set(name, after.now);
    for (const { is, event } of revisions(step, 'leases')) {
      if (!step.request && event !== 'lease.moved' && event !== 'lease.created') continue;
      for (const { provider } of allocationsOf(is)) changedAt.set(provider, after.now);
    }
    for (const provider of step.isCaughtUp ? after.all('providers') : []) {
      const calmFrom = Math.max(upSince, changedAt.get(provider.name)!) + LONGEST_SAFE_SECONDS;
      for (const use of leasesOn(after, provider).filter(
        ({ lease, broken }) => lease!.status === 'pending' && !broken,
      )) {
        const clearBy = use.start - provider.reclaimMarginSeconds;
        if (clearBy < calmFrom || clearBy > after.now) continue;
        must(fit(provider, [use], jobsOn(after, provider)), 'A job stayed into the margin', provider, use);
      }
    }
  };
}

function isUnconfirmed(world: World, lease: Lease) {
  const present = world.machines
    .of(lease.id)
    .filter(({ grant, said }) => grant.want === 'present' && said === 'present');
  const driven = allocationsOf(lease).filter(({ provider }) => world.find('providers', provider)!.driver);
  return (
    present.length < driven.length ||
    driven.some((each) => !present.some(({ grant }) => isSameShare(grant, each)))
  );
}

export function noLeaseIsOverdue({ after, isCaughtUp }: Step) {
  for (const lease of isCaughtUp ? after.all('leases') : []) {
    const { status, start, end, readyAt, warnBeforeSeconds, warnedEnd } = lease;
    if (status === 'ending') continue;
    must(lapsesAt(lease) > after.now, 'A lease should be over', lease);
    must(status !== 'pending' || start > after.now, 'A lease should have started', lease);
    must(
      status !== 'starting' || readyAt > after.now || isUnconfirmed(after, lease),
      'A lease should be active',
      lease,
    );
    const warnAt = (end ?? Infinity) - warnBeforeSeconds;
    const isOwed = status === 'active' && start < warnAt && warnAt <= after.now;
    must(!isOwed || warnedEnd === end, 'A lease should have been warned', lease);
  }
}
