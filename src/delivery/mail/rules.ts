// Decides who is mailed about a lease, whether there is anything to tell them, and how often.

import type { Allocation } from '../../model/allocation.ts';
import type { Letter, LetterKind } from '../../model/delivery.ts';
import type { Warning } from '../../model/holding.ts';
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
  /** The holder gets all of the lease's allocations. An assignee gets only those of their own copies. */
  readonly allocations: readonly Allocation[];
}

/**
 * Returns a lease's holder and its assignees. It leaves out:
 * - users who have no address or are disabled
 * - a holder who has left the lease's project, unless they are also an assignee
 */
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
  /**
   * Returns a key for what there is to tell the recipient, or null if there is nothing. It is stored as
   * `Letter.gist`, so that the same news is not sent twice.
   */
  readonly gistOf: (recipient: Recipient) => string | null;
  /** After one message, the next of its kind about the same lease waits this long. */
  readonly quietSeconds: number;
  /** For a warning, returns the time of the event that it warns of. */
  readonly deadlineOf?: (lease: Lease) => number | null;
  /**
   * An unsent letter is dropped at this age. A warning has no such limit, since it matters until its
   * deadline.
   */
  readonly keepSeconds: number;
}

export function brokenProviders({ allocations }: Recipient): string[] {
  return [...new Set(allocations.flatMap(({ broken, provider }) => (broken ? provider : [])))].sort();
}

export function warningsFor({ lease, allocations }: Recipient): Warning[] {
  return lease.warnings.filter((warning) =>
    allocations.some(({ provider }) => provider === warning.provider),
  );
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
  warning: {
    gistOf: (recipient) =>
      warningsFor(recipient)
        .map(({ provider, kind, until }) => `${provider} ${kind} ${until}`)
        .join() || null,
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

/** Returns the gist that a letter would have for the lease as it is now, or null if its news is stale. */
export function currentGist({ kind, time }: Letter, recipient: Recipient, now: number): string | null {
  const { lease } = recipient;
  const { gistOf, keepSeconds } = RULES[kind];
  const isOver = isClosing(lease) || leaseEndsAt(lease) <= now;
  return isOver || now >= time + keepSeconds ? null : gistOf(recipient);
}

/**
 * Returns how long the next message of a kind must wait after one that is written now. For a warning, that is
 * at most half the time to its deadline, so that another can still be sent.
 */
export function quietSecondsAfter(kind: LetterKind, lease: Lease, now: number): number {
  const { quietSeconds, deadlineOf } = RULES[kind];
  return Math.min(quietSeconds, Math.floor(((deadlineOf?.(lease) ?? Infinity) - now) / 2));
}
