import { fit } from '../model/hardware.ts';
import { isSameShare, type Known, reportIn } from '../model/machines.ts';
import { allocationsOf, at, keptOn, unclearedOn } from '../model/uses.ts';
import type { World } from '../model/world.ts';
import { must, revisions, type Step } from '../step.ts';

const sharesOf = (known: Known[]) => known.map(({ grant }) => grant.allocation);

function lends(world: World, { grant }: Known) {
  const lease = world.find('leases', grant.lease ?? '');
  return (
    grant.want !== 'absent' &&
    lease &&
    lease.activeSince !== null &&
    ((lease.lendIdle && !lease.isBusy) || lease.lentUntil !== null)
  );
}

/** What else is on a grant's machine, but for a lease that it lies in or borrows, and jobs within a lease that counts. */
function neighboursOf(world: World, own: Known) {
  const { id, job, allocation } = own.grant;
  const others = world.machines
    .on(allocation.provider)
    .filter((other) => other.isThere && other.grant.id !== id)
    .filter((other) => !job || !(lends(world, other) || (own.parent && other.grant.lease === own.parent)))
    .filter(({ grant, parent }) => !(lends(world, own) && grant.job && !parent && grant.want !== 'absent'));
  const isCovered = ({ parent, grant }: Known) =>
    parent && grant.want !== 'absent' && [own, ...others].some(({ grant }) => grant.lease === parent);
  return others.filter((other) => !isCovered(other));
}

export function aGrantIsWantedOnlyWhenClear(step: Step) {
  for (const { was, is: grant, world } of revisions(step, 'grants')) {
    const isOld = was && was.want !== 'upcoming' && isSameShare(was, grant.allocation);
    if (isOld || grant.want === 'upcoming' || grant.want === 'absent') continue;
    const provider = world.find('providers', grant.allocation.provider)!;
    // A new driver is told of all that is there already.
    if (step.before.find('providers', provider.name)?.driver !== provider.driver) continue;
    const others = neighboursOf(world, world.machines.find(grant.id)!);
    const staying = others.filter(
      (other) => other.grant.want !== 'absent' && (grant.job || other.grant.lease),
    );
    // On a provider that has shrunk, those who stay may not fit either.
    const fits = (known: Known[]) => fit(provider, [grant.allocation], sharesOf(known));
    // A lease that lends and its guests are in the same room, so each side counts without the other.
    const isGuest = ({ grant, parent }: Known) => grant.job && !parent && grant.want !== 'absent';
    const isClear =
      fits(others.filter((other) => !lends(world, other))) && fits(others.filter((other) => !isGuest(other)));
    must(isClear || !fits(staying), 'A grant is wanted where another may still be', grant, others);
  }
}

export function aLeaseIsActiveOnlyWhenConfirmed(step: Step) {
  for (const { is: lease, event, world } of revisions(step, 'leases')) {
    if (event !== 'lease.active') continue;
    const present = world.machines
      .of(lease.id)
      .filter(({ grant, said }) => grant.want === 'present' && said === 'present');
    for (const allocation of allocationsOf(lease)) {
      if (world.find('providers', allocation.provider)!.driver === null) continue;
      const index = present.findIndex(({ grant }) => isSameShare(grant, allocation));
      must(index >= 0, 'A lease is active before its driver has said so', lease, allocation);
      present.splice(index, 1);
    }
  }
}

export function everyPlacementHasOneGrant({ after }: Step) {
  const placed = [
    ...after
      .all('leases')
      .filter(({ status }) => status !== 'held' && status !== 'ending')
      .flatMap((lease) => allocationsOf(lease).map(({ provider }) => [lease.id, provider])),
    ...after
      .all('jobs')
      .flatMap(({ id, run }) => run?.allocations.map(({ provider }) => [id, provider]) ?? []),
  ];
  const owed = placed
    .map(([id, provider]) => [id, provider, after.find('providers', provider)!.driver])
    .filter(([, , driver]) => driver);
  const given = after
    .all('grants')
    .filter(({ want }) => want !== 'absent')
    .map(({ lease, job, allocation, driver }) => [lease ?? job, allocation.provider, driver]);
  must(`${owed.sort()}` === `${given.sort()}`, 'Placements and grants differ', owed, given);
}

