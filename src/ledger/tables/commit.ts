import { type Change, keyOf } from '../../model/change.ts';
import type { Session } from '../database.ts';
import { deleteRecords, TABLES, upsertRecords } from './mapping.ts';

/** A change as it is sent. Only a record's `last` change in a batch touches its row. */
type Entry = Change & { readonly last: boolean };

const LOG = `with batch as materialized (
    select * from jsonb_to_recordset($1::text::jsonb)
      as entry(seq bigint, actor text, event text, kind text, removed boolean, record jsonb, vacated jsonb, last boolean)
  ), logged as (
    insert into changes (seq, commit_id, time, actor, event, kind, project, removed, record, vacated)
    select seq, $2::uuid, to_timestamp($3::float8), actor, event, kind, record ->> 'project', removed, record, vacated
    from batch
  )`;

const ADVANCE = 'update head set seq = $4::bigint, commit_id = $2::uuid, time = to_timestamp($3::float8)';

/** By the tables that a batch touches and how, of which there are few combinations in practice. */
const statements = new Map<string, string>();

function entriesOf(changes: readonly Change[]): Entry[] {
  const identities = changes.map(({ kind, record }) => `${kind} ${keyOf(record)}`);
  const lastIndex = new Map(identities.map((identity, index) => [identity, index]));
  const lasts = new Set(lastIndex.values());
  return changes.map((change, index) => ({ last: lasts.has(index), ...change }));
}

function rowWrite(name: string, { kind, removed }: Change): string {
  const source = `select record from batch where last and kind = '${kind}' and removed = ${removed}`;
  return `${name} as (${(removed ? deleteRecords : upsertRecords)(TABLES[kind], source)})`;
}

function statementFor(changes: readonly Change[]): string {
  const writes = new Map(
    changes.map((change) => [`${change.removed ? 'drop' : 'put'}_${change.kind}`, change]),
  );
  const signature = [...writes.keys()].sort().join();
  const statement =
    statements.get(signature) ??
    `${[LOG, ...Array.from(writes, ([name, change]) => rowWrite(name, change))].join(', ')} ${ADVANCE}`;
  statements.set(signature, statement);
  return statement;
}

/** Logs a batch's changes, brings their rows up to date and advances the head, in its transaction's last statement. */
export async function storeChanges(
  session: Session,
  changes: readonly Change[],
  commitId: string,
): Promise<void> {
  const last = changes.at(-1);
  if (!last) return;
  const params = [JSON.stringify(entriesOf(changes)), commitId, last.time, last.seq];
  await session.query(statementFor(changes), params, { prepare: true, isLast: true });
}
