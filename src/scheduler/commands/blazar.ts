// The commands that only the Blazar API needs.
import type { BlazarLease, HostProperty } from '../../model/blazar.ts';
import type { Lease } from '../../model/lease.ts';
import type { Caller } from '../../model/people.ts';
import { requireAdmin } from '../access/rights.ts';
import type { Draft } from '../state/draft.ts';
import { leaseToChange } from './leases/lifecycle.ts';

const NO_BLAZAR_FIELDS: BlazarLease = { wordings: [], updatedAt: null, isDeleted: false };

/**
 * Stores what only the Blazar API shows. The native API sees no change, so there is no event and no new
 * version.
 */
export function noteOnLease(draft: Draft, caller: Caller, id: string, note: Partial<BlazarLease>): Lease {
  const lease = leaseToChange(draft, caller, id);
  return draft.put('leases', { ...lease, blazar: { ...NO_BLAZAR_FIELDS, ...lease.blazar, ...note } });
}

/** Renames a lease. Unlike other edits, Blazar allows this for a lease that is over. */
export function renameLease(draft: Draft, caller: Caller, id: string, name: string): Lease {
  const lease = leaseToChange(draft, caller, id);
  return lease.name === name ? lease : draft.revise('leases', { ...lease, name }, 'lease.updated');
}

/** Sets whether the Blazar API hides a host property from those who are not administrators. */
export function markProperty(draft: Draft, caller: Caller, name: string, isPrivate: boolean): HostProperty {
  requireAdmin(caller, 'change properties');
  const stored = draft.state.records.properties.get(name);
  return stored
    ? draft.revise('properties', { ...stored, isPrivate, updatedAt: draft.now })
    : draft.put('properties', { name, version: 1, isPrivate, createdAt: draft.now, updatedAt: null });
}
