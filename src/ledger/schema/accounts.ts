// The tables for running a site: its settings, the audit, and the requests that it refused.

import { bigint, doublePrecision, index, json, jsonb, pgTable, text } from 'drizzle-orm/pg-core';
import type { UnmetRequest } from '../../model/demand.ts';
import type { Setting } from '../../model/settings.ts';
import { instant, key, whole } from './columns.ts';

export const settings = pgTable('settings', {
  name: key().$type<Setting['name']>().primaryKey(),
  version: whole().notNull(),
  value: jsonb().$type<Setting['value']>().notNull(),
});

/** The changes that callers made, as the API showed them. They outlive the change log. */
export const audit = pgTable(
  'audit',
  {
    position: bigint({ mode: 'number' }).primaryKey().generatedByDefaultAsIdentity(),
    seq: whole().notNull(),
    time: instant().notNull(),
    actor: key().notNull(),
    reason: text(),
    kind: key().notNull(),
    key: key().notNull(),
    // No query looks inside these two, and PostgreSQL stores `json` much faster than `jsonb`.
    before: json(),
    after: json(),
  },
  (row) => [
    index('audit_by_time').on(row.time),
    index('audit_by_actor').on(row.actor, row.position),
    index('audit_by_key').on(row.key),
  ],
);

/** The requests that were refused, and the leases that had to wait. Refusals are written without the head's lock. */
export const unmetRequests = pgTable(
  'unmet_requests',
  {
    id: key().primaryKey(),
    kind: text().$type<UnmetRequest['kind']>().notNull(),
    outcome: text().$type<UnmetRequest['outcome']>().notNull(),
    cause: text().$type<UnmetRequest['cause']>().notNull(),
    project: key().notNull(),
    user: key('user_name'),
    askedAt: instant().notNull(),
    start: instant('starts_at').notNull(),
    seconds: whole(),
    reservations: jsonb().$type<UnmetRequest['reservations']>().notNull(),
    waitSeconds: whole(),
    /** The last three columns tell a retry from a new request. See tables/demand.ts. */
    end: instant('ends_at').notNull(),
    subject: key().notNull(),
    size: doublePrecision().notNull(),
  },
  ({ subject, end, project, askedAt }) => [
    index('unmet_requests_by_subject').on(subject, end),
    index('unmet_requests_by_project').on(project, askedAt),
    index('unmet_requests_by_age').on(askedAt),
  ],
);
