import { Option } from 'commander';
import type { Lease, LeasePatchRequest, LeaseRequest, Problem } from '../../client/index.ts';
import { parseDuration } from '../../model/time/durations.ts';
import { formatInstant } from '../../model/time/instants.ts';
import { type Clock, secondsOf } from '../../terminal/clock.ts';
import { Failure, usageFailure } from '../../terminal/failure.ts';
import { duration, flag, once, requireChange, whereFlag } from '../../terminal/flags.ts';
import type { AddCommand } from '../command-tree.ts';
import { leaseReport } from '../display/lease.ts';
import { titleOf } from '../display/values.ts';
import {
  type HoldingEditFlags,
  holdingEditFlags,
  holdingPatchFrom,
  newHolderFrom,
  type OverrideFlags,
  overrideFlag,
  type ReasonFlags,
  reasonFlag,
  transferFlag,
  type UserFlags,
} from '../flags/holding.ts';
import { type LeaseOptionFlags, leaseOptionEditFlags, leaseOptionsFrom } from '../flags/lease-options.ts';
import {
  changedReservations,
  type ReservationEditFlags,
  reservationEditFlags,
} from '../flags/reservation-edit.ts';
import { RESERVE_NOTES } from '../flags/reserve.ts';
import { TIME_NOTES, timeOf } from '../flags/time.ts';
import { isForWaitlist, suggestWaiting, type WaitlistFlags, waitlistFlags } from '../flags/waitlist.ts';
import {
  isEarliest,
  type SearchFlags,
  searchFlags,
  searchFrom,
  type WindowFlags,
  windowFlags,
} from '../flags/window.ts';
import { findLease } from '../lookup.ts';
import type { Session } from '../session.ts';
import { isCapacityRefusal, lengthOf, suggestChanges, withSuggestions } from '../suggestions.ts';
import { joinWaitlist } from './waitlist.ts';

interface EditFlags
  extends WindowFlags,
    SearchFlags,
    WaitlistFlags,
    ReservationEditFlags,
    LeaseOptionFlags,
    HoldingEditFlags,
    UserFlags,
    ReasonFlags,
    OverrideFlags {}

