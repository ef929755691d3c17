// The pieces of the folders that jobs carry. They are no part of the change log, and are never loaded into memory.

import { index, pgTable, text } from 'drizzle-orm/pg-core';
import { instant, key, whole } from './columns.ts';

export const uploads = pgTable(
  'uploads',
  {
    /** A hash of the owner and the data, so that a repeated upload takes no more space. */
    id: key().primaryKey(),
    /** Who sent it. */
    owner: key().notNull(),
    bytes: whole().notNull(),
    /** When it was last sent. */
    time: instant().notNull(),
    /** The bytes in base64. */
    data: text().notNull(),
  },
  ({ owner }) => [index('uploads_by_owner').on(owner)],
);
