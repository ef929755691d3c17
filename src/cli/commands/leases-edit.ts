import { Option } from 'commander';
import type { Lease, LeasePatchRequest } from '../../client/index.ts';
import { parseDuration } from '../../model/durations.ts';
import { formatInstant } from '../../model/instants.ts';
import { leaseReport } from '../display/lease.ts';
import { titleOf } from '../display/title.ts';
import { Failure, usageFailure } from '../failure.ts';
import { flag } from '../flags/flag.ts';
import { type HoldingEditFlags, holdingEditFlags, holdingPatchFrom } from '../flags/holding.ts';
import { demandFlags, demandFrom, type ReservationFlags, reserveFlag } from '../flags/reservation.ts';
import { TIME_NOTES, timeOf } from '../flags/time.ts';
import { atLeast, duration, isEmpty, once, requireChange } from '../flags/values.ts';
import { type WindowFlags, windowFlags } from '../flags/window.ts';
import { findLease } from '../lookup.ts';
import { counted } from '../output/text.ts';
import type { Session } from '../session.ts';
import { type Clock, secondsOf } from '../time/clock.ts';
import type { AddCommand } from './group.ts';

interface ExtendFlags {
  readonly by?: string;
  readonly until?: string;
}

interface EditFlags extends WindowFlags, ReservationFlags, HoldingEditFlags {
  readonly reservation?: number;
  readonly whole?: boolean;
}

export function addLeaseEdits(add: AddCommand): void {
  add({
    usage: 'extend <lease>',
    description: 'give a lease a later end',
    flags: [
      flag('--by <duration>', 'how much longer', once(duration)).conflicts('until'),
      flag('--until <time>', 'the new end; 6pm or friday is the first one after the present end'),
    ],
    examples: [
      'leasehold leases extend pretrain --by 2h',
      'leasehold leases extend pretrain --until "friday 18:00"',
    ],
    run: extend,
  });
  add({
    usage: 'edit <lease>',
    description: 'move, resize, rename or label a lease; if it does not fit, nothing changes',
    flags: [
      ...windowFlags('move it; it keeps its length unless you give an end too'),
      flag(
        '--reservation <number>',
        'which one the next flags change, as "show" numbers them',
        once(atLeast(1)),
      ),
      ...demandFlags(),
      new Option('--whole', 'take whole hosts in place of slices').conflicts([
        'cpus',
        'memory',
        'gpus',
        'resource',
      ]),
      reserveFlag(),
      ...holdingEditFlags(),
    ],
    notes: TIME_NOTES,
    examples: [
      'leasehold leases edit pretrain --start "monday 9:00"',
      'leasehold leases edit pretrain --reservation 2 --count 8',
      'leasehold leases edit pretrain --reserve storage=5Ti --label phase=final',
    ],
    run: edit,
  });
}

/** The patch was worked out from `before`, so it must not land on a lease that has changed since. */
async function apply(session: Session, verb: string, before: Lease, patch: LeasePatchRequest): Promise<void> {
  const lease = await session.client.leases.update(before.id, patch, { ifMatch: before.version });
  session.print(lease, () => leaseReport(verb, lease, session.clock));
}

async function extend(session: Session, key: string, flags: ExtendFlags): Promise<void> {
  const { clock } = session;
  const lease = await findLease(session, key);
  if (lease.end === null)
    throw new Failure('conflict', `${titleOf(lease)} has no end: it lasts until released.`);
  const present = secondsOf(lease.end);
  const end = flags.by
    ? present + parseDuration(flags.by)
    : timeOf('--until', flags.until, clock, present)?.seconds;
  if (end === undefined) throw usageFailure('Say how far, with --by (such as --by 2h) or --until.');
  if (end <= present) {
    throw usageFailure(
      `It already lasts until ${clock.withZone(present)}. To shorten it, use "leases edit --end".`,
    );
  }
  await apply(session, 'Extended', lease, { end: formatInstant(end) });
}

async function edit(session: Session, key: string, flags: EditFlags): Promise<void> {
  const lease = await findLease(session, key);
  const reservations = [...changedReservation(lease, flags), ...(flags.reserve ?? [])];
  const patch = {
    ...holdingPatchFrom(flags),
    ...changedWindow(lease, flags, session.clock),
    warnBefore: flags.warnBefore,
    reservations: reservations.length > 0 ? reservations : undefined,
  };
  await apply(session, 'Changed', lease, requireChange(patch, '--end or --count'));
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

function changedReservation(lease: Lease, flags: EditFlags): NonNullable<LeasePatchRequest['reservations']> {
  const change = { ...demandFrom(flags), ...(flags.whole && { resources: null }) };
  if (isEmpty(change) && flags.reservation === undefined) return [];
  const { length } = lease.reservations;
  const reservation = lease.reservations[(flags.reservation ?? (length === 1 ? 1 : 0)) - 1];
  if (!reservation) {
    throw usageFailure(
      `${titleOf(lease)} has ${counted(length, 'reservation')}. Choose one with --reservation, by its number in "leases show".`,
    );
  }
  return [{ id: reservation.id, ...requireChange(change, '--count') }];
}
