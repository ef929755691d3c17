import { customType } from 'drizzle-orm/pg-core';

export const INSTANT_TYPE = 'timestamp with time zone';

/** Seconds since 1970 in a record, and a real timestamp in its row. */
export const instant = customType<{ data: number; driverData: string }>({
  dataType: () => INSTANT_TYPE,
  toDriver: (seconds) => new Date(seconds * 1000).toISOString(),
});

/** A count, a length of time or a sequence number. */
export const whole = customType<{ data: number }>({ dataType: () => 'bigint' });

/** Text that is compared by its bytes: quick to index, and a prefix of it is a range. */
export const key = customType<{ data: string }>({ dataType: () => 'text COLLATE "C"' });
