import type { Client } from '../../client/client.ts';
import { type Grant, type GrantReport, LeaseholdError } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { forEachConcurrently } from './backend.ts';

const REPORTS_AT_ONCE = 16;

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
    (state === 'failed' && sanitizeMessage(message) !== (grant.message ?? undefined))
  );
}

/**
 * Makes a message acceptable to the API. It may quote a program's output, which can be too long or contain
 * stray bytes.
 */
function sanitizeMessage(message: string | undefined): string | undefined {
  return message?.slice(0, BOUNDS.textLength).replaceAll('\0', '').toWellFormed();
}

/**
 * Sends reports. It drops a report on a grant that is over by now, and a `present` report on a grant that has
 * changed.
 */
export async function sendReports(
  grants: ReturnType<Client['grants']>,
  reports: ReadonlyMap<Grant, GrantReport>,
): Promise<void> {
  await forEachConcurrently(reports, REPORTS_AT_ONCE, async ([{ id, version }, report]) => {
    const ifMatch = report.state === 'present' ? version : undefined;
    await grants
      .report(id, { ...report, message: sanitizeMessage(report.message) }, { ifMatch })
      .catch((error: unknown) => {
        if (!(error instanceof LeaseholdError) || ![404, 409, 412].includes(error.status)) throw error;
      });
  });
}
