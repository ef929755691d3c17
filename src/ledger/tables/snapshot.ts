import { sql } from 'drizzle-orm';
import { KINDS, type Kind, type Records, type Write } from '../../model/change.ts';
import type { Session } from '../database.ts';
import { UNFINISHED } from '../schema/holdings.ts';
import { run, selectRecords, TABLES } from './mapping.ts';

const FETCH_ROWS = 5000;

function hasHistory(kind: Kind): kind is keyof typeof UNFINISHED {
  return kind in UNFINISHED;
}

/** Hands over every live record, each after those that it refers to, holding few rows at a time. */
export async function readLiveRecords(snapshot: Session, take: (write: Write) => void): Promise<void> {
  for (const kind of KINDS) {
    const live = hasHistory(kind) ? sql`where ${UNFINISHED[kind]} order by ${TABLES[kind]}.serial` : sql``;
    await run(
      snapshot,
      sql`declare live no scroll cursor for ${sql.raw(selectRecords(TABLES[kind]))} ${live}`,
    );
    let records: Records[Kind][];
    do {
      records = await snapshot.query(`fetch ${FETCH_ROWS} from live`);
      for (const record of records) take({ kind, record, removed: false } as Write);
    } while (records.length === FETCH_ROWS);
    await snapshot.query('close live');
  }
}
