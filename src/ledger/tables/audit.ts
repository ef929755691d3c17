// Makes the audit's entries for a batch, stores them and reads them back.

import { and, eq, gt, lt, sql } from 'drizzle-orm';
import type { AuditEntry } from '../../model/audit.ts';
import { isLive, type Kind, keyOf, type Records, type Write } from '../../model/change.ts';
import { auditEntryOf } from '../../model/wire/audit.ts';
import type { Step } from '../../scheduler/state/draft.ts';
import type { Session } from '../database.ts';
import type { AuditFilter, Page } from '../queries.ts';
import { audit } from '../schema/accounts.ts';
import { bytesOf, runUpToPageBytes } from './byte-pages.ts';

/** Returns the entries for a batch's steps. `recalled` has the finished records that were fetched for the batch. */
export function auditEntriesOf(steps: readonly Step[], recalled: readonly Write[]): AuditEntry[] {
  const identityOf = ({ kind, record }: Write): string => `${kind} ${keyOf(record)}`;
  // A finished record is not in memory, so the undo of a change to it does not have its earlier version.
  const finished = new Map<string, Records[Kind]>(recalled.map((write) => [identityOf(write), write.record]));
  return steps.flatMap(({ change, undo }) => {
    const before = undo.removed ? finished.get(identityOf(change)) : undo.record;
    if (!change.removed && !isLive(change)) finished.set(identityOf(change), change.record);
    return auditEntryOf(change, before ?? null) ?? [];
  });
}

/** Returns the statement that stores the entries in a parameter, which is a JSON array. */
export function insertEntries(parameter: `$${number}`): string {
  return `insert into audit (seq, time, actor, reason, kind, key, before, after)
    select seq, to_timestamp(time), actor, reason, kind, key, before, after
    from json_to_recordset(${parameter}::text::json)
      as entry(seq bigint, time float8, actor text, reason text, kind text, key text, before json, after json)`;
}

/** Stores the entry for a change that is not in the change log. Call it in the transaction of that change. */
export async function storeEntry(session: Session, entry: AuditEntry): Promise<void> {
  await session.query(insertEntries('$1'), [JSON.stringify([entry])]);
}

export async function readAudit(
  session: Session,
  filter: AuditFilter,
  seq: number,
): Promise<Page<AuditEntry>> {
  const { actor, kind, key, from, to, after, limit } = filter;
  const isDescending = filter.order === 'newest';
  const conditions = and(
    sql`${audit.seq} <= ${seq}`,
    actor === undefined ? undefined : eq(audit.actor, actor),
    kind === undefined ? undefined : eq(audit.kind, kind),
    key === undefined ? undefined : eq(audit.key, key),
    from === undefined ? undefined : sql`${audit.time} >= to_timestamp(${from}::float8)`,
    to === undefined ? undefined : sql`${audit.time} < to_timestamp(${to}::float8)`,
    after === undefined ? undefined : (isDescending ? lt : gt)(audit.position, after),
  );
  const { rows, isCut } = await runUpToPageBytes<AuditEntry & { position: number }>(
    session,
    sql`select position::float8, seq::float8, date_part('epoch', time) as time, actor, kind, key, before, after, reason
      from ${audit} where ${conditions}
      order by ${audit.position} ${sql.raw(isDescending ? 'desc' : 'asc')} limit ${limit + 1}`,
    { key: 'position', isDescending, bytes: bytesOf('before', 'after') },
  );
  const shown = rows.slice(0, limit);
  const next = isCut || rows.length > limit ? (shown.at(-1)?.position ?? null) : null;
  return { items: shown.map(({ position: _, ...entry }) => entry), next, seq };
}
