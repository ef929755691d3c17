// Values that the page derives from a lease.
import type { Allocation, Lease, LeaseRequest, WaitlistEntry } from '../../client/index.ts';
import type { LeaseOptionApiName } from '../../model/lease-options.ts';
import { demandText } from '../format/amounts.ts';
import { selectorText } from '../format/selector.ts';
import { DAY, HOUR, MINUTE, type Period, secondsOf } from '../format/time.ts';
import type { Zone } from '../format/zone.ts';

/** The props of a component that acts on a lease. */
export interface LeaseProps {
  readonly lease: Lease;
  /** Called after a change, since not every change has an event. */
  readonly onChange: () => void;
}

export interface LeaseDialogProps extends LeaseProps {
  readonly onClose: () => void;
}

export function allocationsOf({ reservations }: Lease): Allocation[] {
  return reservations.flatMap(({ allocations }) => allocations);
}

export function reservationsText({ reservations }: Lease | WaitlistEntry): string {
  return reservations
    .map((reservation) => {
      const copies = reservation.allocations.filter(({ role }) => !role).length;
      const demand = demandText({ ...reservation, count: copies || reservation.count });
      return reservation.where ? `${demand} (${selectorText(reservation.where)})` : demand;
    })
    .join('; ');
}

/**
 * Requests another lease like this one, but without `renewWithin`, because nothing would renew it. The
 * assignees would be let in to the new lease's hosts, so they are kept only on request.
 */
export function repeatRequest(lease: Lease, keepsAssignees = false): Omit<LeaseRequest, 'start'> {
  const { name, labels, project, warnBefore, lendIdle, releaseIfIdle } = lease;
  const reservations = lease.reservations.map(({ id: _, allocations: __, assignTo, items, ...terms }) => ({
    ...terms,
    assignTo: keepsAssignees && assignTo ? [...assignTo] : undefined,
    items: items && Object.fromEntries(Object.entries(items).map(([key, names]) => [key, [...names]])),
  }));
  // A copy is booked for a period that its holder chooses, so it does not move up.
  const options = { warnBefore, lendIdle, releaseIfIdle, moveUp: undefined } satisfies Record<
    LeaseOptionApiName,
    unknown
  >;
  return { name, labels, project, ...options, reservations };
}

/** Returns the lease's period in seconds. An open-ended lease counts as one hour long. */
export function periodOf({ start, end }: Pick<Lease, 'start' | 'end'>): Period {
  return { start: secondsOf(start), end: end === null ? secondsOf(start) + HOUR : secondsOf(end) };
}

/**
 * Suggests the next period like this one, in whole minutes. It is a multiple of `stepDays` later, at the same
 * local time. It starts after the original has ended, and about an hour from now at the earliest.
 */
export function nextSimilarPeriod(period: Period, stepDays: number, zone: Zone, now: number): Period {
  const step = stepDays * DAY;
  const later = period.start + Math.ceil((Math.max(period.end, now + HOUR) - period.start) / step) * step;
  const sameTime = later + zone.offsetSeconds(period.start) - zone.offsetSeconds(later);
  const start = Math.ceil(Math.max(sameTime, period.end) / MINUTE) * MINUTE;
  return { start, end: start + Math.max(1, Math.floor((period.end - period.start) / MINUTE)) * MINUTE };
}
