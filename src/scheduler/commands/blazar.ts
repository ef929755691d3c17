import type { BlazarLease, HostProperty } from '../../model/blazar.ts';
import type { Lease } from '../../model/lease.ts';
import type { Caller } from '../../model/people.ts';
import { requireAdmin } from '../access/rights.ts';
import type { Draft } from '../state/draft.ts';
import { leaseToChange } from './leases/lifecycle.ts';

const UNNOTED: BlazarLease = { wordings: [], updatedAt: null, isDeleted: false };

/** Keeps what only the Blazar API shows. The native one sees no change, so there is no event or new version. */
export function noteOnLease(draft: Draft, caller: Caller, id: string, note: Partial<BlazarLease>): Lease {
  const lease = leaseToChange(draft, caller, id);
  return draft.put('leases', { ...lease, blazar: { ...UNNOTED, ...lease.blazar, ...note } });
}

/** Unlike any other edit, this is open to a lease that is over. */
export function renameLease(draft: Draft, caller: Caller, id: string, name: string): Lease {
  const lease = leaseToChange(draft, caller, id);
  return lease.name === name ? lease : draft.revise('leases', { ...lease, name }, 'lease.updated');
}

export function markProperty(draft: Draft, caller: Caller, name: string, isPrivate: boolean): HostProperty {
  requireAdmin(caller, 'change properties');
  const stored = draft.state.records.properties.get(name);
  return stored
    ? draft.revise('properties', { ...stored, isPrivate, updatedAt: draft.now })
    : draft.put('properties', { name, version: 1, isPrivate, createdAt: draft.now, updatedAt: null });
}
