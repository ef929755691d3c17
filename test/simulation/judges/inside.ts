import { byPriorityThenAge, type Job } from '../../../src/model/job.ts';
import type { Lease } from '../../../src/model/lease.ts';
import type { Provider } from '../../../src/model/provider.ts';
import { LONGEST_SAFE_SECONDS } from '../commands/cast.ts';
import { fit, UNIT } from '../model/hardware.ts';
import { at, insidersOf, jobsOn, keptOn, stopsAt } from '../model/uses.ts';
import { isFinished, type World } from '../model/world.ts';
import { must, revisions, type Step } from '../step.ts';

/** Each copy of a lease, with what its jobs have of it or are about to get. */
function copiesOf(world: World, lease: Lease) {
  const shares = insidersOf(world, lease).flatMap((job) => {
    const place = job.run ?? job.earmark;
    return (place?.allocations ?? []).map((share, copy) => ({ ...share, job, room: place!.rooms![copy] }));
  });
  return lease.reservations.flatMap(({ id, allocations, assignTo }) =>
    allocations
      .filter(({ role }) => !role)
      .map((copy) => ({
        copy,
        assignee: assignTo?.[copy.copy],
        shares: shares.filter(
          ({ room, provider }) => room === `${id} ${copy.copy}` && provider === copy.provider,
        ),
      })),
  );
}

function isWithin(copy, shares) {
  const total = (amountOf) => shares.reduce((sum, share) => sum + amountOf(share), 0);
  const onItem = (share, name, item) =>
    share.items?.[name]?.includes(item) ? Math.min(UNIT, share.resources[name]) : 0;
  return shares.every(
    ({ whole, resources, items = {} }) =>
      !whole &&
      Object.keys(resources).every(
        (name) =>
          total((share) => share.resources[name] ?? 0) <= copy.resources[name] &&
          (items[name] ?? []).every(
            (item) => total((share) => onItem(share, name, item)) <= onItem(copy, name, item),
          ),
      ),
  );
}

export function jobsKeepWithinTheirLease({ after }: Step) {
  for (const job of after.all('jobs').filter(({ lease }) => lease !== null)) {
    const lease = after.find('leases', job.lease!);
    must(
      lease && !isFinished(lease) && lease.project === job.project,
      'A job has no lease of its project',
      job,
    );
    if (!job.run) continue;
    const found = copiesOf(after, lease).flatMap(({ shares }) => shares.filter((share) => share.job === job));
    must(
      found.length === job.demand.count && lease.activeSince !== null,
      'A job is outside its lease',
      job,
      lease,
    );
    must(job.run.expectedUntil === lease.end, "A job does not follow its lease's end", job, lease);
    const isSafe = (job.run.deadline ?? lease.end) === lease.end;
    must(isSafe || job.status === 'reclaiming', 'A job is not safe until the end', job, lease);
  }
  for (const lease of after.all('leases')) {
    for (const { copy, assignee, shares } of copiesOf(after, lease)) {
      const fits = copy.whole ? fit(after.find('providers', copy.provider)!, shares) : isWithin(copy, shares);
      must(fits, 'Jobs oversubscribe their lease', copy, shares);
      must(
        shares.every(({ job }) => (assignee ?? job.user) === job.user),
        "A job has another's copy",
        shares,
      );
    }
  }
}

export function aJobStartsInsideOnlyWhenClear(step: Step) {
  for (const { was, is: job, event, world } of revisions(step, 'jobs')) {
    if (job.lease === null || event !== 'job.running' || was!.run) continue;
    const lease = world.find('leases', job.lease)!;
    must(lease.status === 'active', 'A job started before its lease', job);
    for (const { copy, shares } of copiesOf(world, lease)) {
      const own = shares.filter((share) => share.job === job);
      const provider = world.find('providers', copy.provider)!;
      must(own.length === 0 || !copy.broken, 'A job started on a broken copy', job);
      must(own.length === 0 || !provider.isUnreachable, 'A job started out of reach', job);
      must(fit(provider, own, jobsOn(world, provider)), 'A job started on a guest', job);
    }
  }
}

export function aJobIsSafeWhileItsLeaseHolds(step: Step) {
  const isUpset = step.changes.some(({ kind }) => kind !== 'jobs');
  for (const { was, is: job, world } of revisions(step, 'jobs')) {
    if (job.lease === null || job.reclaims === (was?.reclaims ?? 0)) continue;
    const isDue = was!.status === 'reclaiming' && (step.request || was!.run!.deadline! <= world.now);
    must(isDue || isUpset, 'A job lost its place in a lease that did not change', was);
  }
}

export function onlyTheHolderMakesAJobGiveWay(step: Step) {
  for (const { was, is: job, event, world } of revisions(step, 'jobs')) {
    const lease = world.find('leases', job.lease ?? undefined);
    if (!lease || event !== 'job.reclaiming' || job.run!.deadline === lease.end) continue;
    const holderWaits = insidersOf(world, lease).some(({ run, user }) => !run && user === lease.user);
    must(
      lease.user !== null && job.user !== lease.user && holderWaits,
      'A job gave way to nobody',
      job,
      lease,
    );
    must(job.run!.deadline! >= world.now + was!.noticeSeconds, 'A notice is too short', job);
  }
}

