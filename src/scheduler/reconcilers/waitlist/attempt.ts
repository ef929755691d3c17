// Tries to grant one waiter: to book or change a lease for an entry, or to move a lease up.
import { wantedBy } from '../../../model/demand.ts';
import { NONE } from '../../../model/holding.ts';
import { endOf, type Lease } from '../../../model/lease.ts';
import { isOpenLease } from '../../../model/lease-status.ts';
import { type Caller, roleIn, rolesOf } from '../../../model/people.ts';
import { Refusal } from '../../../model/refusal.ts';
import { copiesOf } from '../../../model/reservation.ts';
import { elementAt } from '../../../model/values/lists.ts';
import { asStored, isSame } from '../../../model/values/patch.ts';
import { limitsBlocking, type WaitlistEntry } from '../../../model/waitlist.ts';
import { personCaller } from '../../access/callers.ts';
import { findProject } from '../../access/rights.ts';
import { type Admitted, markBroken, storeMoves } from '../../admission/admit.ts';
import { LimitExceeded } from '../../admission/limits/refusal.ts';
import { shiftedTo } from '../../admission/offers.ts';
import { findBreaches, findPlace, type Obstacles, type Wish } from '../../admission/prospects.ts';
import { leaseFromInput } from '../../admission/terms/new-lease.ts';
import { keepsCapacity, patchedLease } from '../../admission/terms/patch.ts';
import type { Breach } from '../../placement/request/limit-breach.ts';
import { leaseEndsAt } from '../../state/agenda.ts';
import type { Draft, View } from '../../state/draft.ts';
import { leaseWaiter, type Waiter } from '../../state/waiters.ts';
import { Budget, type Work } from '../../state/work.ts';
import { reviseLease } from '../../transitions/lease.ts';
import { closeEntry, grantedBy, lapseIfLate, specOf } from '../../transitions/waitlist.ts';
import { retryAfter, UNKNOWN_OBSTACLES, withObstacles } from './retries.ts';

/** A try is given up after this many steps. It is enough to place the largest lease where there is room. */
const MOST_STEPS = 1_000_000;
/** Describing a waiter and storing what came of it is about this many steps of work. */
const STEPS_PER_TRY = 200;

/** What came of a try: the waiter got what it wanted, or did not. */
export type Result = 'granted' | 'refused';

export interface Refused extends Obstacles {
  readonly breaches: readonly Breach[];
}

/** Finds the admission of an entry's wish, or else all that is in its way. It changes nothing. */
export function* examine(view: View, wish: Wish): Work<Admitted | Refused> {
  const found = yield* findPlace(view, wish);
  return 'lease' in found ? found : { ...found, breaches: yield* findBreaches(view, wish, found) };
}

/** Runs the search of one try, and charges it to the review's budget. Returns null if it was given up. */
function search<T extends object>(review: Budget, work: Work<T>): T | null {
  const budget = new Budget(MOST_STEPS);
  const found = budget.spendOn(work);
  review.steps -= MOST_STEPS - budget.steps;
  return found;
}

/** Returns why an entry's holder may no longer have it, or null if they may. */
function whyNotEntitled(view: View, { project, user: name, askedBy, lease }: WaitlistEntry): string | null {
  const { users, leases } = view.state.records;
  if (!findProject(view, project)) return 'its project was removed';
  const changed = lease === null ? undefined : leases.get(lease);
  if (changed && changed.user !== name) return 'its lease has another holder now';
  if (name === null) return null;
  const user = users.get(name);
  if (!user || user.disabled) return 'its user was disabled';
  const role = roleIn(personCaller(user, rolesOf(user)), project);
  // A lead may book in the name of a reader.
  const isMember = role !== undefined && (role !== 'reader' || askedBy !== name);
  return isMember ? null : `its user is no longer a member of ${project}`;
}

/** Returns the lease that an entry wants by now. It throws a refusal if the request no longer makes sense. */
function leaseWantedBy(draft: Draft, entry: WaitlistEntry, stored: Lease | undefined): Lease {
  const { name, labels, project, user, byProgram, terms, change, reservations, waivedLimits } = entry;
  // The rights that the request needs were checked when the entry was made.
  const caller: Caller = { actor: entry.askedBy, user, admin: true, projects: {} };
  if (stored && change) return patchedLease(draft, caller, stored, change, waivedLimits);
  const start = Math.max(entry.start, draft.now);
  const end = entry.end === null ? null : start + entry.end - entry.start;
  const { notBefore = null, ...options } = terms ?? {};
  const lease = leaseFromInput(draft, caller, {
    ...options,
    name,
    labels,
    project,
    start,
    end,
    reservations,
  });
  return { ...lease, byProgram, notBefore, waivedLimits };
}

/**
 * Whether a change would by now only take time or copies from its lease. That happens when the lease has got more
 * in another way, such as by an older entry.
 */
function isOvertaken({ now }: View, entry: WaitlistEntry, stored: Lease, wanted: Lease): boolean {
  // These three can be refused although they add nothing: a transfer, a longer idle time and a later start.
  const limits = [...limitsBlocking(entry), ...entry.waivedLimits];
  const isPostponed = wanted.start > stored.start && limits.some((limit) => 'maxAheadSeconds' in limit);
  if (
    wanted.user !== stored.user ||
    wanted.releaseIfIdleSeconds !== stored.releaseIfIdleSeconds ||
    isPostponed
  )
    return false;
  const hasFewerCopies = wanted.reservations.some(({ id, count }) =>
    stored.reservations.some((held) => held.id === id && held.count > count),
  );
  const takesAway = wanted.start > stored.start || endOf(wanted) < endOf(stored) || hasFewerCopies;
  return !entry.isEarliest && takesAway && wantedBy(wanted, stored, now).length === 0;
}

