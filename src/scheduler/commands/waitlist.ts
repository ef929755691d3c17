// The commands that put a request on the waitlist, and approve, decline or withdraw it.
import { BOUNDS, pastBound } from '../../model/bounds.ts';
import { endOf, type Lease } from '../../model/lease.ts';
import { type Caller, roleIn } from '../../model/people.ts';
import { invalid, Refusal, refusalWith } from '../../model/refusal.ts';
import { retryWith } from '../../model/retry.ts';
import { resolveMoment } from '../../model/time/instants.ts';
import { asStored } from '../../model/values/patch.ts';
import { isWaitingEntry, limitsBlocking, type WaitlistEntry, waiverOf } from '../../model/waitlist.ts';
import type { LeaseChange } from '../../model/wire/leases.ts';
import { canSee, notFound, requireAdmin, requireChangeable } from '../access/rights.ts';
import { NoCapacity } from '../admission/admit.ts';
import { LimitExceeded } from '../admission/limits/refusal.ts';
import type { Offers } from '../admission/offers.ts';
import { isBounded } from '../admission/planning.ts';
import { couldEverFit, type Wish } from '../admission/prospects.ts';
import { admissionRequestFor } from '../admission/request.ts';
import type { ResumableSearch } from '../admission/resumable-search.ts';
import { type LeaseInput, latestEndOf, leaseFromInput } from '../admission/terms/new-lease.ts';
import { patchedLease } from '../admission/terms/patch.ts';
import { settle } from '../reconcilers/settle.ts';
import { examine, type Refused, wishOf } from '../reconcilers/waitlist/attempt.ts';
import { UNKNOWN_OBSTACLES, withObstacles } from '../reconcilers/waitlist/retries.ts';
import type { Draft, View } from '../state/draft.ts';
import { Budget, quickBudgetOf, type Work } from '../state/work.ts';
import { closedAs, closeEntry, entryFor, grantedBy, lastStartBefore } from '../transitions/waitlist.ts';
import { createLease, offersFor } from './leases/create.ts';
import { editLease, offersForEdit } from './leases/edit.ts';
import { leaseToChange, requireOpenLease } from './leases/lifecycle.ts';

/** A request for a new lease, or for a change to one. */
export type EntryInput = { readonly message?: string | undefined } & (
  | { readonly booking: LeaseInput }
  | { readonly lease: string; readonly change: LeaseChange }
);

export function asksForEarliest(input: EntryInput): boolean {
  return ('booking' in input ? input.booking : input.change).start === 'earliest';
}

/** Finds the first start of a request for `earliest`. If a limit refuses every start, there is none. */
export function* offersForEntry(view: View, caller: Caller, input: EntryInput): ResumableSearch<Offers> {
  try {
    return yield* 'booking' in input
      ? offersFor(view, caller, input.booking, 1)
      : offersForEdit(view, caller, input.lease, input.change);
  } catch (error) {
    if (error instanceof LimitExceeded) return { starts: [], exhaustive: true };
    throw error;
  }
}

/** Returns the lease as a change would make it. Only a change of `releaseIfIdle` is refused by a limit this early. */
function changedLease(draft: Draft, caller: Caller, id: string, change: LeaseChange): Lease {
  const stored = leaseToChange(draft, caller, id);
  requireOpenLease(draft, stored, 'changed');
  try {
    return patchedLease(draft, caller, stored, change);
  } catch (error) {
    if (error instanceof LimitExceeded) return error.lease;
    throw error;
  }
}