export function addLeaseEdits(add: AddCommand): void {
  add({
    usage: 'edit <lease>',
    description: 'move, resize, transfer, rename or label a lease; if it does not fit, nothing changes',
    flags: [
      ...windowFlags('move it, also to "earliest"; it keeps its length unless you give an end too'),
      ...searchFlags(),
      ...leaseOptionEditFlags('lease'),
      ...reservationEditFlags(),
      ...holdingEditFlags(),
      transferFlag(),
      reasonFlag(),
      overrideFlag(),
      ...waitlistFlags(),
    ],
    notes: `${RESERVE_NOTES}\n\n${TIME_NOTES}`,
    examples: [
      'leasehold leases edit pretrain --start "monday 9:00"',
      'leasehold leases edit pretrain --start earliest --move-up 30m',
      'leasehold leases edit pretrain --reservation 2 --count 8',
      'leasehold leases edit pretrain --apart rack --unset standby',
      'leasehold leases edit pretrain --reserve storage=5Ti --label phase=final',
      'leasehold leases edit pretrain --user ada --reason "she takes over the run"',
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
    user: newHolderFrom(flags),
    ...changedWindow(lease, flags, session.clock),
    ...changedBounds(flags, session.clock),
    ...leaseOptionsFrom(flags),
    reservations: reservations.length > 0 ? reservations : undefined,
  };
  requireChange(patch, '--end or --count');
  const change = { ...patch, reason: flags.reason, overrideLimits: flags.overrideLimits };
  const window = {
    start: patch.start ?? lease.start,
    end: patch.end === undefined ? lease.end : patch.end,
    duration: patch.duration,
  };
  const suggest = suggestionsFor(session, lease, window);
  if (isForWaitlist(flags, patch.start)) {
    const entry = { lease: lease.id, change, message: flags.message };
    return withSuggestions(session, joinWaitlist(session, entry, 'Changed'), suggest);
  }
  // The patch was worked out from this version, so it must not land on another.
  const update = session.client.leases.update(lease.id, change, { ifMatch: lease.version });
  const changed = await withSuggestions(session, update, suggest);
  session.print(changed, () => leaseReport('Changed', changed, session.clock));
}

function suggestionsFor(
  session: Session,
  lease: Lease,
  window: Pick<LeaseRequest, 'start' | 'end' | 'duration'>,
): (problem: Problem) => string[] {
  return (problem) => [
    ...suggestChanges(lease, lengthOf(window, session.clock), problem, session),
    ...suggestWaiting(session, window, problem, 'edit'),
  ];
}

/** An empty --not-before removes the lease's own. */
function changedBounds(flags: SearchFlags, clock: Clock): LeasePatchRequest {
  if (flags.notBefore !== '') return searchFrom(flags, clock);
  return { ...searchFrom({ notAfter: flags.notAfter }, clock), notBefore: null };
}

function changedWindow(lease: Lease, flags: WindowFlags, clock: Clock): LeasePatchRequest {
  if (flags.untilReleased && lease.renewWithin === null) {
    throw usageFailure(
      '--until-released: this lease was booked without --renew-within, so it must have an end',
    );
  }
  if (isEarliest(flags.start) && flags.end !== undefined)
    throw usageFailure(
      '--end: a search for a start needs a length. Give --for, and --not-after to bound the end.',
    );
  const start = isEarliest(flags.start)
    ? { text: 'earliest', seconds: undefined }
    : timeOf('--start', flags.start, clock);
  const end = timeOf('--end', flags.end, clock, start?.seconds ?? secondsOf(lease.start));
  if (end || flags.untilReleased) return { start: start?.text, end: end?.text ?? null };
  const kept = start && lease.end !== null ? `${secondsOf(lease.end) - secondsOf(lease.start)}s` : undefined;
  return { start: start?.text, duration: flags.for ?? kept };
}

interface ExtendFlags extends OverrideFlags, ReasonFlags, WaitlistFlags {
  readonly by?: string;
  readonly until?: string;
  readonly orLatest?: boolean;
}

export function addLeaseExtend(add: AddCommand): void {
  add({
    usage: 'extend <lease>',
    description: 'give a lease a later end',
    flags: [
      flag('--by <duration>', 'how much longer', once(duration)).conflicts('until'),
      flag('--until <time>', 'the new end; 6pm or friday is the first one after the present end'),
      new Option('--or-latest', 'if that does not fit, go to the latest end that does'),
      reasonFlag(),
      overrideFlag(),
      ...waitlistFlags('orLatest'),
    ],
    examples: [
      'leasehold leases extend pretrain --by 2h',
      'leasehold leases extend pretrain --by 7d --waitlist --message "for the rebuttal"',
      'leasehold leases extend pretrain --until "friday 18:00" --or-latest',
    ],
    run: extend,
  });
}

function askedEnd(present: number, flags: ExtendFlags, clock: Clock): number {
  const end = flags.by
    ? present + parseDuration(flags.by)
    : timeOf('--until', flags.until, clock, present)?.seconds;
  if (end === undefined) throw usageFailure('Say how far, with --by (such as --by 2h) or --until.');
  if (end > present) return end;
  throw usageFailure(
    `It already lasts until ${clock.withZone(present)}. To shorten it, use "leases edit --end".`,
  );
}

async function extend(session: Session, key: string, flags: ExtendFlags): Promise<void> {
  const { client, clock } = session;
  const before = await findLease(session, key);
  if (before.end === null)
    throw new Failure('conflict', `${titleOf(before)} has no end: it lasts until released.`);
  const present = secondsOf(before.end);
  const asked = askedEnd(present, flags, clock);
  const grounds = { reason: flags.reason, overrideLimits: flags.overrideLimits };
  const suggest = suggestionsFor(session, before, { start: before.start, end: formatInstant(asked) });
  if (isForWaitlist(flags)) {
    const change = { ...grounds, end: formatInstant(asked) };
    const entry = { lease: before.id, change, message: flags.message };
    return withSuggestions(session, joinWaitlist(session, entry, 'Extended'), suggest);
  }
  const extendTo = (end: number): Promise<Lease> =>
    client.leases
      .update(before.id, { ...grounds, end: formatInstant(end) }, { ifMatch: before.version })
      .catch((error) => {
        const latest =
          flags.orLatest && isCapacityRefusal(error)
            ? secondsOf(error.problem.latestEnd ?? present)
            : present;
        if (latest <= present || latest >= end) throw error;
        return extendTo(latest);
      });
  const lease = await withSuggestions(session, extendTo(asked), suggest);
  session.print(lease, () => leaseReport('Extended', lease, clock));
  if (lease.end !== formatInstant(asked))
    session.hint(`That is the latest end that fits. You asked for ${clock.withZone(asked)}.`);
}
