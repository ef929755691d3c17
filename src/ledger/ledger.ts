import type { Change, Records } from '../model/change.ts';
import type { LogOutput, LogPage, LogSource } from '../model/job-log.ts';
import type { CapacitySplit, UsageRow } from '../model/usage.ts';
import type { Command } from '../scheduler/engine.ts';
import type { View } from '../scheduler/state/draft.ts';
import type { Meter } from './meter.ts';
import type {
  EventQuery,
  HistoryKind,
  HistoryQuery,
  LeaseScope,
  Page,
  SplitQuery,
  UsageQuery,
} from './queries.ts';
import type { Cursors } from './tables/cursors.ts';
import type { Outbox } from './tables/outbox.ts';

/** Makes a retried request count once. The command's reply must then be JSON. */
export interface Idempotency<T> {
  /** The caller and their key. */
  readonly key: string;
  /** A hash of the path and the body. Another one under the same key is refused. */
  readonly fingerprint: string;
  /** What to keep of the reply, where it holds a secret. */
  readonly redact?: (reply: T) => T;
}

export interface WriteRequest<T> {
  /** Lanes take turns in a batch, so that one project's flood does not starve another. */
  readonly queueGroup: string;
  /** Throws if the caller may not ask. It runs under the lock, before the command or a repeated reply. */
  readonly admit?: (view: View) => void;
  /** May be run more than once, so it does nothing but change the draft. */
  readonly command: Command<T>;
  /** A record that the command names, to be fetched for `draft.find` if it has left memory. */
  readonly recall?: { readonly kind: HistoryKind; readonly id: string };
  readonly idempotency?: Idempotency<T>;
}

/** The site's one path to its truth. Every call rejects with an `unavailable` refusal if the database is away. */
export interface Ledger {
  readonly cursors: Cursors;
  readonly outbox: Outbox;
  readonly meter: Meter;
  /** How many writes wait in this process. */
  queued(): number;
  /** The same ledger, for one project's reads, queries and searches. They take turns with those of other lanes. */
  inQueueGroup(queueGroup: string): Ledger;
  /** Runs a search of many reads, once few enough others are under way. */
  search<T>(reads: () => Promise<T>): Promise<T>;
  /** Runs `look` on memory that holds every change acknowledged before the call, and none that is uncommitted. */
  read<T>(look: (view: View) => T): Promise<T>;
  /** Resolves once the command's changes are on disk; rejects, with nothing changed, if the command throws. */
  write<T>(request: WriteRequest<T>): Promise<T>;
  /** Memory as it is, with no round trip: possibly stale or uncommitted, so only for hints such as a lane. */
  peek(): View;
  /** Does all that is due. It takes no lock and writes nothing when nothing is. */
  tick(): Promise<void>;
  /** A lease, series or job, finished or not. */
  find<K extends HistoryKind>(kind: K, id: string): Promise<Records[K] | undefined>;
  /** Leases, series or jobs, finished or not. */
  list<K extends HistoryKind>(kind: K, query: HistoryQuery<K>): Promise<Page<Records[K]>>;
  /** The finished leases that end last, after `from`. One that was cancelled with no end counts by its start. */
  finishedLeases(scope: LeaseScope, from: number, limit: number): Promise<Records['leases'][]>;
  /** The changes that carry an event, in order. */
  events(query: EventQuery): Promise<Page<Change>>;
  /** What was leased, used and borrowed, by project, user and class. */
  usage(query: UsageQuery): Promise<UsageRow[]>;
  /** The mean leased, lent and idle amounts of one class in each bucket. */
  splits(query: SplitQuery): Promise<CapacitySplit[]>;
  /** Adds to the log of the job that `sourceIn` finds, without the lock. Returns how far that source has come. */
  appendLog(sourceIn: (view: View) => LogSource, output: LogOutput): Promise<number>;
  /** A job's output, from a position in it on. */
  readLog(job: string, from: number, limit: number): Promise<LogPage>;
  /** The position of the piece in which the last so many bytes of a job's output begin. */
  findLogTail(job: string, bytes: number): Promise<number>;
  /** Calls `listener` whenever memory reaches a later committed change. Returns a function that stops it. */
  subscribe(listener: (seq: number) => void): () => void;
  /** Finishes what is queued, and refuses anything later. */
  close(): Promise<void>;
}
