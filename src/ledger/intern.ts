// Saves memory by letting records point to one shared copy of a value that many of them have.

import type { Write } from '../model/change.ts';

const MAX_INTERNED_VALUES = 10_000;
/** A longer value is unlikely to come again. */
const MAX_INTERNED_LENGTH = 256;
/** Many leases have equal values in these fields. */
const COMMON_FIELDS = [
  'project',
  'user',
  'status',
  'labels',
  'failures',
  'warnings',
  'waivedLimits',
  'price',
] as const;

/**
 * The values that were seen lately, by their JSON. Records never change, so any number of them may point to
 * one value.
 */
const known = new Map<string, unknown>();

function internField<T extends object>(record: T, field: keyof T): void {
  const value = record[field];
  if (value === undefined || value === null) return;
  const json = JSON.stringify(value);
  if (json.length > MAX_INTERNED_LENGTH) return;
  const same = known.get(json) as T[keyof T] | undefined;
  if (same !== undefined) record[field] = same;
  else if (known.size < MAX_INTERNED_VALUES) known.set(json, value);
  else known.clear();
}

/**
 * Makes a lease that was just read from the database share the parts that most leases have in common. A lease
 * that was booked in this process shares them already. Unshared, they would be a third of its memory.
 */
export function interned(write: Write): Write {
  if (write.kind !== 'leases') return write;
  const { record } = write;
  for (const field of COMMON_FIELDS) internField(record, field);
  for (const reservation of record.reservations) {
    internField(reservation, 'resources');
    internField(reservation, 'where');
    for (const allocation of reservation.allocations) {
      internField(allocation, 'resources');
      internField(allocation, 'items');
    }
  }
  return write;
}
