// The ledger is the only way to read or change a site's records. This file is its interface, and open.ts
// implements it.

import type { AuditEntry } from '../model/audit.ts';
import { BOUNDS } from '../model/bounds.ts';
import type { Change, Records } from '../model/change.ts';
import type { DemandRow, UnmetRequest } from '../model/demand.ts';
import type { LogOutput, LogPage, LogSource } from '../model/job-log.ts';
import type { CapacitySplit, PastUse, UsageRow } from '../model/usage.ts';
import type { Upload } from '../model/wire/uploads.ts';
import type { Command } from '../scheduler/engine.ts';
import type { Step, View } from '../scheduler/state/draft.ts';
import type { Meter } from './meter.ts';
import type {
  AuditFilter,
  EventQuery,
  HistoryKind,
  HistoryQuery,
  LeaseScope,
  NoticeFilter,
  Page,
  PastUseQuery,
  ReportQuery,
  SplitQuery,
  UnmetPosition,
  UsageQuery,
} from './queries.ts';
import type { Cursors } from './tables/cursors.ts';
import type { Outbox } from './tables/outbox.ts';

/** Makes a retried request count once. The command's reply must then be JSON. */
export interface Idempotency<T> {
  /** Identifies the caller together with the key that they sent. */
  readonly key: string;
  /** A hash of the path and the body. A request with the same key and another hash is refused. */
  readonly fingerprint: string;
  /** Removes secrets from the copy of the reply that is stored. */
  readonly redact?: (reply: T) => T;
  /** Called if the reply is the stored one, so that nothing was done this time. */
  readonly onRepeat?: () => void;
}

export interface WriteRequest<T> {
  /**
   * Usually the caller's project. Groups take turns in a batch, so that one project's flood does not starve
   * another.
   */
  readonly queueGroup: string;
  /** Throws if the caller may not ask. It runs under the lock, before the command or a repeated reply. */
  readonly admit?: (view: View) => void;
  /** The command may be run more than once, so it must do nothing but change the draft. */
  readonly command: Command<T>;
  /** A record that the command names, to be fetched for `draft.find` if it has left memory. */
  readonly recall?: { readonly kind: HistoryKind; readonly id: string };
  /** The last so many seconds of a project's leased usage, or of everyone's, to be fetched for `draft.finished`. */
  readonly recallUsage?: { readonly project: string | null; readonly seconds: number } | undefined;
  readonly idempotency?: Idempotency<T>;
  /** Whether a site that is past `maxLiveLeases` takes this request all the same. It must add little. */
  readonly mayPassMemoryBound?: boolean | undefined;
}

/**
 * Hears that memory has reached the committed change `seq`, by way of `steps`. They are null if they are not
 * known, as after a reload. During the call, `peek` returns committed memory.
 */
export type Listener = (seq: number, steps: readonly Step[] | null) => void;

