// The column types that the tables share.

import { customType } from 'drizzle-orm/pg-core';

export const INSTANT_TYPE = 'timestamp with time zone';

/** A time. The record has seconds since 1970, and the row has a timestamp. */
export const instant = customType<{ data: number; driverData: string }>({
  dataType: () => INSTANT_TYPE,
  toDriver: (seconds) => new Date(seconds * 1000).toISOString(),
});

/** A whole number: a count, a length of time or a sequence number. */
export const whole = customType<{ data: number }>({ dataType: () => 'bigint' });

/** Text that is compared by its bytes. It is quick to index, and a search for a prefix is a range scan. */
export const key = customType<{ data: string }>({ dataType: () => 'text COLLATE "C"' });
