import type { Lease } from '../../model/lease.ts';
import { hasStarted, isOpenLease } from '../../model/lease-status.ts';
import type { Caller } from '../../model/people.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import { type Moment, resolveMoment } from '../../model/time/instants.ts';
import { firstDuplicate } from '../../model/values/lists.ts';
import { canSee, notFound } from '../../scheduler/access/rights.ts';
import { noteOnLease, renameLease } from '../../scheduler/commands/blazar.ts';
import { editLease } from '../../scheduler/commands/leases/edit.ts';
import { leaseToChange } from '../../scheduler/commands/leases/lifecycle.ts';
import type { Draft } from '../../scheduler/state/draft.ts';
import { NEVER } from '../model/dates.ts';
import type { LeaseUpdate } from '../model/requests.ts';
import { warnBeforeOf } from './lease-create.ts';
import { reservationUpdate } from './reservation-update.ts';
import type { Writing } from './route.ts';
import { catalogOf } from './site.ts';

/** The lease, if the caller may change it and it was not deleted here. */
export function listedLease(draft: Draft, caller: Caller, id: string): Lease {
  const lease = draft.find('leases', id);
  if (!lease || !canSee(caller, lease) || lease.blazar?.isDeleted) throw notFound('lease', id);
  return leaseToChange(draft, caller, id);
}

/** A request has no seconds, so the minute of the stored time means no change, and this minute means now. */
function movedTo(date: Moment | undefined, stored: number, now: number): number | undefined {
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

export function updateLease({ draft, caller, key, body }: Writing<LeaseUpdate>): Lease {
  const { now } = draft;
  const lease = listedLease(draft, caller, key);
  const { name, before_end_date: warnsAt } = body;
  const changes = body.reservations ?? [];
  const start = movedTo(body.start_date, lease.start, now);
  const end = movedTo(body.end_date, lease.end ?? NEVER, now);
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
