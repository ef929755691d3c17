import { sql } from 'drizzle-orm';
import { KINDS, type Kind, type Records, type Write } from '../../model/change.ts';
import { LEASE_WEIGHT } from '../../model/weight.ts';
import type { Session } from '../database.ts';
import { leaned } from '../lean.ts';
import { UNFINISHED } from '../schema/holdings.ts';
import { run, selectRecords, TABLES } from './mapping.ts';

const FETCH_ROWS = 5000;

function hasHistory(kind: Kind): kind is keyof typeof UNFINISHED {
  return kind in UNFINISHED;
}

/** What the live records weigh at the least, found without fetching them. */
export async function leastWeight(snapshot: Session): Promise<number> {
  const parts = KINDS.map(
    (kind) =>
      sql`select length(live::text) from ${TABLES[kind]} as live where ${hasHistory(kind) ? UNFINISHED[kind] : sql`true`}`,
  );
  const [row] = await run<{ weight: number | null }>(
    snapshot,
    sql`select sum(greatest(length / 2, ${LEASE_WEIGHT}::int))::float8 as weight from (${sql.join(parts, sql` union all `)}) as records`,
  );
  return row?.weight ?? 0;
}

/** Hands over every live record, each after those that it refers to, holding few rows at a time. */
export async function readLiveRecords(
  snapshot: Session,
  take: (write: Write) => void,
  pageRows = FETCH_ROWS,
): Promise<void> {
  for (const kind of KINDS) {
    const live = hasHistory(kind) ? sql`where ${UNFINISHED[kind]} order by ${TABLES[kind]}.serial` : sql``;
    await run(
      snapshot,
      sql`declare live no scroll cursor for ${sql.raw(selectRecords(TABLES[kind]))} ${live}`,
    );
    let records: Records[Kind][];
    do {
      records = await snapshot.query(`fetch ${pageRows} from live`);
      for (const record of records) take(leaned({ kind, record, removed: false } as Write));
    } while (records.length === pageRows);
    await snapshot.query('close live');
  }
}
