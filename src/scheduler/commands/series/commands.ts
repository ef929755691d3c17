import type { Lease } from '../../../model/lease.ts';
import { hasStarted, isTentative } from '../../../model/lease-status.ts';
import type { Caller } from '../../../model/people.ts';
import { Refusal } from '../../../model/refusal.ts';
import type { Series } from '../../../model/series.ts';
import { changeable } from '../../access/rights.ts';
import { leasesOf } from '../../reconcilers/series.ts';
import type { Draft } from '../../state/draft.ts';
import { releaseLease } from '../../transitions/lease.ts';
import { confirmLease } from '../leases/commands.ts';

export function seriesToChange(draft: Draft, caller: Caller, id: string): Series {
  return changeable(caller, 'series', id, draft.find('series', id));
}

export function requireOngoing({ status }: Series, verb: string): void {
  if (status === 'ongoing') return;
  throw new Refusal('conflict', `This series is ${status}, so it cannot be ${verb}; book a new one`);
}

export function unstartedOf(draft: Draft, series: Series): Lease[] {
  return leasesOf(draft, series).filter((lease) => !hasStarted(lease));
}

/** Confirms all the leases that are held, or none. */
export function confirmSeries(draft: Draft, caller: Caller, id: string): Series {
  const stored = seriesToChange(draft, caller, id);
  requireOngoing(stored, 'confirmed');
  const held = leasesOf(draft, stored).filter(isTentative);
  for (const lease of held) confirmLease(draft, caller, lease.id);
  return held.length > 0 ? draft.revise('series', stored) : stored;
}

/** Cancels the leases that have not started. One that has runs to its end. */
export function deleteSeries(draft: Draft, caller: Caller, id: string): Series {
  const stored = seriesToChange(draft, caller, id);
  if (stored.status !== 'ongoing') return stored;
  for (const lease of unstartedOf(draft, stored)) releaseLease(draft, lease);
  return draft.revise('series', { ...stored, status: 'cancelled' });
}
