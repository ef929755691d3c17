import { decodeText } from '../../importers/decode.ts';
import { ParseError } from '../../model/refusal.ts';
import { readCsvJobs, readCsvLeases } from './csv.ts';
import type { TraceOptions } from './sheet.ts';
import { hasNumberedFields, readLwf, readSwf, type SwfUnit } from './swf-lwf.ts';
import { Skipped, type Trace, type TraceJob, type TraceLease } from './trace.ts';

/**
 * Reads jobs from SWF or a table, whichever the content is. It reads the whole file or throws an ImportError.
 */
export function readJobs(bytes: Uint8Array, options: TraceOptions, swfUnit: SwfUnit): Trace<TraceJob> {
  const { text } = decodeText(bytes);
  return hasNumberedFields(text) ? readSwf(text, swfUnit) : readCsvJobs(text, options);
}

/**
 * Reads leases from LWF or a table, whichever the content is. It reads the whole file or throws an
 * ImportError.
 */
export function readLeases(bytes: Uint8Array, options: TraceOptions): Trace<TraceLease> {
  const { text } = decodeText(bytes);
  return hasNumberedFields(text) ? readLwf(text) : readCsvLeases(text, options);
}

/** An end of the range: a date, or a time since the traces began. */
export type Bound = { readonly date: number } | { readonly afterSeconds: number };

interface Selection {
  readonly from?: Bound | undefined;
  readonly to?: Bound | undefined;
  /** Whether to loop the jobs, whatever their times, so that some are always waiting. */
  readonly keepFull: boolean;
}

/** Several traces on one clock, each list in order of submission. */
export interface Workload {
  readonly dated: boolean;
  readonly start: number;
  /** The end of the replay, or Infinity to go on until everything has ended. */
  readonly end: number;
  readonly keepFull: boolean;
  readonly jobs: Trace<TraceJob>;
  readonly leases: Trace<TraceLease>;
}

const OUT_OF_RANGE = 'outside the range';

function shiftLease(lease: TraceLease, seconds: number): TraceLease {
  const { submit, start, end, releasedAt, latestStart } = lease;
  return {
    ...lease,
    submit: submit + seconds,
    start: start + seconds,
    end: end + seconds,
    releasedAt: releasedAt === null ? null : releasedAt + seconds,
    latestStart: latestStart === undefined ? undefined : latestStart + seconds,
  };
}

function shiftJob(job: TraceJob, seconds: number): TraceJob {
  return { ...job, submit: job.submit + seconds };
}

function merged<T extends { submit: number }>(
  traces: readonly Trace<T>[],
  onClock: (item: T) => T,
  reasonToSkip: (item: T) => string | null,
): Trace<T> {
  const skipped = new Skipped();
  const items: T[] = [];
  for (const trace of traces) {
    for (const [reason, count] of trace.skipped) skipped.add(reason, count);
    for (const item of trace.dated ? trace.items : trace.items.map(onClock)) {
      const reason = reasonToSkip(item);
      if (reason) skipped.add(reason);
      else items.push(item);
    }
  }
  return {
    dated: traces.some(({ dated }) => dated),
    items: items.sort((a, b) => a.submit - b.submit),
    skipped,
  };
}

/** Returns the first date in these traces, or Infinity if they have none. */
function firstDate(traces: readonly Trace<{ submit: number }>[]): number {
  const items = traces.flatMap(({ dated, items }) => (dated ? items : []));
  return items.reduce((first, { submit }) => Math.min(first, submit), Infinity);
}

function lastEnd(leases: readonly TraceLease[]): number {
  if (leases.length === 0) throw new ParseError('--keep-full would never end; give --to, or some leases');
  return leases.reduce((last, { end, releasedAt }) => Math.max(last, releasedAt ?? end), -Infinity);
}

/**
 * Puts traces on one clock. A trace without dates begins at --from if that is a date, and otherwise at the
 * first date in the other traces.
 */
export function workloadOf(
  jobTraces: readonly Trace<TraceJob>[],
  leaseTraces: readonly Trace<TraceLease>[],
  { from, to, keepFull }: Selection,
): Workload {
  const first = firstDate(keepFull ? leaseTraces : [...jobTraces, ...leaseTraces]);
  const fromDate = from && 'date' in from ? from.date : null;
  const dated = first < Infinity || fromDate !== null;
  if (!dated && to && 'date' in to)
    throw new ParseError('--to is a date, and the traces have none; give a length such as 7d');
  const origin = fromDate ?? (dated ? first : 0);
  const timeOf = (bound: Bound): number => ('date' in bound ? bound.date : origin + bound.afterSeconds);
  const start = from ? timeOf(from) : origin;
  const until = to ? timeOf(to) : Infinity;
  if (until <= start) throw new ParseError('--to must come after --from, and after the traces begin');
  const outside = (time: number): string | null =>
    (from && time < start) || time >= until ? OUT_OF_RANGE : null;
  const leases = merged(
    leaseTraces,
    (lease) => shiftLease(lease, origin),
    (lease) =>
      outside(lease.start) ??
      (lease.end <= Math.max(lease.start, lease.submit) ? 'ends before it begins' : null),
  );
  const jobs = merged(
    jobTraces,
    (job) => shiftJob(job, origin),
    (job) => (keepFull ? (job.runSeconds === 0 ? 'no run time' : null) : outside(job.submit)),
  );
  return { dated, start, end: keepFull && !to ? lastEnd(leases.items) : until, keepFull, jobs, leases };
}
