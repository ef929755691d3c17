import type { LeaseInput } from '../../../src/scheduler/commands/leases/create.ts';
import type { LeasePatch } from '../../../src/scheduler/commands/leases/edit.ts';
import { binds, limitsOf } from '../model/limits.ts';
import { isPlain, isWithinReach, keepsItsDistance } from '../model/terms.ts';
import {
  accepts,
  bookedOn,
  copiesWithRoom,
  fitThroughout,
  isOpen,
  jobsOn,
  safeUntil,
} from '../model/uses.ts';
import type { World } from '../model/world.ts';
import { isCall, must, type Step } from '../step.ts';

/** All that can stand in a lease's way: bookings, and jobs for as long as they are safe. */
function obstaclesOn(world: World, provider) {
  return [...bookedOn(world, provider), ...jobsOn(world, provider, (job) => safeUntil(job, world.now))];
}

function isPlainBooking(step: Step) {
  if (!isCall(step, 'createLease')) return false;
  const { start, reservations } = step.request!.args[0] as LeaseInput;
  return start !== 'earliest' && reservations.length === 1 && reservations.every(isPlain);
}

/** Whether the window of a booking is open to its project on a provider. Where a limit binds, it may refuse. */
function isOpenToBooking({ before, request, refusal }: Step, provider) {
  const { end, project = Object.keys(request!.caller.projects)[0] } = request!.args[0] as LeaseInput;
  const isLimited =
    refusal?.code === 'limit-exceeded' &&
    limitsOf(before, project).some((limit) => binds(before, limit, project, provider.name));
  return !isLimited && isOpen(before, provider, project, end as number);
}

export function aQuestionChangesNothing(step: Step) {
  const isDryRun = isCall(step, 'createMaintenance') && (step.request!.args[0] as { dryRun }).dryRun;
  const isQuestion = isDryRun || isCall(step, 'askForecast', 'askOffers');
  must(!isQuestion || step.changes.length === 0, 'A question left changes', step.changes);
}

export function aRefusalChangesNothing({ refusal, changes }: Step) {
  must(!refusal || changes.length === 0, 'A refusal left changes', changes);
}

export function whatPlainlyFitsIsAccepted(step: Step) {
  if (!['no-capacity', 'limit-exceeded'].includes(step.refusal?.code ?? '') || !isPlainBooking(step)) return;
  const { start, end, reservations } = step.request!.args[0] as LeaseInput & { start: number; end: number };
  const room = copiesWithRoom(step.before, reservations[0]!, (provider, shares) => {
    const until = (end ?? Infinity) + provider.cleaningSeconds;
    return (
      isOpenToBooking(step, provider) &&
      fitThroughout(provider, shares, obstaclesOn(step.before, provider), start, until)
    );
  });
  must(room < (reservations[0]!.minCount ?? reservations[0]!.count), 'A lease that fits was refused');
}

/** With nothing else booked on a provider, jobs can only delay a lease there. */
export function jobsRefuseOnlyALeaseThatTheyOutlast(step: Step) {
  if (step.refusal?.code !== 'no-capacity' || !isPlainBooking(step)) return;
  const { end, reservations } = step.request!.args[0] as LeaseInput & { end: number };
  const room = copiesWithRoom(step.before, reservations[0]!, (provider, shares) => {
    const last = end === null ? Number.MAX_SAFE_INTEGER : end - 1;
    const isUnbooked = bookedOn(step.before, provider).length === 0;
    return (
      isUnbooked &&
      isOpenToBooking(step, provider) &&
      fitThroughout(provider, shares, obstaclesOn(step.before, provider), last, last + 1)
    );
  });
  must(
    room < (reservations[0]!.minCount ?? reservations[0]!.count),
    'Jobs that would leave in time caused a refusal',
  );
}

export function aNewEndThatFitsInPlaceIsAccepted(step: Step) {
  if (step.refusal?.code !== 'no-capacity' || !isCall(step, 'editLease')) return;
  const [id, { end, ...rest }] = step.request!.args as [string, LeasePatch];
  if (typeof end !== 'number' || Object.keys(rest).length > 0) return;
  const { before } = step;
  const lease = before.find('leases', id)!;
  const suits = lease.reservations.every(
    (reservation) =>
      !reservation.group &&
      reservation.allocations.every(
        (each) =>
          accepts(before.find('providers', each.provider)!, reservation) &&
          isOpen(before, before.find('providers', each.provider)!, lease.project, end) &&
          keepsItsDistance(before, lease, reservation, each) &&
          isWithinReach(before, lease, each),
      ),
  );
  const fits = before.all('providers').every((provider) => {
    const all = obstaclesOn(before, provider);
    const own = all.filter((use) => use.lease === lease);
    const others = all.filter((use) => use.lease !== lease);
    return fitThroughout(
      provider,
      own,
      others,
      Math.max(lease.start, before.now),
      end + provider.cleaningSeconds,
    );
  });
  must(!(suits && fits && !lease.degraded), 'A new end that fits was refused', lease);
}
