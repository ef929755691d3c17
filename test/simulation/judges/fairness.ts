import type { Job } from '../../../src/model/job.ts';
import { areRivals, heldBy, isForFairShare, shareOf } from '../model/shares.ts';
import { accepts, hasFailedOn, keptOn, safeUntil, stopsAt, unclearedOn } from '../model/uses.ts';
import type { World } from '../model/world.ts';
import { must, type Step } from '../step.ts';

/** Each change to a job, with the world just before it. */
function* jobChanges({ before, changes, after }: Step) {
  let world = before.after([], after.now);
  for (const change of changes) {
    if (change.kind === 'jobs')
      yield { was: world.find('jobs', change.record.id), is: change.record, event: change.event, world };
    world = world.after([change]);
  }
}

function termsOf(job: Job) {
  const { demand, priority, noticeSeconds, minRunSeconds, durationSeconds, onReclaim, reclaims } = job;
  return JSON.stringify([
    demand,
    priority,
    noticeSeconds,
    minRunSeconds,
    durationSeconds,
    onReclaim,
    reclaims,
  ]);
}

function isQueued(world: World, job: Job) {
  return job.lease === null && !job.run && !job.claim && (job.renewBy ?? Infinity) > world.now;
}

/** Such a submitter lets another go first, whose launch shows whether the provider is at fault. */
function hasJustFailedTwice(world: World, { user, project }: Job) {
  const own = user ?? `programs of ${project}`;
  return world
    .all('providers')
    .some(
      ({ failedLaunches }) =>
        failedLaunches.length >= 2 && failedLaunches.every(({ submitter }) => submitter === own),
    );
}

/** Of two jobs that ask for just the same, that of the larger share does not start first, unless it kept its turn. */
export function whoeverHoldsLeastIsNext(step: Step) {
  const kept = [...step.before.all('projects'), ...step.changes.map(({ record }) => record)].flatMap(
    (record) => ('turns' in record && record.turns?.led.map(({ keptFor }) => keptFor)) || [],
  );
  for (const { was, is, event, world } of jobChanges(step)) {
    if (event !== 'job.running' || !isQueued(world, was!) || was!.reclaims > 0 || kept.includes(is.serial))
      continue;
    const owners = is.run!.allocations.map(({ provider }) => world.find('providers', provider)!.owner);
    for (const rival of world.all('jobs')) {
      const isOwnersRight = rival.project !== is.project && owners.includes(is.project);
      if (!isQueued(world, rival) || termsOf(rival) !== termsOf(was!) || isOwnersRight) continue;
      if (hasJustFailedTwice(world, rival)) continue;
      const [own, theirs] = [heldBy(world, is, rival), heldBy(world, rival, is)];
      must(shareOf(world, own) <= shareOf(world, theirs), 'A job started out of turn', is, rival);
    }
  }
}

/** A notice for fair share follows the claim of a job whose side would still have less than the victim's side had. */
export function fairShareTakesOnlyFromMore(step: Step) {
  let claim: { job: Job; world: World } | undefined;
  for (const { was, is, event, world } of jobChanges(step)) {
    if (is.claim && is.fairShare?.isClaiming && !was!.claim) claim = { job: is, world };
    if (event !== 'job.reclaiming' || !isForFairShare(is)) continue;
    const afterSeconds = step.view.policy.fairShareAfterSeconds ?? Infinity;
    must(claim && areRivals(claim.job, is), 'A job gave way to nobody', is);
    must(
      is.onReclaim === 'shelve' && is.priority === claim.job.priority,
      'The wrong job gave way',
      is,
      claim.job,
    );
    must(is.run!.start + afterSeconds <= world.now, 'A job gave way too soon', is);
    const wouldHold = [...heldBy(claim.world, claim.job, is), ...claim.job.claim!];
    must(
      shareOf(claim.world, wouldHold) < shareOf(claim.world, heldBy(claim.world, is, claim.job)),
      'A job gave way to a share that is no smaller',
      is,
      claim.job,
    );
  }
}

/** Where nothing else is in the way, no job is left to wait for one whole host that a larger share should give up. */
export function fairShareIsNotWithheld({ after, view, isCaughtUp }: Step) {
  const jobs = isCaughtUp ? after.all('jobs').filter(({ lease }) => lease === null) : [];
  const isEndless = (job: Job) => stopsAt(job) > safeUntil(job, after.now);
  if (!jobs.every((job) => !job.run || isEndless(job))) return;
  for (const job of jobs.filter((each) => isQueued(after, each) && !each.homes)) {
    // Only the first of a person's jobs is sure to be looked at.
    const isFirst = !jobs.some(
      (other) => other !== job && !other.run && !areRivals(job, other) && termsOf(other) !== termsOf(job),
    );
    const hasClaimed = jobs.some(
      (other) => !areRivals(job, other) && !other.run && other.fairShare?.lastShare,
    );
    if (!isFirst || hasClaimed || job.demand.count > 1 || job.demand.resources) continue;
    for (const other of jobs.filter(
      ({ status, run }) => status === 'running' && run!.allocations.length === 1,
    )) {
      const [allocation] = other.run!.allocations;
      const provider = after.find('providers', allocation!.provider)!;
      const isDue =
        areRivals(job, other) &&
        other.onReclaim === 'shelve' &&
        other.priority === job.priority &&
        other.run!.start + (view.policy.fairShareAfterSeconds ?? Infinity) <= after.now;
      const isPlain =
        allocation!.whole &&
        provider.owner === null &&
        accepts(provider, job.demand, job) &&
        !hasFailedOn(job, provider.name) &&
        keptOn(after, provider).length + unclearedOn(after, provider).length === 0 &&
        !jobs.some(({ claim }) => claim?.some((each) => each.provider === provider.name));
      const wouldHold = shareOf(after, [...heldBy(after, job, other), allocation!]);
      const isOwed = wouldHold < shareOf(after, heldBy(after, other, job));
      must(!(isDue && isPlain && isOwed), 'A job waits for its fair share', job, other);
    }
  }
}