/** Checks a request, and returns its entry, not yet stored, with the lease that it wants. */
function describe(draft: Draft, caller: Caller, input: EntryInput): { entry: WaitlistEntry; wanted: Lease } {
  const { now } = draft;
  const isEarliest = asksForEarliest(input);
  const asked = 'booking' in input ? input.booking : input.change;
  const wanted =
    'booking' in input
      ? leaseFromInput(draft, caller, input.booking)
      : changedLease(draft, caller, input.lease, input.change);
  const lastChance = isEarliest ? lastStartBefore(wanted, latestEndOf(asked, now)) : wanted.start;
  const entry = { ...entryFor(draft, wanted), isEarliest, lastChance, message: input.message || null };
  if ('booking' in input) return { entry, wanted };
  // "now" must keep the meaning that it had when the entry was made.
  const fixed = (['start', 'end', 'notBefore', 'notAfter'] as const).flatMap((name) =>
    input.change[name] === 'now' ? [[name, resolveMoment('now', now)]] : [],
  );
  const change: LeaseChange = asStored({ ...input.change, ...Object.fromEntries(fixed) });
  // The entry is its present holder's, even if the change would transfer the lease.
  const { user, byProgram, start } = draft.latest('leases', wanted);
  const isMoved = isEarliest || wanted.start !== start;
  // A change that keeps the start can be made until the lease is over.
  const lastChanceOfChange = isMoved ? lastChance : wanted.end === null ? null : endOf(wanted) - 1;
  return {
    entry: {
      ...entry,
      user,
      byProgram,
      lease: wanted.id,
      terms: null,
      change,
      lastChance: lastChanceOfChange,
    },
    wanted,
  };
}

/** Finds what is in the way of a refused wish. It throws a refusal if neither waiting nor an approval can help. */
function* obstaclesTo(
  view: View,
  wish: Wish,
  refusal: NoCapacity | LimitExceeded,
): Work<Refused | { fits: true }> {
  if (refusal instanceof LimitExceeded && refusal.breach.rule === 'releaseIfIdle')
    return { failures: [], exhaustive: true, breaches: [refusal.breach] };
  const found = yield* examine(view, wish);
  if ('lease' in found) return { fits: true };
  if (found.failures.some(({ breach }) => breach) || (yield* couldEverFit(view, wish.lease))) return found;
  const [failure] = found.failures;
  if (refusal instanceof NoCapacity || !failure) throw refusal;
  throw new NoCapacity(admissionRequestFor(view, wish.lease), failure);
}

function wait(
  draft: Draft,
  entry: WaitlistEntry,
  wish: Wish,
  refusal: NoCapacity | LimitExceeded,
): WaitlistEntry {
  if (draft.state.waiters.entryCount(entry.project) >= BOUNDS.waitingEntriesPerProject) {
    throw invalid(
      'project',
      `it may have ${BOUNDS.waitingEntriesPerProject} waiting entries (waitingEntriesPerProject); withdraw some`,
      pastBound('waitingEntriesPerProject'),
    );
  }
  const budget = new Budget(isBounded(draft) ? quickBudgetOf(draft) : Infinity);
  const found: Refused | { fits: true } = budget.spendOn(obstaclesTo(draft, wish, refusal)) ?? {
    ...UNKNOWN_OBSTACLES,
    breaches: refusal instanceof LimitExceeded ? [refusal.breach] : [],
  };
  // The refusal came from a search outside the lock, and room has turned up since.
  if ('fits' in found) return { ...entry, retry: retryWith(null, { at: draft.now }) };
  const strict = found.breaches.find(({ allowance }) => allowance.limit.waivableBy === 'nobody');
  // With `earliest`, room that turns up sooner may pass a limit that refuses the first start there is now.
  if (strict && (!entry.isEarliest || strict.holdsFrom <= wish.lease.start))
    throw new LimitExceeded(wish.lease, strict);
  return withObstacles(draft, entry, wish, found, found.breaches);
}

/**
 * Books or changes a lease at once if that can be done, and otherwise makes an entry that waits. For `earliest`,
 * `searchedUntil` is as for `createLease`.
 */
