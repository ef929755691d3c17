// Decides whether a notice is still worth a mail, and how often mail is sent.

import type { Letter, LetterKind } from '../../model/delivery.ts';
import { idleReleaseAt, type Lease } from '../../model/lease.ts';
import { isClosing } from '../../model/lease-status.ts';
import { GISTS, type LeasePart, type StatusKind } from '../../model/notice.ts';
import { DAY, HOUR, MINUTE } from '../../model/time/durations.ts';
import { leaseEndsAt } from '../../scheduler/state/agenda.ts';
import type { View } from '../../scheduler/state/draft.ts';
import type { Told } from '../notices/readers.ts';

interface Rule {
  /** After one message, the next of the same letter waits this long. */
  readonly quietSeconds: number;
  /** For a warning, returns the time of the event that it warns of. */
  readonly deadlineOf?: (lease: Lease) => number | null;
  /**
   * An unsent notice is dropped at this age. A warning has no such limit, since it matters until its
   * deadline.
   */
  readonly keepSeconds: number;
}

export const RULES: Readonly<Record<LetterKind, Rule>> = {
  ready: { quietSeconds: HOUR, keepSeconds: DAY },
  degraded: { quietSeconds: HOUR, keepSeconds: DAY },
  warning: { quietSeconds: HOUR, keepSeconds: DAY },
  ending: { deadlineOf: ({ end }) => end, quietSeconds: 15 * MINUTE, keepSeconds: Infinity },
  idle: { deadlineOf: idleReleaseAt, quietSeconds: 15 * MINUTE, keepSeconds: Infinity },
  happenings: { quietSeconds: 30, keepSeconds: 7 * DAY },
};

/** Returns the gist that a letter would have for the lease as it is now, or null if its news is stale. */
export function currentGist(kind: StatusKind, { time }: Letter, part: LeasePart, now: number): string | null {
  const isOver = isClosing(part.lease) || leaseEndsAt(part.lease) <= now;
  return isOver || now >= time + RULES[kind].keepSeconds ? null : GISTS[kind](part);
}

/** Whether a happening is still news. A request that has been decided needs no approver. */
export function isWorthMailing({ state, now }: View, { kind, change }: Told): boolean {
  if (now >= change.time + RULES.happenings.keepSeconds) return false;
  return kind !== 'needs-approval' || state.records.waitlist.get(change.record.id)?.waitingFor === 'approval';
}

/**
 * Returns how long the next message of a kind must wait after one that is written now. For a warning, that is
 * at most half the time to its deadline, so that another can still be sent.
 */
export function quietSecondsAfter(kind: StatusKind, lease: Lease, now: number): number {
  const { quietSeconds, deadlineOf } = RULES[kind];
  return Math.min(quietSeconds, Math.floor(((deadlineOf?.(lease) ?? Infinity) - now) / 2));
}
