import type { Cleaning } from './allocation.ts';
import type { HostProperty } from './blazar.ts';
import type { Feed, Invite, Token } from './credentials.ts';
import type { Subscription } from './delivery.ts';
import type { EventType } from './event-types.ts';
import type { Grant } from './grant.ts';
import { isUnfinishedJob, type Job } from './job.ts';
import { allocationsOf, assigneesOf, type Lease, type Series } from './lease.ts';
import { isUnfinishedLease } from './lease-status.ts';
import type { Notice } from './notice.ts';
import type { Project, User } from './people.ts';
import type { Maintenance, Provider } from './provider.ts';
import type { Setting } from './settings.ts';
import type { UsageInterval } from './usage.ts';
import { isSame } from './values/patch.ts';
import { isWaitingEntry, type WaitlistEntry } from './waitlist.ts';

/** Everything that is stored, by kind. Records are immutable, plain JSON. */
export interface Records {
  projects: Project;
  settings: Setting;
  users: User;
  tokens: Token;
  invites: Invite;
  feeds: Feed;
  providers: Provider;
  properties: HostProperty;
  series: Series;
  leases: Lease;
  waitlist: WaitlistEntry;
  cleanings: Cleaning;
  maintenance: Maintenance;
  jobs: Job;
  grants: Grant;
  /** This kind and its table keep the name under which they are stored. */
  stints: UsageInterval;
  subscriptions: Subscription;
}

export type Kind = keyof Records;

/** The kinds in the order in which they are loaded. A record refers only to records of earlier kinds. */
export const KINDS: readonly Kind[] = [
  'projects',
  'settings',
  'users',
  'tokens',
  'invites',
  'feeds',
  'providers',
  'properties',
  'series',
  'leases',
  'waitlist',
  'cleanings',
  'maintenance',
  'jobs',
  'grants',
  'stints',
  'subscriptions',
];

/** A record as it is after a write. If it was `removed`, this is the record as it last was. */
export type Write<K extends Kind = Kind> = {
  [P in K]: { readonly kind: P; readonly record: Records[P]; readonly removed: boolean };
}[K];

/** Whose a lease was, and when. It has only the fields that a change has altered. */
export interface PreviousTerms extends Partial<Pick<Lease, 'user' | 'start' | 'end'>> {
  readonly assignees?: readonly string[];
}

/** One entry of the change log. Callers see only the entries that have an `event`. */
export type Change<K extends Kind = Kind> = Write<K> & {
  readonly seq: number;
  readonly time: number;
  readonly actor: string;
  /** Why the actor made the change, in their own words. */
  readonly reason: string | null;
  readonly event: EventType | null;
  /**
   * The providers that the record was on before this change and has now left. It is set only with an event.
   */
  readonly vacated: readonly string[] | null;
  /** What a lease was before this change, where that concerns people. It is set only with an event. */
  readonly previous: PreviousTerms | null;
  /** Who is told of this change, and what. It is set only with an event. */
  readonly notices: readonly Notice[] | null;
};

export function keyOf(record: Records[Kind]): string {
  return 'id' in record ? record.id : record.name;
}

const always = (): boolean => true;

/** Whether a record of each kind belongs in memory. A finished one is only in its table. */
const IS_LIVE: { readonly [K in Kind]: (record: Records[K]) => boolean } = {
  projects: always,
  settings: always,
  users: always,
  tokens: always,
  invites: always,
  feeds: always,
  providers: always,
  properties: always,
  series: ({ status }) => status === 'ongoing',
  leases: isUnfinishedLease,
  waitlist: isWaitingEntry,
  cleanings: always,
  maintenance: always,
  jobs: isUnfinishedJob,
  grants: always,
  stints: ({ keepUntil, end }) => keepUntil !== null || end === null,
  subscriptions: always,
};

export function isLive<K extends Kind>({ kind, record, removed }: Write<K>): boolean {
  return !removed && IS_LIVE[kind](record);
}

/** Returns the names of the providers that a lease, job or grant is on. */
export function providersUsedBy({ kind, record }: Write): string[] {
  if (kind === 'grants') return [record.allocation.provider];
  const allocations =
    kind === 'leases' ? allocationsOf(record) : kind === 'jobs' ? record.run?.allocations : undefined;
  return allocations?.map(({ provider }) => provider) ?? [];
}

/**
 * Returns the providers that a record was on before a write and is not on after it, or null if there are
 * none.
 */
export function vacatedBy(write: Write, previous: Write): string[] | null {
  if (previous.removed) return null;
  const vacated = new Set(providersUsedBy(previous));
  for (const name of providersUsedBy(write)) vacated.delete(name);
  return vacated.size > 0 ? [...vacated] : null;
}

/** Returns the terms of a lease that a write has altered, as they were, or null if it has altered none. */
export function previousTermsOf(write: Write, previous: Write): PreviousTerms | null {
  if (write.kind !== 'leases' || previous.kind !== 'leases' || previous.removed) return null;
  const [before, after] = [previous.record, write.record];
  const isHandedOut =
    before.reservations !== after.reservations && !isSame(assigneesOf(before), assigneesOf(after));
  const terms = {
    ...(before.user !== after.user && { user: before.user }),
    ...(before.start !== after.start && { start: before.start }),
    ...(before.end !== after.end && { end: before.end }),
    ...(isHandedOut && { assignees: assigneesOf(before) }),
  };
  return Object.keys(terms).length > 0 ? terms : null;
}
