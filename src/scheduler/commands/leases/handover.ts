// What becomes of a person's leases when that person is disabled or removed.
import type { Allocation } from '../../../model/allocation.ts';
import { isWaiting, type JobPlace, leaseCopyKey, withClaim } from '../../../model/job.ts';
import { type Lease, withReservations } from '../../../model/lease.ts';
import { isOpenLease } from '../../../model/lease-status.ts';
import { itemNamesOf } from '../../../model/provider.ts';
import type { Reservation } from '../../../model/reservation.ts';
import { THE_PROJECT } from '../../access/holders.ts';
import type { Draft } from '../../state/draft.ts';
import { reclaimNow } from '../../transitions/job.ts';
import { releaseLease, reviseLease } from '../../transitions/lease.ts';

/** Returns the new number of each copy that is assigned to someone else, by its present number. */
function copiesOfOthers({ assignTo = [] }: Reservation, user: string): Map<number, number> {
  const kept = assignTo.flatMap((assignee, copy) => (assignee === user ? [] : copy));
  return new Map(kept.map((copy, index) => [copy, index]));
}

/** Returns a reservation without a person's own copies, or nothing if it has no other. */
function withoutCopiesOf(reservation: Reservation, user: string): Reservation[] {
  const numbers = copiesOfOthers(reservation, user);
  if (numbers.size === reservation.count) return [reservation];
  const { minCount, items, assignTo = [] } = reservation;
  const allocations = reservation.allocations.flatMap((allocation): Allocation | [] => {
    const copy = numbers.get(allocation.copy);
    return copy === undefined ? [] : { ...allocation, copy };
  });
  const copies = new Set(allocations.map(({ copy }) => copy)).size;
  if (copies === 0) return [];
  const stillNamed = Object.entries(items ?? {}).map(([className, names]) => [
    className,
    names.filter((name) => allocations.some((each) => itemNamesOf(each.items, className).includes(name))),
  ]);
  return [
    {
      ...reservation,
      count: numbers.size,
      assignTo: assignTo.filter((assignee) => assignee !== user),
      allocations,
      ...(minCount !== undefined && { minCount: Math.min(minCount, copies) }),
      ...(items && { items: Object.fromEntries(stillNamed) }),
    },
  ];
}

/** Keeps the assignees' jobs in their copies, which get new numbers. A job on a copy that is given up must leave it. */
function renumberJobs(draft: Draft, lease: Lease, user: string): void {
  const keys = new Map<string, string>();
  for (const reservation of lease.reservations)
    for (const [from, to] of copiesOfOthers(reservation, user))
      keys.set(leaseCopyKey(reservation.id, from), leaseCopyKey(reservation.id, to));
  const roomsOf = ({ rooms = [] }: JobPlace): string[] => rooms.flatMap((key) => keys.get(key) ?? []);
  for (const job of draft.state.insideJobs.placedIn(lease.id).sort((a, b) => a.serial - b.serial)) {
    if (isWaiting(job)) draft.revise('jobs', withClaim(job, null));
    if (!job.run) continue;
    const rooms = roomsOf(job.run);
    if (rooms.length < job.run.allocations.length) reclaimNow(draft, job, "its lease's holder was disabled");
    else draft.revise('jobs', { ...job, run: { ...job.run, rooms } });
  }
}

function passOn(draft: Draft, lease: Lease, user: string): void {
  const reservations = lease.reservations.flatMap((reservation) => withoutCopiesOf(reservation, user));
  const isInUse = reservations.some(({ assignTo = [] }) =>
    assignTo.some((name) => draft.state.records.users.get(name)?.disabled === false),
  );
  if (!isInUse || !isOpenLease(lease)) {
    releaseLease(draft, lease);
    return;
  }
  draft.asSystem(() => renumberJobs(draft, lease, user));
  reviseLease(draft, withReservations({ ...lease, ...THE_PROJECT }, reservations), 'lease.updated');
}

/**
 * Releases a person's leases, except for the copies that are assigned to others. A lease with such copies passes to
 * its project, and so does its series. No limit is checked, since nothing is added.
 */
export function giveUpLeasesOf(draft: Draft, name: string): void {
  const { records, leasesBySeries } = draft.state;
  for (const lease of [...records.leases.values()].filter(({ user }) => user === name))
    passOn(draft, lease, name);
  for (const series of [...records.series.values()].filter(({ user }) => user === name)) {
    const leases = Array.from(leasesBySeries.get(series.id) ?? [], (id) => records.leases.get(id));
    if (leases.some((lease) => lease?.user !== name)) draft.revise('series', { ...series, ...THE_PROJECT });
  }
}
