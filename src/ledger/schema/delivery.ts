import { boolean, jsonb, pgTable, text } from 'drizzle-orm/pg-core';
import type { Cursor } from '../../model/cursor.ts';
import type { Subscription } from '../../model/subscription.ts';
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

/** Written without the head's lock, and never logged. */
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
