// Loads the records that belong in memory from one snapshot of the tables.

import { type SQL, sql } from 'drizzle-orm';
import { KINDS, type Kind, type Records, type Write } from '../../model/change.ts';
import { LEASE_WEIGHT } from '../../model/memory-weight.ts';
import type { Session } from '../database.ts';
import { interned } from '../intern.ts';
import { UNFINISHED } from '../schema/holdings.ts';
import { run, selectRecords, TABLES } from './mapping.ts';

const FETCH_ROWS = 1000;

/** The condition for the rows that belong in memory, as `isLive` has it. Null means all rows of the table. */
const LIVE_ROWS: Readonly<Record<Kind, SQL | null>> = {
  projects: null,
  settings: null,
  users: null,
  tokens: null,
  invites: null,
  feeds: null,
  providers: null,
  properties: null,
  series: UNFINISHED.series,
  leases: UNFINISHED.leases,
  waitlist: UNFINISHED.waitlist,
  cleanings: null,
  maintenance: null,
  jobs: UNFINISHED.jobs,
  grants: null,
  stints: UNFINISHED.stints,
  subscriptions: null,
};

/** Returns a lower bound on the weight of the live records, without fetching them. */
export async function minimumLiveWeight(snapshot: Session): Promise<number> {
  const parts = KINDS.map(
    (kind) =>
      sql`select length(live::text) from ${TABLES[kind]} as live where ${LIVE_ROWS[kind] ?? sql`true`}`,
  );
  const [row] = await run<{ weight: number | null }>(
    snapshot,
    sql`select sum(greatest(length / 2, ${LEASE_WEIGHT}::int))::float8 as weight from (${sql.join(parts, sql` union all `)}) as records`,
  );
  return row?.weight ?? 0;
}

/**
 * Yields the pages of the SQL cursor `live`. It always asks for one page ahead, so that the database works
 * while this process does.
 */
async function* pagesOf(snapshot: Session, pageRows: number): AsyncGenerator<Records[Kind][]> {
  const fetchPage = (): Promise<Records[Kind][]> => {
    const page = snapshot.query<Records[Kind]>(`fetch ${pageRows} from live`);
    // The page after the last is never awaited. If it fails, the transaction fails too.
    page.catch(() => {});
    return page;
  };
  for (let page = fetchPage(), isFull = true; isFull; ) {
    const next = fetchPage();
    const records = await page;
    yield records;
    isFull = records.length === pageRows;
    page = next;
  }
}

/**
 * Calls `take` with every live record, each after the records that it refers to. Only a few rows are held at
 * a time.
 */
export async function readLiveRecords(
  snapshot: Session,
  take: (write: Write) => void,
  pageRows = FETCH_ROWS,
): Promise<void> {
  for (const kind of KINDS) {
    const live = LIVE_ROWS[kind] ? sql`where ${LIVE_ROWS[kind]} order by ${TABLES[kind]}.serial` : sql``;
    await run(
      snapshot,
      sql`declare live no scroll cursor for ${sql.raw(selectRecords(TABLES[kind]))} ${live}`,
    );
    for await (const records of pagesOf(snapshot, pageRows))
      for (const record of records) take(interned({ kind, record, removed: false } as Write));
    await snapshot.query('close live');
  }
}
