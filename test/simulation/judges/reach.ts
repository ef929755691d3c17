import { reportIn } from '../model/machines.ts';
import { leasesOn } from '../model/uses.ts';
import { isCall, must, revisions, type Step } from '../step.ts';

export function onlySilenceMakesAProviderUnreachable(step: Step) {
  for (const { was, is: provider, world } of revisions(step, 'providers')) {
    if (!was || was.isUnreachable === provider.isUnreachable) continue;
    const isLate = world.machines.on(provider.name).some(({ dueAt }) => dueAt! <= world.now);
    const isHeard = step.request?.caller.driver === was.driver || was.driver !== provider.driver;
    must(provider.isUnreachable ? isLate : isHeard, 'A provider was lost or found without cause', provider);
  }
}

export function silenceIsNoticed({ after, isCaughtUp }: Step) {
  for (const { grant, dueAt } of isCaughtUp ? after.machines.all() : []) {
    const { status } = after.find('providers', grant.allocation.provider)!;
    const isLost = status === 'unreachable' || status === 'down';
    must(isLost || (dueAt ?? Infinity) >= after.now, 'A silent driver went unnoticed', grant);
  }
}

export function aDriverThatReportsIsReachable(step: Step) {
  const known = step.before.machines.find(reportIn(step)?.id ?? '');
  const provider = step.after.find('providers', known?.grant.allocation.provider);
  must(!provider?.isUnreachable, 'A provider is unreachable though its driver reports', provider);
}

export function anUnreachableProviderKeepsOnlyWhatIsInUse({ after }: Step) {
  for (const provider of after.all('providers').filter(({ status }) => status === 'unreachable')) {
    for (const { lease, broken, awaited } of leasesOn(after, provider)) {
      const isInUse = lease!.activeSince !== null && !awaited;
      must(
        isInUse || lease!.status === 'ending' || broken,
        'A lease counts on a provider that is unreachable',
        lease,
      );
    }
  }
}

export function aDriverLeavesAloneWhatAnAdministratorSet(step: Step) {
  if (!step.request?.caller.driver || !isCall(step, 'putProvider', 'patchProvider')) return;
  for (const { was, is } of revisions(step, 'providers')) {
    const [before, after] = [was!, is].map(({ owner, isDraining, downItems, cleaningSeconds, labels }) =>
      JSON.stringify([owner, isDraining, downItems, cleaningSeconds, isSiteLabel(was!) && labels.rack]),
    );
    must(before === after, "A driver overwrote an administrator's setting", was, is);
  }
}

function isSiteLabel({ labels, driverLabels }) {
  return 'rack' in labels && !driverLabels.includes('rack');
}
