import type { Lease, Series } from '../../model/lease.ts';
import type { Draft, View } from '../state/draft.ts';

/** The leases of a series that are not over, earliest first. */
export function leasesOf({ state }: View, { id }: Series): Lease[] {
  return [...(state.leasesBySeries.get(id) ?? [])]
    .flatMap((leaseId) => state.records.leases.get(leaseId) ?? [])
    .sort((a, b) => a.start - b.start || a.serial - b.serial);
}

/** Ends those of these series that have no lease left, which takes them out of memory. */
export function endEmptySeries(draft: Draft, ids: readonly string[]): void {
  for (const id of ids) {
    const series = draft.state.records.series.get(id);
    if (series && !draft.state.leasesBySeries.has(id)) draft.revise('series', { ...series, status: 'ended' });
  }
}
