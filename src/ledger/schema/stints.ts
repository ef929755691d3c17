import { index, jsonb, pgTable, text } from 'drizzle-orm/pg-core';
import type { UsageInterval } from '../../model/usage.ts';
import { instant, key, whole } from './columns.ts';
import { UNFINISHED } from './holdings.ts';

export const stints = pgTable(
  'stints',
  {
    id: key().primaryKey(),
    serial: whole().notNull(),
    kind: text().$type<UsageInterval['kind']>().notNull(),
    holder: key().notNull(),
    project: key().notNull(),
    user: key('user_name'),
    start: instant('starts_at').notNull(),
    end: instant('ends_at'),
    amounts: jsonb().$type<UsageInterval['amounts']>().notNull(),
    allocations: jsonb().$type<UsageInterval['allocations']>().notNull(),
    keepUntil: instant(),
  },
  ({ serial, end }) => [
    index('stints_by_end').on(end),
    index('stints_kept').on(serial).where(UNFINISHED.stints),
  ],
);
