import type { Allocation } from '../../model/allocation.ts';
import { endOf, type Lease, type Reservation } from '../../model/lease.ts';
import { reservationIndexOf } from '../state/booking.ts';
import type { Trial } from './trial.ts';

/** A reservation, and the lease that it is in. */
export interface Peer {
  readonly lease: Lease;
  readonly index: number;
  readonly reservation: Reservation;
}

/** The other reservations of its group that overlap a reservation, with the trial's lease as it would become. */
export function peersOf({ view, subject }: Trial, { lease, index, reservation: { group } }: Peer): Peer[] {
  if (group === undefined) return [];
  const { groups, records } = view.state;
  const [start, end] = [Math.max(lease.start, view.now), endOf(lease)];
  const stored = groups
    .overlapping(lease.project, group, start, end)
    .filter(({ leaseId }) => leaseId !== subject.id)
    .map((member) => ({ lease: records.leases.get(member.leaseId) as Lease, index: member.index }));
  const isSubjectNear = subject.project === lease.project && subject.start < end && start < endOf(subject);
  const wanted = isSubjectNear ? subject.reservations.map((_, at) => ({ lease: subject, index: at })) : [];
  return [...stored, ...wanted]
    .map((peer) => ({ ...peer, reservation: peer.lease.reservations[peer.index] as Reservation }))
    .filter(
      (peer) => peer.reservation.group === group && (peer.lease.id !== lease.id || peer.index !== index),
    );
}

/** Where a reservation's copies are at this point of a trial. */
export function allocationsNow(trial: Trial, { lease, index }: Peer): Allocation[] {
  return trial
    .bookingsOf(lease.id)
    .filter((booking) => reservationIndexOf(booking) === index)
    .map(({ allocation }) => allocation);
}
