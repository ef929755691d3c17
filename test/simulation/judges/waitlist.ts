import type { Lease } from '../../../src/model/lease.ts';
import type { ReservationSpec } from '../../../src/model/reservation.ts';
import type { WaitlistEntry } from '../../../src/model/waitlist.ts';
import { binds, limitsOf } from '../model/limits.ts';
import { isPlain } from '../model/terms.ts';
import { bookedOn, copiesWithRoom, fitThroughout, isOpen, jobsOn, safeUntil } from '../model/uses.ts';
import type { World } from '../model/world.ts';
import { isCall, must, revisions, type Step } from '../step.ts';

/** One reservation that room alone decides, for so many seconds, at any start from `first` to `last`. */
interface Want {
  readonly project: string;
  readonly spec: ReservationSpec;
  readonly first: number;
  readonly last: number;
  readonly seconds: number;
  /** The lease that would give up its own window. */
  readonly own?: Lease;
}

/** A start at which a want fits with no move, on providers that no limit binds. It can only be a first or an end. */
function plainStartFor(world: World, { project, spec, first, last, seconds, own }: Want) {
  const obstaclesOn = (provider) => [
    ...bookedOn(world, provider).filter(({ lease }) => !own || lease !== own),
    ...jobsOn(world, provider, (job) => safeUntil(job, world.now)),
  ];
  const ends = world.all('providers').flatMap((provider) => bookedOn(world, provider).map(({ end }) => end));
  const hasRoomAt = (start: number) =>
    copiesWithRoom(
      world,
      spec,
      (provider, shares) =>
        isOpen(world, provider, project, start + seconds) &&
        !limitsOf(world, project).some((limit) => binds(world, limit, project, provider.name)) &&
        fitThroughout(
          provider,
          shares,
          obstaclesOn(provider),
          start,
          start + seconds + provider.cleaningSeconds,
        ),
    ) >= (spec.minCount ?? spec.count);
  return [...new Set([first, ...ends])].filter((start) => first <= start && start <= last).find(hasRoomAt);
}

function plainStartOf(world: World, entry: WaitlistEntry) {
  const { project, start, end, lastChance, reservations, change } = entry;
  if (change || reservations.length > 1 || !reservations.every(isPlain)) return undefined;
  const [first, last] = [Math.max(start, world.now), lastChance ?? Infinity];
  return plainStartFor(world, {
    project,
    spec: reservations[0]!,
    first,
    last,
    seconds: (end ?? Infinity) - start,
  });
}

/** A review that ran out of steps goes on at the next tick, which may be in the same second. */
function isReviewOwed({ after, isCaughtUp }: Step) {
  const waiters = [...after.all('waitlist'), ...after.all('leases')];
  return !isCaughtUp || waiters.some(({ retry }) => retry?.resume || retry?.at === after.now);
}

export function noEntryWaitsBesideRoomThatItFits(step: Step) {
  for (const entry of isReviewOwed(step) ? [] : step.after.all('waitlist')) {
    const start = plainStartOf(step.after, entry);
    must(start === undefined, 'An entry waits beside room that it fits', entry, start);
  }
}

export function noLeaseStaysBehindRoomThatItCouldMoveUpTo(step: Step) {
  const { after } = step;
  for (const lease of isReviewOwed(step) ? [] : after.all('leases')) {
    const { status, project, moveUpSeconds, notBefore, start, end, reservations, failures } = lease;
    const [reservation] = reservations;
    if (status !== 'pending' || moveUpSeconds === null || reservations.length > 1 || failures.length > 0)
      continue;
    if (!isPlain(reservation!) || reservation!.pinned) continue;
    const count = reservation!.allocations.length;
    const want = {
      project,
      spec: { ...reservation!, count, minCount: count },
      seconds: (end ?? Infinity) - start,
    };
    const first = Math.max(after.now + moveUpSeconds, notBefore ?? 0);
    const found = plainStartFor(after, { ...want, first, last: start - 1, own: lease });
    must(found === undefined, 'A lease could move up', lease, found);
  }
}

/**
 * Keeps the queue as a list, as people would: a new entry joins the back, and a turn sends its taker's other
 * entries to the back. Nobody may get room while an entry ahead of them fits.
 */
