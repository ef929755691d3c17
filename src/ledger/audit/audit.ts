import type { Database, Session } from '../database.ts';
import { journalName } from '../migrate.ts';
import { CAPACITY_CHECKS } from './capacity.ts';
import type { Check } from './check.ts';
import { GRANT_CHECKS } from './grants.ts';
import { INSIDE_CHECKS } from './inside.ts';
import { INTEGRITY_CHECKS } from './integrity.ts';
import { OVERDUE_CHECKS } from './overdue.ts';
import { PART_CHECKS } from './parts.ts';

const SHOWN_PER_CHECK = 20;

/** A breach of one of the promises, which are numbered in docs/architecture.md. */
export interface Finding {
  readonly promise: number;
  readonly detail: string;
}

async function findingsOf(snapshot: Session, { promise, query }: Check): Promise<Finding[]> {
  const rows = await snapshot.query<{ detail: string; total: number }>(
    `select detail, (count(*) over ())::float8 as total from (${query}) as found(detail)
     order by detail limit ${SHOWN_PER_CHECK}`,
  );
  const more = (rows[0]?.total ?? 0) - rows.length;
  const details = rows.map(({ detail }) => detail);
  return [...details, ...(more > 0 ? [`and ${more} more like that`] : [])].map((detail) => ({
    promise,
    detail,
  }));
}

/**
 * Checks the promises that the tables alone can show, as of the last change.
 *
 * The audit shares no code with the scheduler, so it does not share the scheduler's bugs. It reads one
 * snapshot without a lock, so it is safe while the site is served.
 */
export function auditTables(database: Database): Promise<Finding[]> {
  return database.transaction('snapshot', async (snapshot) => {
    const findings: Finding[] = [];
    await snapshot.query(`select set_config('timezone', 'UTC', true)`);
    const applied = await snapshot.query(`select from ${await journalName(snapshot)}`);
    for (const check of [
      ...CAPACITY_CHECKS,
      ...PART_CHECKS,
      ...INSIDE_CHECKS,
      ...GRANT_CHECKS,
      ...INTEGRITY_CHECKS,
      ...OVERDUE_CHECKS,
    ]) {
      if ((check.migrations ?? 1) <= applied.length) findings.push(...(await findingsOf(snapshot, check)));
    }
    return findings;
  });
}