/** Unless the lease is about to end, its holder does not wait for a whole host beside another's job that has no notice. */
export function noHolderWaitsForOthers({ after, isCaughtUp }: Step) {
  for (const lease of isCaughtUp ? after.all('leases').filter(({ status }) => status === 'active') : []) {
    const jobs = insidersOf(after, lease);
    const own = jobs.filter(({ user }) => user !== null && user === lease.user);
    const isEnding = (lease.end ?? Infinity) <= after.now + 2 * LONGEST_SAFE_SECONDS + 2;
    const isClearing = jobs.some(
      (job) => job.status === 'reclaiming' || stopsAt(job) <= after.now + LONGEST_SAFE_SECONDS,
    );
    if (isEnding || isClearing || !own.every((job) => job.run || isPlainlyWaiting(job))) continue;
    const others = copiesOf(after, lease).filter(({ copy, assignee, shares }) => {
      const provider = after.find('providers', copy.provider)!;
      const isWorking = provider.status === 'up' && startsJobs(provider) && !copy.broken;
      return isWorking && !assignee && shares.length > 0 && shares.every(({ job }) => !own.includes(job));
    });
    const [first] = own.filter(({ run }) => !run).sort(byPriorityThenAge);
    must(!first || others.length < first.demand.count, "A holder waits for another's job", first, lease);
  }
}

/** A job that wants whole copies of hosts, has not run yet, and has nothing set aside. */
function isPlainlyWaiting({ run, earmark, reclaims, demand }: Job) {
  return !run && !earmark && reclaims === 0 && !demand.resources && !demand.where;
}

/** A host in its grace or its quarantine takes nothing new, not even inside a lease, but for a quarantine's one trial. */
function startsJobs({ kind, isUnreachable, losses, quarantine }: Provider) {
  const isKeptOut = quarantine && (quarantine.retryAt !== null || quarantine.trialJob !== null);
  return kind === 'host' && !isUnreachable && losses.length === 0 && !isKeptOut;
}

export function noJobWaitsInAnEmptyLease({ after, isCaughtUp }: Step) {
  for (const lease of isCaughtUp ? after.all('leases').filter(({ status }) => status === 'active') : []) {
    must((lease.lentUntil ?? Infinity) > after.now, 'A lease still waits for its guests', lease);
    const jobs = insidersOf(after, lease);
    for (const { earmark } of jobs)
      must(!earmark || earmark.start > after.now, 'An earmark has passed', earmark);
    const mayHaveGuests = lease.lendIdle || lease.lentUntil !== null;
    if (mayHaveGuests && (lease.end ?? Infinity) <= after.now + LONGEST_SAFE_SECONDS) continue;
    const free = copiesOf(after, lease).filter(
      ({ copy, assignee, shares }) =>
        !copy.broken &&
        startsJobs(after.find('providers', copy.provider)!) &&
        !assignee &&
        shares.length === 0,
    );
    for (const job of jobs.filter(isPlainlyWaiting))
      must(free.length < job.demand.count, 'A job waits beside room in its lease', job, lease);
  }
}

export function guestsAreGoneWhenLendingEnds(step: Step) {
  for (const { was, is: lease, world } of revisions(step, 'leases')) {
    if (lease.status !== 'active' || lease.lendIdle || lease.lentUntil !== null) continue;
    for (const provider of was?.lendIdle || was?.lentUntil ? world.all('providers') : []) {
      const own = at(keptOn(world, provider), world.now).filter((use) => use.lease === lease && !use.broken);
      must(fit(provider, own, jobsOn(world, provider)), 'A guest outstayed the lending', lease);
    }
  }
}

function mayBeBusy({ machines }: World, { id }: Lease) {
  return machines
    .of(id)
    .some(({ grant, busy }) => grant.want !== 'absent' && !grant.allocation.role && busy !== false);
}

/** It keeps its own count of idle time, and of whether each stretch has had its warning. */
export function onlyIdleLeasesAreReleased() {
  const idleSince = new Map<string, number>();
  return (step: Step) => {
    const { after, isCaughtUp } = step;
    for (const { was, is: lease, event } of revisions(step, 'leases')) {
      const isUnasked =
        (event === 'lease.ended' || event === 'lease.ending') && was!.status !== 'ending' && !step.request;
      if (!isUnasked || Math.min(was!.end ?? Infinity, was!.renewBy ?? Infinity) <= after.now) continue;
      const due = (idleSince.get(lease.id) ?? Infinity) + (lease.releaseIfIdleSeconds ?? Infinity);
      must(due <= after.now && lease.idleWarnedAt !== null, 'A lease was released early, or unwarned', was);
    }
    for (const lease of after.all('leases').filter(({ status }) => status !== 'ending')) {
      const isUsed =
        insidersOf(after, lease).some(({ run, earmark }) => run ?? earmark) || mayBeBusy(after, lease);
      const limit = lease.releaseIfIdleSeconds;
      if (isUsed || limit === null || lease.status !== 'active') idleSince.delete(lease.id);
      else if (!idleSince.has(lease.id)) idleSince.set(lease.id, after.now);
      must(idleSince.has(lease.id) === (lease.idleSince !== null), 'Idle time is not counted', lease);
      const isOverdue = (lease.idleSince ?? Infinity) + (limit ?? Infinity) <= after.now;
      const isWarned = (lease.idleWarnedAt ?? -Infinity) + (limit ?? 0) / 2 > after.now;
      must(step.request || !isCaughtUp || !isOverdue || isWarned, 'An idle lease was kept', lease);
    }
  };
}
