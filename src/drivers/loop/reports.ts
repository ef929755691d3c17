import type { Client } from '../../client/client.ts';
import { type Grant, type GrantReport, type GrantReports, LeaseholdError } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { forEachConcurrently } from './backend.ts';

const REPORTS_AT_ONCE = 16;
/** This many reports of the greatest length fit in one request's body. */
const REPORTS_PER_BATCH = 150;

type GrantCalls = ReturnType<Client['grants']>;
export type Reports = ReadonlyMap<Grant, GrantReport>;

/**
 * Whether a report tells the server something new. `present` for an upcoming grant is new only after a
 * failure.
 */
export function isUnreported(grant: Grant, { state, busy, checkpoint, message }: GrantReport): boolean {
  if (grant.want === 'upcoming' && state === 'present') return grant.state === 'failed';
  return (
    state !== grant.state ||
    (busy !== undefined && busy !== grant.busy) ||
    (checkpoint !== undefined && checkpoint !== grant.checkpoint) ||
    (state !== 'absent' && sanitizeMessage(message) !== (grant.message ?? undefined))
  );
}

/**
 * Makes a message acceptable to the API. It may quote a program's output, which can be too long or contain
 * stray bytes.
 */
function sanitizeMessage(message: string | undefined): string | undefined {
  return message?.slice(0, BOUNDS.textLength).replaceAll('\0', '').toWellFormed();
}

/** A `present` report names its grant's version, so that it confirms nothing that the driver has not seen. */
function itemsOf(reports: Reports): GrantReports['items'] {
  return Array.from(reports, ([{ id, version }, report]) => ({
    ...report,
    id,
    message: sanitizeMessage(report.message),
    ifVersion: report.state === 'present' ? version : undefined,
  }));
}

/**
 * Sends reports in batches. The server refuses a report on a grant that is over by now, and a `present` report
 * on a grant that has changed. Those are dropped, since the next pass sees the grant as it is.
 */
export async function sendReports(calls: GrantCalls, reports: Reports): Promise<void> {
  const items = itemsOf(reports);
  for (let from = 0; from < items.length; from += REPORTS_PER_BATCH)
    await calls.reportMany(items.slice(from, from + REPORTS_PER_BATCH));
}

/** Does what `sendReports` does, for an older server. Such a server takes no batches, and knows no `fault`. */
export async function sendReportsSingly(calls: GrantCalls, reports: Reports): Promise<void> {
  await forEachConcurrently(itemsOf(reports), REPORTS_AT_ONCE, ({ id, ifVersion, fault: _, ...report }) =>
    calls.report(id, report, { ifMatch: ifVersion }).catch((error: unknown) => {
      if (!(error instanceof LeaseholdError) || ![404, 409, 412].includes(error.status)) throw error;
    }),
  );
}
