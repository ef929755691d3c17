import type { Allocation, Lease, LeaseRequest } from '../../client/index.ts';
import { demandText } from '../format/amounts.ts';
import { selectorText } from '../holdings/holding.ts';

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

export function bagText({ reservations }: Lease): string {
  return reservations
    .map((reservation) => {
      const copies = reservation.allocations.filter(({ role }) => !role).length;
      const demand = demandText({ ...reservation, count: copies || reservation.count });
      return reservation.where ? `${demand} (${selectorText(reservation.where)})` : demand;
    })
    .join('; ');
}

/** A request for the same again. It leaves out `renewWithin`, since nothing would be there to renew it. */
export function requestLike(lease: Lease): Omit<LeaseRequest, 'start'> {
  const { name, labels, project, warnBefore, lendIdle, releaseIfIdle } = lease;
  const reservations = lease.reservations.map(({ id: _, allocations: __, assignTo, items, ...terms }) => ({
    ...terms,
    assignTo: assignTo && [...assignTo],
    items: items && Object.fromEntries(Object.entries(items).map(([key, names]) => [key, [...names]])),
  }));
  return { name, labels, project, warnBefore, lendIdle, releaseIfIdle, reservations };
}
