// Makes the entries of the waitlist, and moves them from one status to the next.
import { NONE } from '../../model/holding.ts';
import { endOf, type Lease } from '../../model/lease.ts';
import { mergeLeaseOptions } from '../../model/lease-options.ts';
import type { Reservation, ReservationSpec } from '../../model/reservation.ts';
import { asStored } from '../../model/values/patch.ts';
import type { EntryStatus, EntryTerms, WaitlistEntry } from '../../model/waitlist.ts';
import type { Draft } from '../state/draft.ts';
import { turnTakerOf } from '../state/waiters.ts';

export function specOf({ id: _, allocations: __, replaced: ___, ...spec }: Reservation): ReservationSpec {
  return spec;
}

function termsOf({ now }: Draft, lease: Lease): EntryTerms {
  return asStored({
    ...mergeLeaseOptions(lease, {}),
    holdForSeconds: lease.holdUntil === null ? undefined : Math.max(1, lease.holdUntil - now),
    renewWithinSeconds: lease.renewWithinSeconds ?? undefined,
    overrideLimits: lease.overridesLimits,
    notBefore: lease.notBefore ?? undefined,
  });
}

/** Returns an entry, not yet stored, that waits for a new lease like this one. */
export function entryFor(draft: Draft, lease: Lease): WaitlistEntry {
  const { name, labels, project, user, byProgram, start, end } = lease;
  return {
    id: draft.newId(),
    version: 1,
    serial: draft.nextSeq,
    createdAt: draft.now,
    name,
    labels,
    project,
    user,
    byProgram,
    status: 'waiting',
    waitingFor: 'room',
    lease: null,
    start,
    end,
    isEarliest: false,
    lastChance: start,
    reservations: lease.reservations.map(specOf),
    terms: termsOf(draft, lease),
    change: null,
    message: null,
    askedBy: draft.actor,
    displaced: null,
    blockedBy: NONE,
    waivedLimits: NONE,
    decidedBy: null,
    reason: null,
    closedAt: null,
    lastTurn: 0,
    retry: null,
  };
}

/** Returns the last start from which a lease ends by `notAfter`, or null if there is no such bound. */
export function lastStartBefore(lease: Lease, notAfter: number): number | null {
  return notAfter === Infinity ? null : notAfter - (endOf(lease) - lease.start);
}

export function closedAs(draft: Draft, entry: WaitlistEntry, status: EntryStatus): WaitlistEntry {
  return { ...entry, status, waitingFor: null, closedAt: draft.now, retry: null };
}

/** Returns the entry as it is once a lease has been booked or changed for it. */
export function grantedBy(entry: WaitlistEntry, { id, start, end }: Lease): WaitlistEntry {
  return { ...entry, lease: id, start, end, blockedBy: NONE };
}

/** Ends an entry's wait. A booking counts as a turn against the other entries of its holder. */
export function closeEntry(
  draft: Draft,
  entry: WaitlistEntry,
  status: Exclude<EntryStatus, 'waiting'>,
  reason: string | null = null,
): WaitlistEntry {
  const closed = draft.revise(
    'waitlist',
    { ...closedAs(draft, entry, status), reason },
    `waitlist.${status}`,
  );
  const lastTurn = status === 'booked' ? draft.state.seq : entry.lastTurn;
  const next = draft.state.waiters.oldestOf(turnTakerOf(entry));
  if (next && lastTurn > Math.max(next.lastTurn, next.serial)) draft.put('waitlist', { ...next, lastTurn });
  return closed;
}

/** Lapses an entry whose last chance has passed, and says whether it did. */
export function lapseIfLate(draft: Draft, entry: WaitlistEntry): boolean {
  if ((entry.lastChance ?? Infinity) >= draft.now) return false;
  const isExtension = entry.change !== null && entry.lastChance !== entry.start;
  const why = isExtension ? 'the end that it asked for has passed' : 'its start has passed';
  closeEntry(draft, entry, 'lapsed', entry.isEarliest ? 'no start is left before notAfter' : why);
  return true;
}
