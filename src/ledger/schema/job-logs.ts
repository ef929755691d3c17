import { index, pgTable, primaryKey, text } from 'drizzle-orm/pg-core';
import { instant, key, whole } from './columns.ts';

/** What jobs wrote. It is no part of the log of changes, and is never in memory. */
export const logPieces = pgTable(
  'log_pieces',
  {
    job: key().notNull(),
    position: whole().notNull(),
    /** Counts a job's pieces from 1. */
    number: whole().notNull(),
    bytes: whole().notNull(),
    provider: key().notNull(),
    copy: whole().notNull(),
    run: whole().notNull(),
    time: instant().notNull(),
    text: text().notNull(),
  },
  ({ job, position, time }) => [
    primaryKey({ columns: [job, position] }),
    index('log_pieces_by_age').on(time),
  ],
);

/** How far each grant's output has been received, which must outlast the pieces that are dropped. */
export const logOffsets = pgTable(
  'log_offsets',
  {
    grant: key('grant_id').primaryKey(),
    job: key().notNull(),
    reached: whole().notNull(),
    time: instant().notNull(),
  },
  ({ time }) => [index('log_offsets_by_age').on(time)],
);
