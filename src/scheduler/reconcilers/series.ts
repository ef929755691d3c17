import type { Lease, Series } from '../../model/lease.ts';
import type { Draft, View } from '../state/draft.ts';

/** Returns the unfinished leases of a series, earliest first. */
export function unfinishedLeasesOf({ state }: View, { id }: Series): Lease[] {
  return [...(state.leasesBySeries.get(id) ?? [])]
    .flatMap((leaseId) => state.records.leases.get(leaseId) ?? [])
    .sort((a, b) => a.start - b.start || a.serial - b.serial);
}

/** Ends each of these series that has no unfinished lease. This takes it out of memory. */
export function endEmptySeries(draft: Draft, ids: readonly string[]): void {
  for (const id of ids) {
    const series = draft.state.records.series.get(id);
    if (series && !draft.state.leasesBySeries.has(id)) draft.revise('series', { ...series, status: 'ended' });
  }
}
