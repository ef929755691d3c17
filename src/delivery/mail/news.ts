import type { Letter, LetterKind } from '../../model/delivery.ts';
import { idleReleaseAt, type Lease } from '../../model/lease.ts';
import { HOUR, MINUTE } from '../../model/time/durations.ts';
import { leaseEndsAt } from '../../scheduler/state/agenda.ts';
import type { Reader } from './readers.ts';

interface Rule {
  /** What there is to tell a reader, as `Letter.gist`, or null if there is nothing. */
  readonly gistOf: (reader: Reader) => string | null;
  /** After one message, the next of its kind about the same lease waits this long. */
  readonly quietSeconds: number;
  /** When what it warns of happens. */
  readonly deadlineOf?: (lease: Lease) => number | null;
  /** It is dropped at this age. A warning has no such age: it holds until what it warns of. */
  readonly keepSeconds: number;
}

export function brokenProviders({ allocations }: Reader): string[] {
  return [...new Set(allocations.flatMap(({ broken, provider }) => (broken ? provider : [])))].sort();
}

export const RULES: Readonly<Record<LetterKind, Rule>> = {
  ready: {
    gistOf: ({ lease: { status } }) => (status === 'active' ? status : null),
    quietSeconds: HOUR,
    keepSeconds: 24 * HOUR,
  },
  degraded: {
    gistOf: (reader) => brokenProviders(reader).join() || null,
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
export function currentGist({ kind, time }: Letter, reader: Reader, now: number): string | null {
  const { lease } = reader;
  const { gistOf, keepSeconds } = RULES[kind];
  const isOver = lease.status === 'ending' || leaseEndsAt(lease) <= now;
  return isOver || now >= time + keepSeconds ? null : gistOf(reader);
}

/** How long the next message of a kind waits after one that is written now. A warning leaves time for the next. */
export function quietSecondsAfter(kind: LetterKind, lease: Lease, now: number): number {
  const { quietSeconds, deadlineOf } = RULES[kind];
  return Math.min(quietSeconds, Math.floor(((deadlineOf?.(lease) ?? Infinity) - now) / 2));
}
