import { byPriorityThenAge, type Job } from '../../../src/model/job.ts';
import { allocationsOf } from '../../../src/model/lease.ts';
import { LONGEST_SAFE_SECONDS } from '../commands/cast.ts';
import { fit } from '../model/hardware.ts';
import {
  bookedOn,
  claimsOn,
  copiesWithRoom,
  fitThroughout,
  hasFailedOn,
  isKeptByEnding,
  isOpen,
  jobsOn,
  safeUntil,
  stopsAt,
  unclearedOn,
} from '../model/uses.ts';
import { must, revisions, type Step } from '../step.ts';

export function aLeaseGainsOnlyWhatIsOpenToIt(step: Step) {
  for (const { was, is: lease, world } of revisions(step, 'leases')) {
    const isLonger = (lease.end ?? Infinity) > (was?.end ?? Infinity);
    const kept = was && !isLonger ? allocationsOf(was).map(({ provider }) => provider) : [];
    for (const { provider } of allocationsOf(lease).filter(({ provider }) => !kept.includes(provider))) {
      const isAllowed = isOpen(world, world.find('providers', provider)!, lease.project, lease.end);
      must(isAllowed, `A lease took ${provider} from its owner`, was, lease);
    }
  }
}

/** Once the jobs that are leaving have left, every claim fits; and until then some job is leaving. */
export function aClaimIsBeingCleared({ after, isCaughtUp }: Step) {
  const isLeaving = ({ job }) => job.status === 'reclaiming' || stopsAt(job) <= safeUntil(job, after.now);
  for (const job of isCaughtUp ? after.all('jobs').filter(({ claim }) => claim) : []) {
    must(!job.run && job.claim!.length === job.demand.count, 'A claim is not for a whole waiting job', job);
    const providers = job.claim!.map(({ provider }) => after.find('providers', provider)!);
    must(
      providers.some(
        (provider) => jobsOn(after, provider).some(isLeaving) || unclearedOn(after, provider).length > 0,
      ),
      'A claim waits for nothing',
      job,
    );
    for (const provider of providers) {
      const claims = claimsOn(after, provider);
      const own = claims.filter((claim) => claim.job === job);
      const others = [
        ...claims.filter((claim) => claim.job !== job),
        ...jobsOn(after, provider).filter((use) => !isLeaving({ job: use.job })),
      ];
      must(fit(provider, own, others), 'A claim will not be met', job);
    }
  }
}

/** Room may be held for a job of the project that a running one has passed, if it is earlier or another person's turn. */
function isBehindOnePassed(world: Step['after'], job: Job) {
  const own = world.all('jobs').filter(({ project, lease }) => project === job.project && lease === null);
  const isPassed = (earlier: Job) => own.some((other) => other.run && byPriorityThenAge(earlier, other) < 0);
  const mayComeFirst = (other: Job) =>
    byPriorityThenAge(other, job) < 0 || (other.priority === job.priority && other.user !== job.user);
  return own.some((other) => !other.run && mayComeFirst(other) && isPassed(other));
}

export function noOwnerWaitsBehindGuests({ after, isCaughtUp }: Step) {
  const waiting = after
    .all('jobs')
    .filter(({ run, claim, demand, lease }) => lease === null && !run && !claim && !demand.proportional)
    .filter((job) => !isBehindOnePassed(after, job));
  for (const job of isCaughtUp ? waiting : []) {
    const room = copiesWithRoom(after, job.demand, (provider, shares) => {
      if (
        provider.owner !== job.project ||
        hasFailedOn(job, provider.name) ||
        isKeptByEnding(after, provider) ||
        claimsOn(after, provider).length > 0
      )
        return false;
      const others = [
        ...bookedOn(after, provider),
        ...jobsOn(after, provider).filter((use) => use.job!.project === job.project),
      ];
      const stay = 2 * LONGEST_SAFE_SECONDS + 2 + (job.durationSeconds ?? 0) + provider.reclaimMarginSeconds;
      return fitThroughout(provider, shares, others, after.now, after.now + stay);
    });
    must(room < job.demand.count, 'An owner waits though it could reclaim', job);
  }
}
