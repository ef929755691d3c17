import { boolean, jsonb, pgTable, text } from 'drizzle-orm/pg-core';
import type { Allocation } from '../../model/allocation.ts';
import type { GrantState, GrantWant } from '../../model/grant.ts';
import { instant, key, whole } from './columns.ts';

export const grants = pgTable('grants', {
  id: key().primaryKey(),
  version: whole().notNull(),
  serial: whole().notNull(),
  driver: key().notNull(),
  lease: key(),
  job: key(),
  source: text().notNull(),
  project: key().notNull(),
  user: key('user_name'),
  allocation: jsonb().$type<Allocation>().notNull(),
  start: instant('starts_at').notNull(),
  end: instant('ends_at'),
  deadline: instant(),
  want: text().$type<GrantWant>().notNull(),
  state: text().$type<GrantState>(),
  busy: boolean(),
  message: text(),
  isEntered: boolean().notNull(),
  isBlocked: boolean().notNull(),
  answerBy: instant(),
  forgetAt: instant(),
});
