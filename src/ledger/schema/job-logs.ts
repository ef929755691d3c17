// The tables of jobs' output. They are no part of the change log, and are never loaded into memory.

import { index, pgTable, primaryKey, text } from 'drizzle-orm/pg-core';
import { instant, key, whole } from './columns.ts';

/** Each row is one piece of a job's output. */
export const logPieces = pgTable(
  'log_pieces',
  {
    job: key().notNull(),
    /** The offset in bytes of the piece within the job's output. */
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

/**
 * How much of each grant's output has been received. It is a table of its own because it must outlast the
 * pieces that are dropped.
 */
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