/** Every call rejects with an `unavailable` refusal if the database cannot be reached. */
export interface Ledger {
  readonly cursors: Cursors;
  readonly outbox: Outbox;
  readonly meter: Meter;
  /** Returns the number of writes that wait in this process. */
  queued(): number;
  /** Returns the same ledger, with its reads, queries and searches in one queue group. Groups take turns. */
  inQueueGroup(queueGroup: string): Ledger;
  /** Runs a search of many reads, once few enough others are under way. */
  search<T>(reads: () => Promise<T>): Promise<T>;
  /** Runs work that keeps a copy of the site in memory, once few enough others do. */
  withCopy<T>(reads: () => Promise<T>): Promise<T>;
  /** Runs `look` on memory that holds every change acknowledged before the call, and none that is uncommitted. */
  read<T>(look: (view: View) => T): Promise<T>;
  /**
   * Resolves once the command's changes are on disk. If the command throws, it rejects and nothing changes.
   */
  write<T>(request: WriteRequest<T>): Promise<T>;
  /**
   * Returns memory without asking the database. It may be stale or uncommitted, so use it only for hints,
   * such as the choice of a queue group.
   */
  peek(): View;
  /** Rejects with the cause if changes cannot be made, or the site's time stands still. It writes nothing. */
  requireReady(): Promise<void>;
  /** Does all that is due. It takes no lock and writes nothing when nothing is. */
  tick(): Promise<void>;
  /** Finds a lease, series or job, finished or not. */
  find<K extends HistoryKind>(kind: K, id: string): Promise<Records[K] | undefined>;
  /** Lists leases, series or jobs, finished or not. */
  list<K extends HistoryKind>(kind: K, query: HistoryQuery<K>): Promise<Page<Records[K]>>;
  /**
   * Lists the finished leases that end after `from`, latest first. A lease that was cancelled with no end
   * counts by its start.
   */
  finishedLeases(scope: LeaseScope, from: number, limit: number): Promise<Records['leases'][]>;
  /** Lists what finished leases had of some providers, by provider and then by start. */
  pastUse(query: PastUseQuery): Promise<PastUse[]>;
  /** Lists the providers on which a person held, or was assigned, a finished lease after `from`. */
  pastProviders(user: string, from: number): Promise<string[]>;
  /** Lists the changes that carry an event, in order. */
  events(query: EventQuery): Promise<Page<Change>>;
  /** Lists the changes that have a notice for one addressee. */
  notices(filter: NoticeFilter): Promise<Page<Change>>;
  /** Sums what was leased, used and borrowed, by project, user and resource class. */
  usage(query: UsageQuery): Promise<UsageRow[]>;
  /** Lists the changes that callers made. */
  audit(filter: AuditFilter): Promise<Page<AuditEntry>>;
  /** Keeps the requests that `requestsIn` finds as unmet demand, without locking the head. */
  recordUnmet(requestsIn: (view: View) => readonly UnmetRequest[]): Promise<void>;
  /** Lists what was refused or had to wait, in the order in which it was asked for. */
  unmet(query: ReportQuery, after: UnmetPosition | undefined, limit: number): Promise<UnmetRequest[]>;
  /** Sums the same requests by resource class and selector. */
  demand(query: ReportQuery): Promise<DemandRow[]>;
  /** Returns the mean leased, lent and idle amounts of one resource class in each time bucket. */
  splits(query: SplitQuery): Promise<CapacitySplit[]>;
  /**
   * Appends output to the log of the job that `sourceIn` finds, without locking the head. Returns how many
   * bytes of that source have been received.
   */
  appendLog(sourceIn: (view: View) => LogSource, output: LogOutput): Promise<number>;
  /** Reads a job's output, starting at the position `from`. */
  readLog(job: string, from: number, limit: number): Promise<LogPage>;
  /** Returns the position of the piece in which the last `bytes` bytes of a job's output begin. */
  findLogTail(job: string, bytes: number): Promise<number>;
  /** Stores a piece of a folder for the caller that `ownerIn` finds, without locking the head. */
  storeUpload(
    actor: string,
    ownerIn: (view: View) => string,
    upload: Pick<Upload, 'id' | 'bytes'>,
    data: string,
  ): Promise<Upload>;
  listUploads(owner: string): Promise<Upload[]>;
  /** Returns an upload's bytes in base64. */
  readUpload(id: string): Promise<string | undefined>;
  /** Returns false if the upload stays, because an unfinished job carries it. */
  deleteUpload(actor: string, upload: Upload): Promise<boolean>;
  /** Calls `listener` whenever memory reaches a later committed change. Returns a function that stops it. */
  subscribe(listener: Listener): () => void;
  /** Finishes what is queued, and refuses anything later. */
  close(): Promise<void>;
}

/** Reads every page of a list of leases, for a reply that is not paged. */
export async function listEveryLease(
  ledger: Pick<Ledger, 'list'>,
  filter: Pick<HistoryQuery<'leases'>, 'projects' | 'series'>,
): Promise<Records['leases'][]> {
  const leases: Records['leases'][] = [];
  for (let after: number | null = 0; after !== null; ) {
    const page: Page<Records['leases']> = await ledger.list('leases', {
      ...filter,
      after,
      limit: BOUNDS.pageSize,
    });
    leases.push(...page.items);
    after = page.next;
  }
  return leases;
}