export function joinWaitlist(
  draft: Draft,
  caller: Caller,
  input: EntryInput,
  searchedUntil = -Infinity,
): WaitlistEntry {
  const { entry, wanted } = describe(draft, caller, input);
  try {
    const lease =
      'booking' in input
        ? createLease(draft, caller, input.booking, searchedUntil)
        : editLease(draft, caller, input.lease, input.change, undefined, searchedUntil);
    const booked = closedAs(draft, { ...grantedBy(entry, lease), serial: draft.nextSeq }, 'booked');
    return draft.put('waitlist', booked, 'waitlist.booked');
  } catch (error) {
    if (!(error instanceof NoCapacity || error instanceof LimitExceeded)) throw error;
    const waiting = wait(draft, entry, wishOf(entry, wanted), error);
    return settled(draft, draft.put('waitlist', waiting, 'waitlist.created'));
  }
}

function settled(draft: Draft, entry: WaitlistEntry): WaitlistEntry {
  settle(draft);
  return draft.latest('waitlist', entry);
}

function requireWaiting({ now }: View, entry: WaitlistEntry, verb: string): void {
  if (isWaitingEntry(entry) && (entry.lastChance ?? Infinity) >= now) return;
  const status = isWaitingEntry(entry) ? 'lapsed' : entry.status;
  const remedy = status === 'booked' ? `change or cancel the lease ${entry.lease}` : 'make a new one';
  throw refusalWith('conflict', `This entry is ${status}, so it cannot be ${verb}; ${remedy}`, {
    kind: 'over',
    status,
  });
}

/** Finds an entry, and refuses unless the caller leads its project. */
function entryToDecide(draft: Draft, caller: Caller, id: string, verb: string): WaitlistEntry {
  const entry = draft.find('waitlist', id);
  if (!entry || !canSee(caller, entry)) throw notFound('waitlist entry', id);
  if (roleIn(caller, entry.project) === 'lead') return entry;
  throw refusalWith(
    'forbidden',
    `Only a lead of ${entry.project}, or an administrator, may ${verb} an entry`,
    {
      kind: 'needs-role',
      role: 'lead',
    },
  );
}

/** Waives the limits that refuse an entry, for its one lease or change. It is then booked, or waits for room. */
export function approveEntry(draft: Draft, caller: Caller, id: string): WaitlistEntry {
  const entry = entryToDecide(draft, caller, id, 'approve');
  const isOwn = entry.askedBy === caller.actor || (caller.user !== null && entry.user === caller.user);
  if (isOwn) requireAdmin(caller, 'approve their own entry; ask another lead');
  const limits = limitsBlocking(entry);
  const isApproved = entry.waivedLimits.length > 0 && limits.length === 0;
  if (isApproved && (entry.status === 'booked' || isWaitingEntry(entry))) return entry;
  requireWaiting(draft, entry, 'approved');
  if (entry.waitingFor !== 'approval') {
    const why = limits.length > 0 ? 'nobody may waive the limit that refuses it' : 'no limit refuses it';
    throw new Refusal('conflict', `This entry waits for room, and ${why}; it is booked once there is room`);
  }
  if (waiverOf(limits) === 'admin') requireAdmin(caller, 'waive the limit that refuses this entry');
  const approved: WaitlistEntry = {
    ...entry,
    waitingFor: 'room',
    blockedBy: [],
    waivedLimits: [...entry.waivedLimits, ...limits],
    decidedBy: caller.actor,
    retry: retryWith(entry.retry, { at: draft.now }),
  };
  return settled(draft, draft.revise('waitlist', approved, 'waitlist.approved'));
}

export function declineEntry(draft: Draft, caller: Caller, id: string, reason?: string): WaitlistEntry {
  const entry = entryToDecide(draft, caller, id, 'decline');
  if (entry.status === 'declined') return entry;
  requireWaiting(draft, entry, 'declined');
  return closeEntry(draft, { ...entry, decidedBy: caller.actor }, 'declined', reason);
}

/** Takes an entry off the waitlist. One that no longer waits stays as it is, and so does its lease. */
export function withdrawEntry(draft: Draft, caller: Caller, id: string): WaitlistEntry {
  const entry = requireChangeable(caller, 'waitlist entry', id, draft.find('waitlist', id));
  return isWaitingEntry(entry) ? closeEntry(draft, entry, 'withdrawn', draft.reason) : entry;
}
