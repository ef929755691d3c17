import type { Lease } from '../../model/lease.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import type { Reservation } from '../../model/reservation.ts';
import { resolveMoment } from '../../model/time/instants.ts';
import { projectToActIn } from '../../scheduler/access/rights.ts';
import { noteOnLease } from '../../scheduler/commands/blazar.ts';
import { createLease } from '../../scheduler/commands/leases/create.ts';
import { formatStamp } from '../model/dates.ts';
import type { LeaseRequest } from '../model/requests.ts';
import { translate } from '../model/reservations.ts';
import type { Writing } from './route.ts';
import { catalogOf } from './site.ts';

/** `before_end_date` as the time before the end. A window that is itself wrong is the scheduler's to refuse. */
export function warnBeforeOf(
  date: number | null | undefined,
  start: number,
  end: number,
): number | undefined {
  if (date === null || date === undefined || end <= start) return undefined;
  if (start < date && date < end) return end - date;
  throw new Refusal(
    'forbidden',
    `before_end_date must be after the start, ${formatStamp(start)}, and before the end, ${formatStamp(end)}`,
  );
}

export function bookLease({ draft, caller, body, flavors }: Writing<LeaseRequest>): Lease {
  const project = projectToActIn(draft, caller, body.project_id);
  if (body.reservations.length === 0) throw invalid('reservations', 'give at least one');
  const catalog = catalogOf(draft, flavors);
  const translations = body.reservations.map((each, at) => translate(each, catalog, `reservations.${at}`));
  const start = resolveMoment(body.start_date, draft.now);
  const end = resolveMoment(body.end_date, draft.now);
  const { id, reservations } = createLease(draft, caller, {
    project,
    name: body.name,
    start,
    end,
    warnBeforeSeconds: warnBeforeOf(body.before_end_date, start, end),
    reservations: translations.map(({ spec }) => spec),
  });
  const wordings = translations.map(({ wording }, at) => ({
    ...wording,
    id: (reservations[at] as Reservation).id,
  }));
  return noteOnLease(draft, caller, id, { wordings });
}
