// A notice tells one person, or one project, of a change that concerns them. It is stored with that change.

import type { Allocation } from './allocation.ts';
import type { Holding, Warning } from './holding.ts';
import { allocationsOf, idleReleaseAt, type Lease } from './lease.ts';
import { isUsable } from './lease-status.ts';
import { groupBy } from './values/lists.ts';

/** These notices say how a lease is. Their news can go stale, and a later one of a kind replaces the one before. */
export const STATUS_KINDS = ['ready', 'ending', 'idle', 'degraded', 'warning'] as const;

/** These notices say what has happened to a lease, a job or an entry of the waitlist. */
export const HAPPENING_KINDS = [
  ...([
    'booked',
    'cancelled',
    'ended',
    'moved',
    'moved-up',
    'transferred',
    'handed-out',
    'taken-back',
  ] as const),
  'job-ended',
  ...(['displaced', 'needs-approval', 'entry-approved', 'entry-booked'] as const),
  ...(['entry-declined', 'entry-withdrawn', 'entry-lapsed'] as const),
] as const;

export const NOTICE_KINDS = [...STATUS_KINDS, ...HAPPENING_KINDS] as const;

export type StatusKind = (typeof STATUS_KINDS)[number];
export type HappeningKind = (typeof HAPPENING_KINDS)[number];
export type NoticeKind = StatusKind | HappeningKind;

export interface Notice {
  readonly kind: NoticeKind;
  /** The addressee: a user's name, or `project:NAME`. */
  readonly to: string;
}

export function isStatusKind(kind: string): kind is StatusKind {
  return STATUS_KINDS.some((each) => each === kind);
}

/** No user's name has a colon. */
const PROJECT_PREFIX = 'project:';

/** Returns the addressee for a lease, job or entry. What no person holds is its project's concern. */
export function addresseeOf({ user, project }: Pick<Holding, 'user' | 'project'>): string {
  return user ?? PROJECT_PREFIX + project;
}

/** Returns the project that an addressee names, or null if it names a person. */
export function projectAddressedBy(to: string): string | null {
  return to.startsWith(PROJECT_PREFIX) ? to.slice(PROJECT_PREFIX.length) : null;
}

/** What one addressee has of a lease. */
export interface LeasePart {
  readonly lease: Lease;
  readonly isHolder: boolean;
  /** The holder has all of the lease's allocations. An assignee has only those of their own copies. */
  readonly allocations: readonly Allocation[];
}

/** Returns the part of each assignee, by name. */
export function assignedPartsOf(lease: Lease): Map<string, LeasePart> {
  const handedOut = lease.reservations.flatMap(({ assignTo, allocations }) =>
    allocations.flatMap((allocation) => {
      const name = assignTo?.[allocation.copy];
      return name ? { name, allocation } : [];
    }),
  );
  return new Map(
    Array.from(
      groupBy(handedOut, ({ name }) => name),
      ([name, own]) => [name, { lease, isHolder: false, allocations: own.map((each) => each.allocation) }],
    ),
  );
}

export function holdersPartOf(lease: Lease): LeasePart {
  return { lease, isHolder: true, allocations: allocationsOf(lease) };
}

export function brokenProviders({ allocations }: LeasePart): string[] {
  return [...new Set(allocations.flatMap(({ broken, provider }) => (broken ? provider : [])))].sort();
}

export function warningsFor({ lease, allocations }: LeasePart): Warning[] {
  return lease.warnings.filter((warning) =>
    allocations.some(({ provider }) => provider === warning.provider),
  );
}

/**
 * For each kind, returns a key for what there is to tell, or null if there is nothing. Equal keys mean the same
 * news, which is not told twice.
 */
export const GISTS: Readonly<Record<StatusKind, (part: LeasePart) => string | null>> = {
  ready: ({ lease }) => (isUsable(lease) ? lease.status : null),
  degraded: (part) => brokenProviders(part).join() || null,
  warning: (part) =>
    warningsFor(part)
      .map(({ provider, kind, until }) => `${provider} ${kind} ${until}`)
      .join() || null,
  ending: ({ lease: { end, warnedEnd } }) => (end !== null && end === warnedEnd ? String(end) : null),
  idle: ({ lease }) =>
    lease.idleWarnedAt !== null && idleReleaseAt(lease) !== null ? String(lease.idleWarnedAt) : null,
};

/** Whether an event means that something has happened again, so that it is told even if its gist is the last one. */
export function isFreshEvent(event: string | null): boolean {
  return event === 'lease.active' || event === 'lease.degraded';
}
