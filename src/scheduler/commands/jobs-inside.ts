import type { Job } from '../../model/job.ts';
import type { Lease } from '../../model/lease.ts';
import type { Caller } from '../../model/people.ts';
import { Refusal } from '../../model/refusal.ts';
import { formatResources } from '../../model/values/amounts.ts';
import { canSee, notFound } from '../access/rights.ts';
import { isOpenTo, leaseCopiesFor, leaseCopiesOf, sharesIn } from '../reconcilers/jobs/inside/copies.ts';
import type { Draft, View } from '../state/draft.ts';
import { requireOpenLease } from './leases/lifecycle.ts';

/** The lease that a new job names. Any member of its project may run in it, whoever booked it. */
export function leaseToRunIn(draft: Draft, caller: Caller, id: string, project: string | undefined): Lease {
  const lease = draft.find('leases', id);
  if (!lease || !canSee(caller, lease) || (project ?? lease.project) !== lease.project)
    throw notFound('lease', id);
  requireOpenLease(draft, lease, 'given a job');
  return lease;
}

/** Refuses a job that its lease could not hold even when empty and whole. */
export function requireRoomInside(view: View, lease: Lease, job: Job): void {
  const copies = [...leaseCopiesOf(view, lease).values()];
  if (!copies.some((copy) => isOpenTo(copy, job))) {
    throw new Refusal(
      'forbidden',
      'Every copy of this lease is assigned to someone else; ask its holder to assign you one',
    );
  }
  const { count, resources } = job.demand;
  let most = 0;
  for (const copy of leaseCopiesFor(view, copies, job)) {
    most += [...sharesIn(copy, job)].length;
    if (most >= count) return;
  }
  const what = resources ? formatResources(resources) : 'a whole copy';
  throw new Refusal(
    'no-capacity',
    `This job could never run in its lease: it needs ${count} × ${what}, and the copies that it may use hold ${most} when empty; ask for less, or enlarge the lease`,
    { exhaustive: true, earliestStart: null },
  );
}
