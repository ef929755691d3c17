import { isDeepStrictEqual } from 'node:util';
import type { Provider } from '../../../src/model/provider.ts';
import { reportIn } from '../model/machines.ts';
import { allocationsOf } from '../model/uses.ts';
import { isCall, must, revisions, type Step } from '../step.ts';

/** What a driver said of a provider, and when. */
interface Said {
  time: number;
  isDown: boolean;
  resources: Provider['resources'];
}

/** Reads a driver's write from its request, and not from what the scheduler made of it. */
function saidIn({ request, after }: Step, earlier: Said): Said {
  const isPut = request!.command.name === 'putProvider';
  const { status, resources } = request!.args.at(-1) as Partial<Provider>;
  return {
    time: after.now,
    isDown: status === undefined ? !isPut && earlier.isDown : status === 'down',
    resources: isPut ? resources! : { ...earlier.resources, ...resources },
  };
}

function isDriversWrite(step: Step) {
  return step.request?.caller.driver !== undefined && isCall(step, 'putProvider', 'patchProvider');
}

/**
 * Promise 8. Work is stopped only for what a provider's record lacks, which the other judges check. So the record may
 * lose nothing that its driver has reported present at any moment of the last `downGrace`.
 */
export function aFaultThatPassesTakesNothingAway() {
  const histories = new Map<string, Said[]>();
  return (step: Step) => {
    const { now } = step.after;
    for (const { was, is } of revisions(step, 'providers')) {
      const isAdministered = step.request && !step.request.caller.driver;
      if (!was || (isAdministered && is.losses.length === 0)) histories.delete(is.name);
      if (!was || isAdministered) {
        // An administrator's write acts at once, so it replaces what was said.
        const shown = {
          isDown: is.status === 'down',
          resources: (is.losses.at(-1) ?? is).resources,
          time: now,
        };
        histories.get(is.name)?.push(shown);
        continue;
      }
      const history = histories.get(is.name) ?? [
        { time: -Infinity, isDown: was.status === 'down', resources: was.resources },
      ];
      if (isDriversWrite(step)) history.push(saidIn(step, history.at(-1)!));
      histories.set(is.name, history);
      if (was.status === 'down' && was.losses.length === 0) continue;
      const recent = history.filter(
        (_, at) => (history[at + 1]?.time ?? Infinity) > now - is.downGraceSeconds,
      );
      const working = recent.filter(({ isDown }) => !isDown);
      must(
        is.status !== 'down' || is.losses.length > 0 || working.length === 0,
        'A brief outage took effect',
        is,
        recent,
      );
      for (const [name, amount] of Object.entries(was.resources)) {
        const owed = Math.min(amount, Math.max(0, ...working.map(({ resources }) => resources[name] ?? 0)));
        must((is.resources[name] ?? 0) >= owed, `A brief loss of ${name} took effect`, is, recent);
      }
    }
  };
}

export function aReportWithinTheGraceStopsNothing(step: Step) {
  if (!isDriversWrite(step)) return;
  for (const { is: provider } of revisions(step, 'providers')) {
    if (provider.losses.length === 0) continue;
    const isHere = (each) => each.provider === provider.name;
    for (const { id } of step.before.all('jobs').filter(({ run }) => run?.allocations.some(isHere)))
      must(step.after.find('jobs', id)?.run, 'A job was stopped within the grace', id, provider);
    for (const lease of step.before.all('leases').filter(({ status }) => status === 'active')) {
      const working = (each) => allocationsOf(each).filter((copy) => isHere(copy) && !copy.broken);
      const kept = working(step.after.find('leases', lease.id));
      const isKept = working(lease).every((copy) => kept.some((each) => isDeepStrictEqual(each, copy)));
      must(isKept, 'A lease lost capacity within the grace', lease, provider);
    }
  }
}

export function aGraceIsToldAndEnds({ after, isCaughtUp }: Step) {
  const holdings = [
    ...after
      .all('leases')
      .flatMap((lease) => (lease.status === 'active' ? [[lease, allocationsOf(lease)] as const] : [])),
    ...after.all('jobs').map((job) => [job, job.run?.allocations ?? []] as const),
  ];
  for (const { name, losses, downGraceSeconds } of after.all('providers')) {
    const isOver = losses.some(({ since }) => since + downGraceSeconds + 1 <= after.now);
    must(
      !isCaughtUp || !isOver || after.find('providers', name)!.updatedAt === after.now,
      'A grace did not end',
      name,
    );
    for (const [holding, allocations] of holdings) {
      const isOwed = losses.length > 0 && allocations.some(({ provider }) => provider === name);
      const isTold = holding.warnings.some(({ provider, kind }) => provider === name && kind === 'grace');
      must(isOwed === isTold, 'A holder’s warnings are wrong', holding, name);
    }
  }
}

export function aHostThatLaunchesNothingIsQuarantined() {
  const failedInARow = new Map<string, Set<string>>();
  return (step: Step) => {
    for (const { is } of revisions(step, 'providers'))
      if (is.quarantine || !step.request?.caller.driver) failedInARow.delete(is.name);
    const report = reportIn(step);
    const known = report && step.before.machines.find(report.id);
    if (!report || known?.grant.want !== 'present' || known.said || report.fault === 'work') return;
    const { allocation, lease, job } = known.grant;
    const { name, quarantine } = step.after.find('providers', allocation.provider)!;
    const failed = failedInARow.get(name) ?? new Set();
    if (report.fault === 'host' && !step.before.find('providers', name)!.quarantine)
      failedInARow.set(name, failed.add((lease ?? job)!));
    else failedInARow.delete(name);
    must(
      quarantine || (failedInARow.get(name)?.size ?? 0) < 3,
      'A host that launches nothing stays up',
      name,
    );
  };
}
