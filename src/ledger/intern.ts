import type { Write } from '../model/change.ts';

const MOST_SHARED = 10_000;
/** A longer value is unlikely to come again. */
const LONGEST_SHARED = 256;

/** The values met lately, by their JSON. Records never change, so any number may point to one. */
const known = new Map<string, unknown>();

function share<T extends object>(record: T, field: keyof T): void {
  const value = record[field];
  if (value === undefined || value === null) return;
  const json = JSON.stringify(value);
  if (json.length > LONGEST_SHARED) return;
  const same = known.get(json) as T[keyof T] | undefined;
  if (same !== undefined) record[field] = same;
  else if (known.size < MOST_SHARED) known.set(json, value);
  else known.clear();
}

/**
 * Makes a lease that was just read from the database share the parts that most leases have alike, as one
 * that was booked in this process does. They would be a third of its memory.
 */
export function leaned(write: Write): Write {
  if (write.kind !== 'leases') return write;
  const { record } = write;
  for (const field of ['project', 'user', 'status', 'labels', 'failures'] as const) share(record, field);
  for (const reservation of record.reservations) {
    share(reservation, 'resources');
    share(reservation, 'where');
    for (const allocation of reservation.allocations) {
      share(allocation, 'resources');
      share(allocation, 'items');
    }
  }
  return write;
}