export function aGrantFollowsItsHolder({ after }: Step) {
  for (const grant of after.all('grants').filter(({ want }) => want !== 'absent')) {
    const lease = after.find('leases', grant.lease ?? '');
    const job = after.find('jobs', grant.job ?? '');
    must(
      !lease || (lease.start === grant.start && lease.end === grant.end),
      'A window differs',
      grant,
      lease,
    );
    must(lease?.status !== 'pending' || grant.want === 'upcoming', 'A grant is wanted early', grant);
    const deadline = job?.status === 'reclaiming' ? job.run!.deadline : null;
    const isTold = grant.want === (deadline === null ? 'present' : 'leaving') && grant.deadline === deadline;
    must(grant.want === 'upcoming' || isTold, 'A driver is not told of a notice', grant, job);
  }
}

export function aGrantIsListedUntilReportedAbsent({ after, view }: Step) {
  const drivers = new Set(after.all('grants').map(({ driver }) => driver));
  const listed = [...drivers].flatMap((driver) => view.state.grants.ofDriver(driver)).map(({ id }) => id);
  const owed = after.machines.all().map(({ grant }) => grant.id);
  must(`${listed.sort()}` === `${owed.sort()}`, 'Drivers list other grants than they should', listed, owed);
}

export function aJobStartsOnlyOnWhatIsCleared(step: Step) {
  for (const { was, is: job, world } of revisions(step, 'jobs')) {
    if (was?.run || !job.run || job.lease !== null) continue;
    for (const { provider: name } of job.run.allocations) {
      const own = job.run.allocations.filter(({ provider }) => provider === name);
      const provider = world.find('providers', name)!;
      const left = [...unclearedOn(world, provider), ...at(keptOn(world, provider), world.now)];
      must(fit(provider, own, left), 'A job took what was never cleared', job, left);
    }
  }
}

export function reportsReachTheHolder(step: Step) {
  const report = reportIn(step);
  const { grant } = (report && step.before.machines.find(report.id)) ?? {};
  if (!report || !grant) return;
  const job = [...revisions(step, 'jobs')].findLast(({ is }) => is.id === grant.job)?.is;
  const earlier = step.before.find('jobs', grant.job ?? '');
  if (report.checkpoint && earlier?.onReclaim === 'shelve')
    must((job ?? earlier).checkpoint === report.checkpoint, 'A checkpoint was lost', job);
  if (grant.want === 'absent') return;
  if (report.exitCode && earlier?.status === 'running')
    must(job?.status === 'failed' && job.exitCode === report.exitCode, 'An exit code was lost', job);
  const lease = step.after.find('leases', grant.lease ?? '');
  const copies = (lease ? allocationsOf(lease) : []).filter((each) => isSameShare(grant, each));
  const isFailing = ({ provider }) => provider === grant.allocation.provider;
  const siblings = step.after
    .all('grants')
    .filter((each) => each.lease === lease?.id && isFailing(each.allocation));
  if (report.state === 'present' && siblings.every(({ state }) => state === 'present'))
    must(!lease?.failures.some(isFailing), 'A failure outlasts its mending', lease);
  if (report.state !== 'failed') return;
  if (earlier && report.fault === 'host') {
    const waitsAgain = job?.failures.at(-1)?.message === report.message && job?.status !== 'failed';
    must(waitsAgain || job?.status === 'expired', 'A job failed for its host’s fault', job);
  } else if (earlier)
    must(job?.status === 'failed' && job.reason === report.message, 'A job did not fail', job);
  const isTold = lease?.failures.some(({ message }) => message === report.message);
  must(!lease || (isTold && copies.every(({ broken }) => broken)), 'A lease missed a failure', lease);
}

/** A grant whose time has come waits only for something that a driver has yet to clear. */
export function nothingWaitsWithoutCause({ after, isCaughtUp, request, view }: Step) {
  must(request || view.state.agenda.next > after.now, 'A tick left something due');
  const { machines } = after;
  const isLeftBehind = ({ grant, isThere }: Known) =>
    isThere && grant.want === 'absent' && !after.find('providers', grant.allocation.provider)!.isUnreachable;
  for (const { id } of after.all('leases').filter(({ status }) => status === 'ending'))
    must(machines.of(id).some(isLeftBehind), 'A lease is ending with nothing to wait for', id);
  for (const known of isCaughtUp ? machines.all().filter(({ grant }) => grant.want === 'upcoming') : []) {
    const { grant } = known;
    const lease = after.find('leases', grant.lease ?? '');
    // A job that is under notice before it began is not begun.
    if (grant.deadline !== null) continue;
    if (lease ? lease.readyAt > after.now : machines.of(grant.job!).some(isLeftBehind)) continue;
    const provider = after.find('providers', grant.allocation.provider)!;
    const isBlocked = !fit(provider, [grant.allocation], sharesOf(neighboursOf(after, known)));
    must(isBlocked && machines.unclearedOn(provider.name).length > 0, 'A grant waits for nothing', grant);
  }
}
