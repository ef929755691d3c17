import type { EventType, Records } from '../model/change.ts';
import type { Holder } from '../scheduler/state/lease-indexes.ts';

/** The kinds whose finished records are only in their tables. */
export type HistoryKind = 'leases' | 'series' | 'jobs';

export interface HistoryQuery<K extends HistoryKind> {
  /** Null for all projects. */
  readonly projects: readonly string[] | null;
  readonly statuses?: readonly Records[K]['status'][] | undefined;
  readonly name?: string | undefined;
  readonly idPrefix?: string | undefined;
  /** Those that this user made. Null for those that no person made. */
  readonly user?: string | null | undefined;
  /** Leases whose window overlaps this one. */
  readonly from?: number | undefined;
  readonly to?: number | undefined;
  /** Leases of this series. */
  readonly series?: string | undefined;
  /** Jobs inside this lease. */
  readonly lease?: string | undefined;
  /** Only the leases with a copy for this user. */
  readonly assignedTo?: string | undefined;
  /** A selector on the record's labels. */
  readonly where?: string | undefined;
  /** Of their creation. Default `oldest` first. */
  readonly order?: 'oldest' | 'newest' | undefined;
  /** Continues after the record with this serial. */
  readonly after?: number | undefined;
  readonly limit: number;
}

export interface LeaseScope extends Pick<HistoryQuery<'leases'>, 'projects' | 'assignedTo'> {
  readonly holder?: Holder;
}

export interface EventFilter {
  /** These projects' events and the providers'; null for all. */
  readonly projects: readonly string[] | null;
  /** In place of those, only what is about this driver's grants and providers. */
  readonly driver?: string | undefined;
  readonly types?: readonly EventType[] | undefined;
}

export interface EventQuery extends EventFilter {
  /** Left out, it starts at the oldest event that is kept. One that is pruned, or ahead of the log, is `gone`. */
  readonly after?: number | undefined;
  readonly limit: number;
}

export interface UsageQuery {
  /** Null for all projects. */
  readonly projects: readonly string[] | null;
  readonly from: number;
  readonly to: number;
  /** What is still going on is counted up to then. */
  readonly now: number;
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
  /** Each provider that has the class. It counts from `since`, and if it is down, only up to now. */
  readonly providers: readonly { name: string; size: number; since: number; down: boolean }[];
}
