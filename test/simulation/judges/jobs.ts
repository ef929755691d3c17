import type { Job } from '../../../src/model/job.ts';
import type { Provider } from '../../../src/model/provider.ts';
import { fit, isIntact } from '../model/hardware.ts';
import { reportIn } from '../model/machines.ts';
import { isForFairShare } from '../model/shares.ts';
import { hasItsAmounts } from '../model/terms.ts';
import {
  accepts,
  at,
  claimsOn,
  copiesWithRoom,
  fitThroughout,
  hasFailedOn,
  isKeptByEnding,
  isLost,
  jobsOn,
  keptOn,
  leasesOn,
  safeUntil,
  stopsAt,
  unclearedOn,
} from '../model/uses.ts';
import type { World } from '../model/world.ts';
import { isAbout, must, revisions, type Step } from '../step.ts';

const AFTER_RECLAIM = { shelve: 'shelved', requeue: 'queued', stop: 'preempted' };

function providersOf(world: World, job: Job) {
  return job.run!.allocations.map(({ provider }) => world.find('providers', provider));
}

/** The shortest stay that makes a start worth while. After a reclaim, the second by which notice is early counts too. */
function shortestRun({ noticeSeconds, minRunSeconds, durationSeconds, ranSeconds, reclaims }: Job) {
  const warning = reclaims > 0 && noticeSeconds > 0 ? noticeSeconds + 1 : noticeSeconds;
  return Math.min((durationSeconds ?? Infinity) - ranSeconds, Math.max(warning, minRunSeconds) + 1);
}

export function jobsStartOnlyInAGap(step: Step) {
  for (const { is: job, event, world } of revisions(step, 'jobs')) {
    if (event !== 'job.running' || job.lease !== null) continue;
    must(job.run?.allocations.length === job.demand.count, 'A job started without all its copies', job);
    for (const provider of providersOf(world, job)) {
      must(
        provider && accepts(provider, job.demand, job) && !hasFailedOn(job, provider.name),
        'A job is on a provider that may not take it',
        job,
      );
      const jobs = jobsOn(world, provider, (each) => Math.min(stopsAt(each), safeUntil(each, world.now)));
      const own = jobs.filter((use) => use.job === job);
      const others = jobs.filter((use) => use.job !== job);
      must(
        own.every((use) => isIntact(provider, use) && hasItsAmounts(provider, job.demand, use)),
        'A job lacks what it asked',
        job,
      );
      const leases = keptOn(world, provider);
      const until = world.now + shortestRun(job) + provider.reclaimMarginSeconds;
      must(fit(provider, own, [...others, ...at(leases, world.now)]), 'A job took what is in use', job);
      must(fitThroughout(provider, own, leases, world.now, until), 'A job started in too short a gap', job);
    }
  }
}

function isNeverSeen({ before }: Step, { id }: Job, { name, isUnreachable }: Provider) {
  const here = before.machines.of(id).filter(({ grant }) => grant.allocation.provider === name);
  return isUnreachable && here.some(({ grant, said }) => grant.want !== 'absent' && !said);
}

function hasLeft(step: Step, { id }: Job) {
  const report = reportIn(step);
  const placed = step.before.machines.of(id).filter(({ grant }) => grant.want !== 'absent');
  return report?.state === 'absent' && placed.length === 1 && placed[0]!.grant.id === report.id;
}

export function noticeAndMinRunAreKept(step: Step) {
  for (const { was, is: job, event, world } of revisions(step, 'jobs')) {
    if (job.lease !== null) continue;
    if (event === 'job.reclaiming') {
      must(job.run!.deadline! >= safeUntil(was!, world.now), 'A notice is too short', was, job);
    } else if (job.status === 'reclaiming') {
      must(job.run!.deadline === was!.run!.deadline, 'A deadline moved', was, job);
    } else if (was?.run && job.failures.length > was.failures.length) {
      must(reportIn(step)?.fault === 'host', 'A job left a provider that had not failed it', job);
    } else if (was?.run && job.status === AFTER_RECLAIM[job.onReclaim]) {
      const hasFailed = providersOf(step.after, was).some(
        (provider) => !provider || isLost(provider) || isNeverSeen(step, was, provider),
      );
      const isDue =
        was.status === 'reclaiming' &&
        (isAbout(step, job) || hasLeft(step, job) || was.run.deadline! <= world.now);
      must(isDue || hasFailed, 'A job lost its capacity before its deadline', was);
      must(job.reclaims === was.reclaims + 1, 'A reclaim was not counted', job);
    }
  }
}

