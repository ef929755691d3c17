import type { Allocation } from '../../model/allocation.ts';
import type { Letter, LetterKind } from '../../model/delivery.ts';
import { allocationsOf, idleReleaseAt, type Lease } from '../../model/lease.ts';
import { isClosing, isUsable } from '../../model/lease-status.ts';
import { rolesOf } from '../../model/people.ts';
import { HOUR, MINUTE } from '../../model/time/durations.ts';
import { groupBy } from '../../model/values/lists.ts';
import { personCaller } from '../../scheduler/access/callers.ts';
import { canSee } from '../../scheduler/access/rights.ts';
import { leaseEndsAt } from '../../scheduler/state/agenda.ts';
import type { View } from '../../scheduler/state/draft.ts';

/** Someone who is mailed about a lease. */
export interface Recipient {
  readonly user: string;
  readonly address: string;
  readonly isHolder: boolean;
  readonly lease: Lease;
  /** All of the lease's for its holder, and for anyone else only those of the copies that were handed to them. */
  readonly allocations: readonly Allocation[];
}

/** Its holder and its assignees, less those who have no address or are disabled, and a holder who has left its project. */
export function recipientsOf({ state }: View, lease: Lease): Recipient[] {
  const handedOut = lease.reservations.flatMap(({ assignTo, allocations }) =>
    assignTo ? allocations.map((allocation) => ({ name: assignTo[allocation.copy], allocation })) : [],
  );
  const shares = groupBy(handedOut, ({ name }) => name);
  return [...new Set([lease.user, ...shares.keys()])].flatMap((name) => {
    const user = name ? state.records.users.get(name) : undefined;
    if (!user?.email || user.disabled) return [];
    const isHolder = lease.user === name && canSee(personCaller(user, rolesOf(user)), lease);
    const allocations = isHolder
      ? allocationsOf(lease)
      : shares.get(user.name)?.map((each) => each.allocation);
    return allocations ? { user: user.name, address: user.email, isHolder, lease, allocations } : [];
  });
}

interface Rule {
  /** What there is to tell a reader, as `Letter.gist`, or null if there is nothing. */
  readonly gistOf: (recipient: Recipient) => string | null;
  /** After one message, the next of its kind about the same lease waits this long. */
  readonly quietSeconds: number;
  /** When what it warns of happens. */
  readonly deadlineOf?: (lease: Lease) => number | null;
  /** It is dropped at this age. A warning has no such age: it holds until what it warns of. */
  readonly keepSeconds: number;
}

export function brokenProviders({ allocations }: Recipient): string[] {
  return [...new Set(allocations.flatMap(({ broken, provider }) => (broken ? provider : [])))].sort();
}

export const RULES: Readonly<Record<LetterKind, Rule>> = {
  ready: {
    gistOf: ({ lease }) => (isUsable(lease) ? lease.status : null),
    quietSeconds: HOUR,
    keepSeconds: 24 * HOUR,
  },
  degraded: {
    gistOf: (recipient) => brokenProviders(recipient).join() || null,
    quietSeconds: HOUR,
    keepSeconds: 24 * HOUR,
  },
  ending: {
    gistOf: ({ lease: { end, warnedEnd } }) => (end !== null && end === warnedEnd ? String(end) : null),
    deadlineOf: ({ end }) => end,
    quietSeconds: 15 * MINUTE,
    keepSeconds: Infinity,
  },
  idle: {
    gistOf: ({ lease }) =>
      lease.idleWarnedAt !== null && idleReleaseAt(lease) !== null ? String(lease.idleWarnedAt) : null,
    deadlineOf: idleReleaseAt,
    quietSeconds: 15 * MINUTE,
    keepSeconds: Infinity,
  },
};

/** What a letter would say of the lease as it is now, or null if its news is stale. */
export function currentGist({ kind, time }: Letter, recipient: Recipient, now: number): string | null {
  const { lease } = recipient;
  const { gistOf, keepSeconds } = RULES[kind];
  const isOver = isClosing(lease) || leaseEndsAt(lease) <= now;
  return isOver || now >= time + keepSeconds ? null : gistOf(recipient);
}

/** How long the next message of a kind waits after one that is written now. A warning leaves time for the next. */
export function quietSecondsAfter(kind: LetterKind, lease: Lease, now: number): number {
  const { quietSeconds, deadlineOf } = RULES[kind];
  return Math.min(quietSeconds, Math.floor(((deadlineOf?.(lease) ?? Infinity) - now) / 2));
}
