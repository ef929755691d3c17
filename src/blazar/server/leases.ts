import { visibleHolding, visibleProjects } from '../../api/http/route.ts';
import { type Ledger, listEveryLease } from '../../ledger/ledger.ts';
import type { Lease } from '../../model/lease.ts';
import { hasStarted, isOpenLease } from '../../model/lease-status.ts';
import type { Caller } from '../../model/people.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import type { Reservation } from '../../model/reservation.ts';
import { type Moment, resolveMoment } from '../../model/time/instants.ts';
import { firstDuplicate } from '../../model/values/lists.ts';
import { isAssignedTo, partSeenBy } from '../../scheduler/access/assignees.ts';
import { canSee, notFound, projectToActIn } from '../../scheduler/access/rights.ts';
import { noteOnLease, renameLease } from '../../scheduler/commands/blazar.ts';
import { createLease } from '../../scheduler/commands/leases/create.ts';
import { editLease } from '../../scheduler/commands/leases/edit.ts';
import { deleteLease, leaseToChange } from '../../scheduler/commands/leases/lifecycle.ts';
import type { Draft } from '../../scheduler/state/draft.ts';
import { formatStamp, NEVER } from '../translation/dates-and-ids.ts';
import { leaseReply } from '../translation/leases.ts';
import { type LeaseRequest, type LeaseUpdate, leaseRequest, leaseUpdate } from '../translation/requests.ts';
import { translate } from '../translation/reservations.ts';
import { catalogOf } from './lookups.ts';
import { reservationUpdate } from './reservation-update.ts';
import { type BlazarRoute, read, type WriteContext, write } from './route.ts';

/**
 * Converts `before_end_date` to seconds before the end. A window that is itself wrong is left for the
 * scheduler to refuse.
 */
function warnBeforeOf(date: number | null | undefined, start: number, end: number): number | undefined {
  if (date === null || date === undefined || end <= start) return undefined;
  if (start < date && date < end) return end - date;
  throw new Refusal(
    'forbidden',
    `before_end_date must be after the start, ${formatStamp(start)}, and before the end, ${formatStamp(end)}`,
  );
}

function bookLease({ draft, caller, body, flavors }: WriteContext<LeaseRequest>): Lease {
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

/** Returns the lease if the caller may change it and it was not deleted through this API. */
function listedLease(draft: Draft, caller: Caller, id: string): Lease {
  const lease = draft.find('leases', id);
  if (!lease || !canSee(caller, lease) || lease.blazar?.isDeleted) throw notFound('lease', id);
  return leaseToChange(draft, caller, id);
}

/**
 * Returns the new time that a request asks for, or undefined for no change. Blazar's dates have no seconds,
 * so:
 * - The minute of the stored time means no change.
 * - The current minute means now.
 */
function newTimeOf(date: Moment | undefined, stored: number, now: number): number | undefined {
  const isMinuteOf = (time: number): boolean => date === time - (time % 60);
  if (date === undefined || isMinuteOf(stored)) return undefined;
  return isMinuteOf(now) ? now : resolveMoment(date, now);
}

function requireOpenToChange(lease: Lease): void {
  if (!isOpenLease(lease))
    throw new Refusal('invalid-request', 'This lease is over, so only its name can change; book a new one');
  if (lease.blazar?.wordings.some(({ isFlavor }) => isFlavor))
    throw new Refusal('conflict', 'A lease with a flavor:instance can only be renamed; book a new one');
}

function updateLease({ draft, caller, key, body }: WriteContext<LeaseUpdate>): Lease {
  const { now } = draft;
  const lease = listedLease(draft, caller, key);
  const { name, before_end_date: warnsAt } = body;
  const changes = body.reservations ?? [];
  const start = newTimeOf(body.start_date, lease.start, now);
  const end = newTimeOf(body.end_date, lease.end ?? NEVER, now);
  if ((start ?? end ?? warnsAt ?? changes[0]) === undefined) {
    if (name === undefined) return lease;
    renameLease(draft, caller, key, name);
    return noteOnLease(draft, caller, key, { updatedAt: now });
  }
  requireOpenToChange(lease);
  if (start !== undefined && hasStarted(lease))
    throw invalid(
      'start_date',
      'this lease has started, so it keeps its start; change its end, or book another',
    );
  if (typeof warnsAt === 'number' && (end ?? lease.end) === null)
    throw invalid('before_end_date', 'this lease lasts until released; give an end_date too');
  if (firstDuplicate(changes.map(({ id }) => id)) !== undefined)
    throw invalid('reservations', 'one is given twice; put its changes together');
  const updates = changes.map((each, at) =>
    reservationUpdate(lease, each, catalogOf(draft), `reservations.${at}`),
  );
  editLease(draft, caller, key, {
    name,
    start,
    end,
    warnBeforeSeconds: warnBeforeOf(warnsAt, start ?? lease.start, end ?? lease.end ?? NEVER),
    reservations: updates.length > 0 ? updates.map(({ patch }) => patch) : undefined,
  });
  const kept = lease.blazar?.wordings.filter(({ id }) => !changes.some((change) => change.id === id)) ?? [];
  const wordings = [...kept, ...updates.map(({ wording }) => wording)];
  return noteOnLease(draft, caller, key, { wordings, updatedAt: now });
}

/** Reads every page, because Blazar's lists are not paged. */
async function everyLease(ledger: Ledger, projects: readonly string[] | null): Promise<Lease[]> {
  return (await listEveryLease(ledger, { projects })).filter(({ blazar }) => !blazar?.isDeleted);
}

export const leaseRoutes: readonly BlazarRoute[] = [
  read({
    id: 'listBlazarLeases',
    at: 'GET /leases',
    role: 'reader',
    look: async ({ caller, ledger }) => ({
      leases: (await everyLease(ledger, visibleProjects(caller))).map(leaseReply),
    }),
  }),
  write({
    id: 'createBlazarLease',
    at: 'POST /leases',
    role: 'member',
    body: leaseRequest,
    // Blazar answers with the lease as it was booked, even if it starts at once.
    decide: (writing) => ({
      lease: leaseReply({ ...bookLease(writing), status: 'pending', activeSince: null }),
    }),
  }),
  read({
    id: 'getBlazarLease',
    at: 'GET /leases/{id}',
    role: 'reader',
    async look(reading) {
      const lease = await visibleHolding(reading, 'leases', 'lease', isAssignedTo);
      if (lease.blazar?.isDeleted) throw notFound('lease', lease.id);
      return { lease: leaseReply(partSeenBy(reading.caller, lease)) };
    },
  }),
  write({
    id: 'updateBlazarLease',
    at: 'PUT /leases/{id}',
    role: 'member',
    isOnLease: true,
    body: leaseUpdate,
    decide: (writing) => ({ lease: { ...leaseReply(updateLease(writing)), status: 'UPDATING' } }),
  }),
  write({
    id: 'deleteBlazarLease',
    at: 'DELETE /leases/{id}',
    role: 'member',
    isOnLease: true,
    decide({ draft, caller, key }) {
      deleteLease(draft, caller, listedLease(draft, caller, key).id);
      noteOnLease(draft, caller, key, { isDeleted: true });
      return null;
    },
  }),
];
