// The tables for webhooks and mail.

import { isNotNull } from 'drizzle-orm';
import { boolean, index, jsonb, pgTable, primaryKey, text } from 'drizzle-orm/pg-core';
import type { Cursor, LetterKind, Subscription } from '../../model/delivery.ts';
import { instant, key, whole } from './columns.ts';

export const subscriptions = pgTable('subscriptions', {
  id: key().primaryKey(),
  version: whole().notNull(),
  serial: whole().notNull(),
  name: text(),
  project: key().notNull(),
  user: key('user_name'),
  byProgram: boolean().notNull(),
  createdAt: instant().notNull(),
  url: text().notNull(),
  types: jsonb().$type<Subscription['types']>(),
  where: text('selector'),
  allProjects: boolean().notNull(),
  secret: text().notNull(),
});

/**
 * Each consumer's place in the change log. These rows are written without the head's lock, and their changes
 * are not logged.
 */
export const cursors = pgTable('cursors', {
  name: key().primaryKey(),
  version: whole().notNull(),
  position: whole().notNull(),
  claimant: text(),
  dueAt: instant(),
  failures: whole().notNull(),
  lastError: jsonb().$type<Cursor['lastError']>(),
  deliveredAt: instant(),
  missed: jsonb().$type<Cursor['missed']>(),
});

/** The mail that is owed. It is written like `cursors`, and a row stays until it can hold back no more mail. */
export const outbox = pgTable(
  'outbox',
  {
    lease: key().notNull(),
    kind: key().$type<LetterKind>().notNull(),
    user: key('user_name').notNull(),
    sentThrough: whole().notNull().default(0),
    seq: whole().notNull(),
    time: instant().notNull(),
    gist: text(),
    dueAt: instant(),
    quietUntil: instant(),
    failures: whole().notNull(),
    lastError: text(),
  },
  ({ lease, kind, user, dueAt }) => [
    primaryKey({ columns: [lease, kind, user] }),
    index('outbox_due').on(dueAt).where(isNotNull(dueAt)),
  ],
);
