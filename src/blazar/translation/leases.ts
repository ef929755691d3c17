import type { BlazarWording } from '../../model/blazar.ts';
import type { Lease } from '../../model/lease.ts';
import { hasStarted, isClosing, isUnfinishedLease, type LeaseStatus } from '../../model/lease-status.ts';
import type { Reservation } from '../../model/reservation.ts';
import { derivedId, formatDate, NEVER, type Stamps, stamps } from './dates-and-ids.ts';
import { termsOf } from './reservations.ts';

const STATUSES: Readonly<Record<LeaseStatus, readonly [lease: string, reservation: string]>> = {
  held: ['PENDING', 'pending'],
  pending: ['PENDING', 'pending'],
  starting: ['STARTING', 'pending'],
  active: ['ACTIVE', 'active'],
  ending: ['TERMINATING', 'active'],
  ended: ['TERMINATED', 'deleted'],
  cancelled: ['TERMINATED', 'deleted'],
  expired: ['TERMINATED', 'deleted'],
};

export function wordingOf({ blazar }: Lease, { id }: Reservation): BlazarWording | undefined {
  return blazar?.wordings.find((wording) => wording.id === id);
}

export function windowReply({ start, end }: Lease): { start_date: string; end_date: string } {
  return { start_date: formatDate(start), end_date: formatDate(end ?? NEVER) };
}

function stampsOf({ createdAt, blazar, activeSince, status, end }: Lease): Stamps {
  const changes = [blazar?.updatedAt, activeSince, status === 'ended' ? end : null].filter(
    (time) => typeof time === 'number',
  );
  return stamps(createdAt, changes.length > 0 ? Math.max(...changes) : null);
}

function reservationReply(lease: Lease, reservation: Reservation): object {
  const { id, allocations } = reservation;
  const wording = wordingOf(lease, reservation);
  const terms = termsOf(reservation, wording);
  return {
    id,
    lease_id: lease.id,
    resource_id: derivedId('resource', id),
    status: STATUSES[lease.status][1],
    missing_resources: allocations.some(({ broken }) => broken),
    resources_changed: false,
    ...terms,
    ...(terms.resource_type === 'virtual:instance' && {
      resource_type: wording?.isFlavor ? 'flavor:instance' : terms.resource_type,
      flavor_id: id,
      aggregate_id: null,
      server_group_id: null,
    }),
    ...stampsOf(lease),
  };
}

function eventReplies(lease: Lease): object[] {
  const { id, start, status, warnBeforeSeconds } = lease;
  const end = lease.end ?? NEVER;
  const warnsAt = Math.max(start, end - warnBeforeSeconds);
  const isOver = !isUnfinishedLease(lease);
  const isWarned = hasStarted(lease) && (lease.warnedEnd === end || warnsAt === start || isClosing(lease));
  const event = (type: string, time: number, isDone: boolean, isUnderWay = false): object => ({
    id: derivedId(type, id),
    lease_id: id,
    event_type: type,
    time: formatDate(time),
    status: isUnderWay ? 'IN_PROGRESS' : isDone || isOver ? 'DONE' : 'UNDONE',
    ...stampsOf(lease),
  });
  return [
    event('start_lease', start, hasStarted(lease), status === 'starting'),
    ...(warnBeforeSeconds > 0 && lease.end !== null ? [event('before_end_lease', warnsAt, isWarned)] : []),
    event('end_lease', end, false, isClosing(lease)),
  ];
}

/**
 * Returns any lease in Blazar's form, whichever API made it. The clients look leases up by name, so a lease
 * without one shows its id.
 */
export function leaseReply(lease: Lease): object {
  return {
    id: lease.id,
    name: lease.name ?? lease.id,
    user_id: lease.user,
    project_id: lease.project,
    trust_id: null,
    ...windowReply(lease),
    status: STATUSES[lease.status][0],
    degraded: lease.degraded,
    reservations: lease.reservations.map((reservation) => reservationReply(lease, reservation)),
    events: eventReplies(lease),
    ...stampsOf(lease),
  };
}
