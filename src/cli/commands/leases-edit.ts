import type { Lease, LeasePatchRequest } from '../../client/index.ts';
import { type Clock, secondsOf } from '../../terminal/clock.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { requireChange, whereFlag } from '../../terminal/flags.ts';
import { leaseReport } from '../display/lease.ts';
import { BAG_NOTES } from '../flags/bag.ts';
import { type HoldingEditFlags, holdingEditFlags, holdingPatchFrom } from '../flags/holding.ts';
import { type IdleFlags, idleEditFlags, idleFrom } from '../flags/idle.ts';
import { type OverrideFlags, overrideFlag } from '../flags/limits.ts';
import {
  changedReservations,
  type ReservationEditFlags,
  reservationEditFlags,
} from '../flags/reservation-edit.ts';
import { TIME_NOTES, timeOf } from '../flags/time.ts';
import { type WindowFlags, warnBeforeFlag, windowFlags } from '../flags/window.ts';
import { findLease } from '../lookup.ts';
import { advising, lengthOf, waysToChange } from '../no-room.ts';
import type { Session } from '../session.ts';
import type { AddCommand } from './group.ts';

interface EditFlags extends WindowFlags, ReservationEditFlags, IdleFlags, HoldingEditFlags, OverrideFlags {}

export function addLeaseEdits(add: AddCommand): void {
  add({
    usage: 'edit <lease>',
    description: 'move, resize, rename or label a lease; if it does not fit, nothing changes',
    flags: [
      ...windowFlags('move it; it keeps its length unless you give an end too'),
      warnBeforeFlag(),
      ...idleEditFlags(),
      ...reservationEditFlags(),
      ...holdingEditFlags(),
      overrideFlag(),
    ],
    notes: `${BAG_NOTES}\n\n${TIME_NOTES}`,
    examples: [
      'leasehold leases edit pretrain --start "monday 9:00"',
      'leasehold leases edit pretrain --reservation 2 --count 8',
      'leasehold leases edit pretrain --apart rack --unset standby',
      'leasehold leases edit pretrain --reserve storage=5Ti --label phase=final',
    ],
    run: edit,
  });
  add({
    usage: 'replace <lease> <provider>',
    description: 'swap one of its providers for another; if none will do, nothing changes',
    flags: [whereFlag('providers')],
    examples: [
      'leasehold leases replace pretrain gpu07',
      'leasehold leases replace pretrain gpu07 --where rack=r2',
    ],
    run: replace,
  });
}

async function replace(
  session: Session,
  key: string,
  provider: string,
  { where }: { where?: string },
): Promise<void> {
  const lease = await session.client.leases.replace((await findLease(session, key)).id, { provider, where });
  session.print(lease, () => leaseReport(`Replaced ${provider} in`, lease, session.clock));
}

async function edit(session: Session, key: string, flags: EditFlags): Promise<void> {
  const lease = await findLease(session, key);
  const reservations = changedReservations(lease, flags);
  const patch = {
    ...holdingPatchFrom(flags),
    ...changedWindow(lease, flags, session.clock),
    warnBefore: flags.warnBefore,
    ...idleFrom(flags),
    reservations: reservations.length > 0 ? reservations : undefined,
  };
  requireChange(patch, '--end or --count');
  // The patch was worked out from this version, so it must not land on another.
  const change = session.client.leases.update(
    lease.id,
    { ...patch, overrideLimits: flags.overrideLimits },
    { ifMatch: lease.version },
  );
  const window = {
    start: patch.start ?? lease.start,
    end: patch.end === undefined ? lease.end : patch.end,
    duration: patch.duration,
  };
  const changed = await advising(session, change, (problem) =>
    waysToChange(lease, lengthOf(window, session.clock), problem, session),
  );
  session.print(changed, () => leaseReport('Changed', changed, session.clock));
}

function changedWindow(lease: Lease, flags: WindowFlags, clock: Clock): LeasePatchRequest {
  if (flags.untilReleased && lease.renewWithin === null) {
    throw usageFailure(
      '--until-released: this lease was booked without --renew-within, so it must have an end',
    );
  }
  const start = timeOf('--start', flags.start, clock);
  const end = timeOf('--end', flags.end, clock, start?.seconds ?? secondsOf(lease.start));
  if (end || flags.untilReleased) return { start: start?.text, end: end?.text ?? null };
  const kept = start && lease.end !== null ? `${secondsOf(lease.end) - secondsOf(lease.start)}s` : undefined;
  return { start: start?.text, duration: flags.for ?? kept };
}
