import type { Write } from './change.ts';
import { allocationsOf } from './lease.ts';

/** The names of the providers that a lease, job or grant is on. */
export function providersUnder({ kind, record }: Write): string[] {
  if (kind === 'grants') return [record.allocation.provider];
  const allocations =
    kind === 'leases' ? allocationsOf(record) : kind === 'jobs' ? record.run?.allocations : undefined;
  return allocations?.map(({ provider }) => provider) ?? [];
}

/** The providers that a record was on before a write, and is not on after it. Null if there are none. */
export function vacatedBy(write: Write, previous: Write): string[] | null {
  if (previous.removed) return null;
  const vacated = new Set(providersUnder(previous));
  for (const name of providersUnder(write)) vacated.delete(name);
  return vacated.size > 0 ? [...vacated] : null;
}