export function aNoticeHasACause(step: Step) {
  for (const { was, is: job, event, world } of revisions(step, 'jobs')) {
    if (event !== 'job.reclaiming' || job.lease !== null || isForFairShare(job) || job.run!.movesTo) continue;
    const until = Math.max(job.run!.deadline!, safeUntil(was!, world.now)) + 1;
    const isInTheWay = providersOf(world, job).some((provider) => {
      const claims = keptOn(world, provider!);
      const own = jobsOn(world, provider!).filter((use) => use.job === job);
      // Notices that go out together were planned together, so a job that left in this step still counts.
      const gone = jobsOn(step.before, provider!).filter((use) => !world.find('jobs', use.job!.id)?.run);
      const others = [...claims, ...gone, ...jobsOn(world, provider!).filter((use) => use.job !== job)];
      return !fitThroughout(provider!, own, others, world.now, until + provider!.reclaimMarginSeconds);
    });
    const hasHadItsTurn = was!.run!.passed?.turnEnd === null;
    const passedOne = world
      .all('jobs')
      .some(({ run, serial }) => !run && was!.run!.passed?.heads.includes(serial));
    const isUnwelcome = providersOf(world, job).some((provider) =>
      claimsOn(world, provider!).some(
        ({ job: { project } }) => project === provider!.owner && project !== job.project,
      ),
    );
    must(
      isInTheWay || isUnwelcome || (hasHadItsTurn && passedOne),
      'A job that is in nobody’s way was given notice',
      job,
    );
  }
}

/** A job is told to move only if it loses nothing by it, has room to go to, and another job has claimed its place. */
export function aJobMovesOnlyToRoom(step: Step) {
  for (const { is: job, event, world } of revisions(step, 'jobs')) {
    const movesTo = event === 'job.reclaiming' && job.run!.movesTo;
    if (!movesTo) continue;
    must(job.onReclaim === 'shelve' && job.resumeOn === 'any', 'A job that cannot move was told to', job);
    must(movesTo.length === job.demand.count, 'A job moves without all its copies', job);
    const claims = providersOf(world, job).flatMap((provider) => claimsOn(world, provider!));
    must(
      claims.some((claim) => claim.job.priority >= job.priority),
      'A job moves for nobody',
      job,
    );
    for (const name of new Set(movesTo.map(({ provider }) => provider))) {
      const provider = world.find('providers', name)!;
      const others = [...jobsOn(world, provider), ...at(keptOn(world, provider), world.now)];
      const own = movesTo.filter((share) => share.provider === name);
      must(
        accepts(provider, job.demand, job) && fit(provider, own, others),
        'A job has no room to move to',
        job,
      );
    }
  }
}

export function jobsExpireOnlyWhenDue(step: Step) {
  for (const { was, is: job, event } of revisions(step, 'jobs')) {
    must(job.version === (was?.version ?? 0) + 1, 'A version was skipped or repeated', was, job);
    must(
      !was || was.status === job.status || event === `job.${job.status}`,
      'A status was not announced',
      job,
    );
    if (
      event !== 'job.expired' ||
      (job.lease !== null && (step.after.find('leases', job.lease)?.status ?? 'ending') === 'ending')
    )
      continue;
    must(Math.min(stopsAt(was!), was!.renewBy ?? Infinity) <= step.after.now, 'A job expired early', was);
  }
}

export function noJobIsOverdue({ after, isCaughtUp }: Step) {
  for (const job of isCaughtUp ? after.all('jobs') : []) {
    must(Math.min(stopsAt(job), job.renewBy ?? Infinity) > after.now, 'A job should have expired', job);
    if (!job.run) continue;
    must((job.run.deadline ?? Infinity) > after.now, 'A job is past its deadline', job);
    const isServed = providersOf(after, job).every((provider) => provider && !isLost(provider));
    must(isServed, 'A job runs on a provider that is gone', job);
  }
}

function hasRoom(world: World, job: Job, isOpen: (provider) => boolean) {
  const needsAll = job.onReclaim !== 'shelve' && job.durationSeconds !== null;
  const stay = needsAll ? job.durationSeconds! : shortestRun(job);
  const room = copiesWithRoom(world, job.demand, (provider, shares) => {
    const claims = keptOn(world, provider);
    const until = world.now + stay + provider.reclaimMarginSeconds;
    const jobs = [...jobsOn(world, provider), ...unclearedOn(world, provider)];
    const isBeingCleared =
      claimsOn(world, provider).length > 0 ||
      world.all('jobs').some(({ run }) => run?.movesTo?.some((share) => share.provider === provider.name)) ||
      isKeptByEnding(world, provider) ||
      claims.some(({ isEarmark }) => isEarmark) ||
      // A lease that has stopped lending takes no new guest, even if it ends before its last one must leave.
      leasesOn(world, provider).some(({ lease }) => lease!.lentUntil) ||
      jobs.some((use) => use.job?.status === 'reclaiming') ||
      claims.some(({ lease }) => lease && lease.readyAt > Math.max(lease.start, world.now));
    return (
      isOpen(provider) &&
      !hasFailedOn(job, provider.name) &&
      !isBeingCleared &&
      fitThroughout(provider, shares, [...claims, ...jobs], world.now, until)
    );
  });
  return !job.demand.proportional && room >= job.demand.count;
}

/** Room may be held for another job that waits, but not for one that could run itself. */
export function noJobWaitsBesideRoom({ after, isCaughtUp }: Step) {
  const waiting = isCaughtUp ? after.all('jobs').filter(({ run, lease }) => !run && lease === null) : [];
  const blocked = waiting.filter((job) => !hasRoom(after, job, () => true));
  const able = waiting.filter((job) => !blocked.includes(job));
  const isOpen = (provider) => !blocked.some(({ demand }) => accepts(provider, demand));
  must(
    able.length === 0 || !able.every((job) => hasRoom(after, job, isOpen)),
    'A job waits though it could run',
    able[0],
  );
}
