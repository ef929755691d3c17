import { isWaiting, type Job, type Outlook } from '../../model/job.ts';
import { isTentative, isUsable } from '../../model/lease-status.ts';
import { placeInside } from '../reconcilers/inside/place.ts';
import { mayStart } from '../reconcilers/inside/queue.ts';
import { roomsOf } from '../reconcilers/inside/rooms.ts';
import type { View } from '../state/draft.ts';

/** Why a job waits for its lease. When the lease's other jobs will be done is not forecast. */
export function outlookInside(view: View, job: Job): Outlook | undefined {
  const lease = view.state.records.leases.get(job.lease ?? '');
  if (!lease || !isWaiting(job)) return undefined;
  const because = (reason: string, expectedStart: number | null = null): Outlook => ({
    reason,
    expectedStart,
  });
  if (isTentative(lease)) return because('its lease is not confirmed yet');
  if (!isUsable(lease)) return because('its lease is not active yet', lease.readyAt);
  if (job.earmark) return because('the jobs that borrowed its lease must leave first', job.earmark.start);
  if (!mayStart(lease, job, view.now))
    return because('its lease ends too soon; extend the lease to resume it');
  if (view.state.insiders.placedIn(lease.id).length > 0) return because('its lease is in use by other jobs');
  const place = placeInside(view, lease, roomsOf(view, lease).values(), job);
  return because(
    place ? 'guests cannot leave before its lease ends' : 'too little of its lease is working, or left to it',
  );
}
