import type { Allocation, Lease, LeaseRequest } from '../../client/index.ts';
import { demandText } from '../format/amounts.ts';
import { selectorText } from '../format/selector.ts';
import { DAY, HOUR, MINUTE, type Period, secondsOf } from '../format/time.ts';
import type { Zone } from '../format/zone.ts';

/** What an action on a lease is given. */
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

export function reservationsText({ reservations }: Lease): string {
  return reservations
    .map((reservation) => {
      const copies = reservation.allocations.filter(({ role }) => !role).length;
      const demand = demandText({ ...reservation, count: copies || reservation.count });
      return reservation.where ? `${demand} (${selectorText(reservation.where)})` : demand;
    })
    .join('; ');
}

/** A request for the same again. It leaves out `renewWithin`, since nothing would be there to renew it. */
export function repeatRequest(lease: Lease): Omit<LeaseRequest, 'start'> {
  const { name, labels, project, warnBefore, lendIdle, releaseIfIdle } = lease;
  const reservations = lease.reservations.map(({ id: _, allocations: __, assignTo, items, ...terms }) => ({
    ...terms,
    assignTo: assignTo && [...assignTo],
    items: items && Object.fromEntries(Object.entries(items).map(([key, names]) => [key, [...names]])),
  }));
  return { name, labels, project, warnBefore, lendIdle, releaseIfIdle, reservations };
}

/** An open-ended lease counts as an hour long. */
export function periodOf({ start, end }: Pick<Lease, 'start' | 'end'>): Period {
  return { start: secondsOf(start), end: end === null ? secondsOf(start) + HOUR : secondsOf(end) };
}

/**
 * The window, whole steps of days later at the same local time, once both it and now are past. It is in
 * whole minutes, and never begins before the first has ended.
 */
export function nextSimilarPeriod(period: Period, stepDays: number, zone: Zone, now: number): Period {
  const step = stepDays * DAY;
  const later = period.start + Math.ceil((Math.max(period.end, now + HOUR) - period.start) / step) * step;
  const sameTime = later + zone.offsetSeconds(period.start) - zone.offsetSeconds(later);
  const start = Math.ceil(Math.max(sameTime, period.end) / MINUTE) * MINUTE;
  return { start, end: start + Math.max(1, Math.floor((period.end - period.start) / MINUTE)) * MINUTE };
}
