// The tables that every write touches: the head, the change log and the idempotency keys.

import { sql } from 'drizzle-orm';
import { boolean, check, index, jsonb, pgTable, text, uuid } from 'drizzle-orm/pg-core';
import { instant, key, whole } from './columns.ts';

/** The one row that every writer locks. It names the last change. */
export const head = pgTable(
  'head',
  {
    single: boolean().primaryKey().default(true),
    seq: whole().notNull().default(0),
    commitId: uuid(),
    time: instant().notNull().default(sql`'epoch'`),
    /**
     * The number of migrations that have run. It is here so that a server learns of a later schema without an
     * extra query.
     */
    migrations: whole().notNull().default(0),
  },
  () => [check('head_has_one_row', sql`single`)],
);

/** The change log, numbered without gaps. `record` is the whole record as the change left it. */
export const changes = pgTable(
  'changes',
  {
    seq: whole().primaryKey(),
    commitId: uuid().notNull(),
    time: instant().notNull(),
    actor: text().notNull(),
    reason: text(),
    event: text(),
    kind: text().notNull(),
    project: key(),
    removed: boolean().notNull(),
    record: jsonb().notNull(),
    vacated: jsonb(),
    previous: jsonb(),
    notices: jsonb(),
    /** The version of the shape that `record` has. See tables/upgrades.ts. */
    shapeVersion: whole().notNull().default(1),
  },
  ({ notices }) => [
    index('changes_by_addressee').using('gin', notices.op('jsonb_path_ops')).where(sql`notices is not null`),
  ],
);

export const idempotencyKeys = pgTable(
  'idempotency_keys',
  {
    key: key().primaryKey(),
    fingerprint: text().notNull(),
    /** The reply is JSON, but is stored as text so that its fields come back in the same order. */
    reply: text().notNull(),
    createdAt: instant().notNull(),
  },
  ({ createdAt }) => [index('idempotency_keys_by_age').on(createdAt)],
);