/** Whether a change would by now give a longer lease, or other reservations, than its entry last showed. */
function isOutgrown(entry: WaitlistEntry, wanted: Lease): boolean {
  return (
    endOf(wanted) - wanted.start > endOf(entry) - entry.start ||
    !isSame(asStored(wanted.reservations.map(specOf)), asStored(entry.reservations))
  );
}

export function wishOf(entry: WaitlistEntry, lease: Lease): Wish {
  return { lease, lastStart: entry.isEarliest ? (entry.lastChance ?? Infinity) : lease.start };
}

/** Stores why an entry still waits. Only a change that its holder can see makes a new version. */
function keepWaiting(draft: Draft, entry: WaitlistEntry, wish: Wish, refused: Refused): Result {
  const { start, end, reservations } = wish.lease;
  // What a change asks for depends on its lease, which may have been edited since.
  const asked = entry.change ? { ...entry, reservations: reservations.map(specOf) } : entry;
  const window = entry.isEarliest ? { end: end === null ? null : entry.start + end - start } : { start, end };
  const current = entry.change ? { ...asked, ...window } : asked;
  const next = withObstacles(draft, current, wish, refused, refused.breaches);
  if (!isSame({ ...next, retry: entry.retry }, entry)) draft.revise('waitlist', next, 'waitlist.updated');
  else if (!isSame(next.retry, entry.retry)) draft.put('waitlist', next);
  return 'refused';
}

function grant(draft: Draft, entry: WaitlistEntry, placed: Lease): Result {
  const lease = entry.change
    ? draft.asSystem(() => reviseLease(draft, placed, 'lease.updated'), entry.change.reason)
    : draft.put('leases', { ...placed, serial: draft.nextSeq }, 'lease.created');
  closeEntry(draft, grantedBy(entry, lease), 'booked');
  return 'granted';
}

function close(draft: Draft, entry: WaitlistEntry, status: 'lapsed' | 'withdrawn', reason: string): Result {
  closeEntry(draft, entry, status, reason);
  return 'refused';
}

function tryEntry(draft: Draft, entry: WaitlistEntry, review: Budget): Result {
  if (lapseIfLate(draft, entry)) return 'refused';
  const why = whyNotEntitled(draft, entry);
  if (why) return close(draft, entry, 'withdrawn', why);
  const stored = entry.lease === null ? undefined : draft.state.records.leases.get(entry.lease);
  if (entry.change && !(stored && isOpenLease(stored) && leaseEndsAt(stored) > draft.now))
    return close(draft, entry, 'lapsed', 'its lease is over');
  let wanted: Lease;
  try {
    wanted = leaseWantedBy(draft, entry, stored);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (!(error instanceof LimitExceeded)) return close(draft, entry, 'lapsed', error.message);
    const refused = { failures: [], exhaustive: true, breaches: [error.breach] };
    return keepWaiting(draft, entry, wishOf(entry, error.lease), refused);
  }
  if (stored && isOvertaken(draft, entry, stored, wanted))
    return close(draft, entry, 'lapsed', 'its lease has got more than it asked for');
  // An approval is for what its approver saw, so an edit of the lease must not stretch it.
  if (stored && entry.waivedLimits.length > 0 && isOutgrown(entry, wanted))
    return tryEntry(draft, draft.put('waitlist', { ...entry, waivedLimits: NONE, decidedBy: null }), review);
  if (stored && entry.change && keepsCapacity(stored, wanted, entry.change))
    return grant(draft, entry, wanted);
  const wish = wishOf(entry, wanted);
  const found = search(review, examine(draft, wish)) ?? { ...UNKNOWN_OBSTACLES, breaches: [] };
  if (!('lease' in found)) return keepWaiting(draft, entry, wish, found);
  storeMoves(draft, { ...found, steps: 0 });
  return grant(draft, entry, markBroken(draft, found.lease));
}

function tryMovingUp(draft: Draft, stored: Lease, review: Budget): Result {
  const first = Math.max(draft.now + (stored.moveUpSeconds ?? Infinity), stored.notBefore ?? 0);
  // The lease keeps the number of copies that it has, whatever its `minCount` allows.
  const reservations = stored.reservations.map((each) => {
    const count = copiesOf(each);
    return { ...each, count, minCount: count };
  });
  const wish = { lease: shiftedTo({ ...stored, reservations }, first), lastStart: stored.start - 1 };
  const found = first < stored.start ? (search(review, findPlace(draft, wish)) ?? UNKNOWN_OBSTACLES) : null;
  const isBetter = found && 'lease' in found && found.lease.readyAt < stored.readyAt;
  if (!isBetter) {
    const obstacles = found && ('lease' in found ? UNKNOWN_OBSTACLES : found);
    const retry = obstacles && retryAfter(draft, leaseWaiter(stored), wish, obstacles);
    if (!isSame(retry, stored.retry)) draft.revise('leases', { ...stored, retry });
    return 'refused';
  }
  storeMoves(draft, { ...found, steps: 0 });
  const placed = markBroken(draft, found.lease);
  const asAsked = stored.reservations.map((reservation, index) => ({
    ...reservation,
    allocations: elementAt(placed.reservations, index).allocations,
  }));
  reviseLease(draft, { ...placed, reservations: asAsked, retry: null }, 'lease.moved');
  return 'granted';
}

/** Grants a waiter if admission allows it, and otherwise stores when to try it again. */
export function tryWaiter(draft: Draft, waiter: Waiter, review: Budget): Result {
  review.steps -= STEPS_PER_TRY;
  return waiter.kind === 'waitlist'
    ? tryEntry(draft, waiter.record, review)
    : tryMovingUp(draft, waiter.record, review);
}