export function noEntryIsPassedOver() {
  let queue: WaitlistEntry[] = [];
  const takerOf = ({ user, project }: WaitlistEntry) => user ?? `${project}'s programs`;
  return (step: Step) => {
    let world = step.before.after([], step.after.now);
    /** The site just before the last lease was booked or changed in time, but with the moves that made room for it. */
    let beforeLease = world;
    const requireNoneFits = (entries: WaitlistEntry[], taker: unknown) => {
      for (const entry of step.isCaughtUp || !step.request ? entries : [])
        must(plainStartOf(beforeLease, entry) === undefined, 'An entry was passed over', entry, taker);
    };
    let isMakingRoom = false;
    for (const change of step.changes) {
      if (change.kind === 'leases') {
        const was = world.find('leases', change.record.id);
        const isMove = change.event === 'lease.moved' && was?.start === change.record.start;
        if (!isMakingRoom) beforeLease = world;
        isMakingRoom = isMove;
        if (change.event === 'lease.moved' && !isMove) requireNoneFits(queue, change.record);
      } else isMakingRoom = false;
      if (change.kind === 'waitlist') {
        const { record: entry } = change;
        const place = queue.findIndex(({ id }) => id === entry.id);
        if (change.event === 'waitlist.created') queue.push(entry);
        else if (entry.status !== 'waiting' && place >= 0) queue.splice(place, 1);
        if (entry.status === 'booked' && place >= 0) {
          requireNoneFits(queue.slice(0, place), entry);
          const isOwn = (other: WaitlistEntry) => takerOf(other) === takerOf(entry);
          queue = [...queue.filter((other) => !isOwn(other)), ...queue.filter(isOwn)];
        }
      }
      world = world.after([change]);
    }
  };
}

export function anEntryGetsWhatItAskedFor(step: Step) {
  for (const { was, is: entry, world } of revisions(step, 'waitlist')) {
    if (!was || entry.status !== 'booked') continue;
    const { start, end, user, project } = world.find('leases', entry.lease!)!;
    const isInTime = was.change
      ? end === was.change.end
      : was.start <= start &&
        start <= (was.lastChance ?? Infinity) &&
        end === (was.end && was.end + start - was.start);
    must(isInTime && user === was.user && project === was.project, 'An entry got another lease', was, entry);
  }
}

export function anEntryLapsesOnTime(step: Step) {
  for (const { is: entry } of revisions(step, 'waitlist')) {
    const isEarly = entry.status === 'lapsed' && !entry.change && entry.lastChance! >= step.after.now;
    must(!isEarly || entry.reservations.some(({ assignTo }) => assignTo), 'An entry lapsed early', entry);
  }
  for (const entry of step.isCaughtUp ? step.after.all('waitlist') : [])
    must((entry.lastChance ?? Infinity) >= step.after.now, 'An entry should have lapsed', entry);
}

export function onlyAnApprovalWaivesALimit(step: Step) {
  for (const { was, is: entry, world } of revisions(step, 'waitlist')) {
    const added = entry.waivedLimits.slice((was ?? entry).waivedLimits.length);
    if (added.length === 0) continue;
    const { admin, actor } = step.request!.caller;
    const isAllowed = added.every(({ waivableBy }) =>
      admin ? waivableBy !== 'nobody' : waivableBy === 'lead',
    );
    must(isCall(step, 'approveEntry') && isAllowed, 'A limit was waived without the right', entry);
    must(admin || actor !== entry.user, 'A lead approved their own entry', entry, world.now);
  }
}

export function anUrgentBookingTakesOnlyPendingLeasesAndLeavesEntries(step: Step) {
  if (!isCall(step, 'createUrgentLease')) return;
  const entries = [...revisions(step, 'waitlist')].map(({ is }) => is);
  for (const { was, event } of revisions(step, 'leases')) {
    if (event !== 'lease.cancelled') continue;
    const entry = entries.find(({ displaced }) => displaced === was!.id);
    const isOwed = entry?.start === was!.start && entry.end === was!.end && entry.user === was!.user;
    must(was!.start > step.after.now && isOwed, 'A lease was displaced unfairly', was, entry);
  }
}
