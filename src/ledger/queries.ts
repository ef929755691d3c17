// The arguments and results of the ledger's queries, which read the tables and not memory.

import type { Collection } from '../model/audit.ts';
import type { Records } from '../model/change.ts';
import type { UnmetRequest } from '../model/demand.ts';
import type { EventType } from '../model/event-types.ts';
import type { NoticeKind } from '../model/notice.ts';
import type { WaitingFor } from '../model/waitlist.ts';
import type { Holder } from '../scheduler/state/lease-indexes.ts';

/** The kinds whose finished records are only in their tables. */
export type HistoryKind = 'leases' | 'series' | 'jobs' | 'waitlist';

export interface HistoryQuery<K extends HistoryKind> {
  /** Null for all projects. */
  readonly projects: readonly string[] | null;
  readonly statuses?: readonly Records[K]['status'][] | undefined;
  readonly name?: string | undefined;
  readonly idPrefix?: string | undefined;
  /** Keeps the records that this user made. Null keeps those that no person made. */
  readonly user?: string | null | undefined;
  /** Keeps the leases whose window overlaps the one from `from` to `to`. */
  readonly from?: number | undefined;
  readonly to?: number | undefined;
  /** Keeps the leases of this series. */
  readonly series?: string | undefined;
  /** Keeps the entries that wait for this. */
  readonly waitingFor?: WaitingFor | undefined;
  /** Keeps the jobs inside this lease, or the entries about it. */
  readonly lease?: string | undefined;
  /** Keeps the leases that have a copy assigned to this user. */
  readonly assignedTo?: string | undefined;
  /** A selector on the record's labels. */
  readonly where?: string | undefined;
  /** Sorts by the time of creation. The default is `oldest` first. */
  readonly order?: 'oldest' | 'newest' | undefined;
  /** Continues after the record with this serial. */
  readonly after?: number | undefined;
  readonly limit: number;
}

export interface LeaseScope extends Pick<HistoryQuery<'leases'>, 'projects' | 'assignedTo'> {
  readonly holder?: Holder;
}

export interface EventFilter {
  /** Keeps the events of these projects and of all providers. Null keeps every event. */
  readonly projects: readonly string[] | null;
  /** Keeps only the events about this driver's grants and providers. It overrides `projects`. */
  readonly driver?: string | undefined;
  readonly types?: readonly EventType[] | undefined;
  /** Keeps only the events of which someone is told. */
  readonly hasNotices?: boolean | undefined;
}

export interface EventQuery extends EventFilter {
  /**
   * By default the page starts at the oldest event that is kept. A `seq` that has been pruned, or is ahead of
   * the log, is refused as `gone`.
   */
  readonly after?: number | undefined;
  readonly limit: number;
}

export interface NoticeFilter {
  /** The addressee, as in `Notice.to`. */
  readonly to: string;
  readonly kinds?: readonly NoticeKind[] | undefined;
  readonly order: 'oldest' | 'newest';
  /** The page starts beyond this change, in that order. */
  readonly after?: number | undefined;
  readonly limit: number;
}

export interface ReportQuery {
  /** Null for all projects. */
  readonly projects: readonly string[] | null;
  readonly from: number;
  readonly to: number;
  /** What is still going on is counted up to this time. */
  readonly now: number;
}

export interface UsageQuery extends ReportQuery {
  /** The keys of the labels to split by: of the provider, and of the lease or job. */
  readonly providerLabel?: string | undefined;
  readonly label?: string | undefined;
}

export type UnmetPosition = Pick<UnmetRequest, 'askedAt' | 'id'>;

export interface AuditFilter {
  readonly actor?: string | undefined;
  readonly kind?: Collection | undefined;
  readonly key?: string | undefined;
  readonly from?: number | undefined;
  readonly to?: number | undefined;
  readonly order?: 'oldest' | 'newest' | undefined;
  /** Continues after the entry at this position. */
  readonly after?: number | undefined;
  readonly limit: number;
}

export interface Page<T> {
  readonly items: readonly T[];
  /** The `after` of the next page, or null at the end. */
  readonly next: number | null;
  /** The items reflect at least every change up to this one. */
  readonly seq: number;
}

export interface SplitQuery {
  readonly className: string;
  /** The edges of the buckets, rising. */
  readonly edges: readonly number[];
  readonly now: number;
  /**
   * The providers that have the class. Each counts from `since`. One that is down counts only up to `now`.
   */
  readonly providers: readonly { name: string; size: number; since: number; down: boolean }[];
}

export interface PastUseQuery {
  /** The result follows this order. */
  readonly providers: readonly string[];
  readonly from: number;
  readonly to: number;
  /** The person for whom `isAssigned` is answered. */
  readonly user: string | null;
  readonly limit: number;
}
