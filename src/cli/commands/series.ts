import type { Command } from 'commander';
import type { Series, SeriesPatchRequest, SeriesStatus } from '../../client/index.ts';
import { SERIES_STATUSES } from '../../model/lease.ts';
import { isUnderWay } from '../../model/lease-status.ts';
import { Failure } from '../../terminal/failure.ts';
import { duration, flag, once, requireChange } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { counted } from '../../terminal/text.ts';
import { addGroup, commandAdder } from '../command-tree.ts';
import { changedSeriesReport, SERIES_COLUMNS, seriesDetails, unstartedIn } from '../display/series.ts';
import { shortId, titleOf } from '../display/values.ts';
import {
  type HoldingEditFlags,
  type HoldingListFlags,
  holdingEditFlags,
  holdingListFlags,
  holdingPatchFrom,
  holdingQueryFrom,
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
import { parseTimeOfDay } from '../flags/time.ts';
import { findSeries } from '../lookup.ts';
import { type ConfirmFlags, confirm, printList, type Session, yesFlag } from '../session.ts';

interface EditFlags
  extends ReservationEditFlags,
    LeaseOptionFlags,
    HoldingEditFlags,
    UserFlags,
    ReasonFlags,
    OverrideFlags {
  readonly timeOfDay?: string;
  readonly for?: string;
}

export function addSeriesCommand(program: Command, terminal: Terminal): void {
  const description = 'list, change and cancel what "book --repeat" booked';
  const group = addGroup(program, 'series', description, 'leasehold series', 'leasehold series show lab');
  const add = commandAdder(group, terminal);
  add({
    usage: 'list',
    aliases: ['ls'],
    description: 'list the series that are not over',
    flags: holdingListFlags(SERIES_STATUSES),
    examples: ['leasehold series list --all'],
    run: list,
  });
  add({
    usage: 'show <series>',
    description: 'show a series and its leases, by its name or the start of its id',
    examples: ['leasehold series show lab'],
    run: show,
  });
  add({
    usage: 'edit <series>',
    description: 'change the leases that have not started; if any does not fit, nothing changes',
    flags: [
      flag(
        '--time-of-day <time>',
        'start each at this time, in the zone of the series',
        once(parseTimeOfDay),
      ),
      flag('-f, --for <duration>', 'how long each lasts', once(duration)),
      ...leaseOptionEditFlags('series'),
      ...reservationEditFlags(),
      ...holdingEditFlags(),
      transferFlag(),
      reasonFlag(),
      overrideFlag(),
    ],
    notes: RESERVE_NOTES,
    examples: ['leasehold series edit lab --time-of-day 2pm --for 3h', 'leasehold series edit lab --count 6'],
    run: edit,
  });
  add({
    usage: 'confirm <series>',
    description: 'turn its holds into real leases',
    examples: ['leasehold series confirm lab'],
    run: confirmHolds,
  });
  add({
    usage: 'cancel <series>',
    aliases: ['rm'],
    description: 'cancel the leases that have not started',
    flags: [reasonFlag(), yesFlag()],
    examples: ['leasehold series cancel lab'],
    run: cancel,
  });
}

async function list(session: Session, flags: HoldingListFlags<SeriesStatus>): Promise<void> {
  const listing = session.client.series.all(holdingQueryFrom(flags, ['ongoing']));
  await printList(
    session,
    listing,
    () => SERIES_COLUMNS,
    'No series found. "leasehold book --repeat" makes one.',
  );
}

async function show(session: Session, key: string): Promise<void> {
  const series = await findSeries(session, key);
  session.print(series, () => seriesDetails(series, session.clock));
}

function patchFrom(series: Series, flags: EditFlags): SeriesPatchRequest {
  const [next] = unstartedIn(series);
  if (!next) throw new Failure('conflict', `${titleOf(series)} has no lease that is yet to start.`);
  const reservations = changedReservations(next, flags);
  return {
    ...holdingPatchFrom(flags),
    user: newHolderFrom(flags),
    timeOfDay: flags.timeOfDay,
    duration: flags.for,
    ...leaseOptionsFrom(flags),
    reservations: reservations.length > 0 ? reservations : undefined,
  };
}

async function edit(session: Session, key: string, flags: EditFlags): Promise<void> {
  const before = await findSeries(session, key);
  const patch = requireChange(patchFrom(before, flags), '--time-of-day or --count');
  const series = await session.client.series.update(
    before.id,
    { ...patch, reason: flags.reason, overrideLimits: flags.overrideLimits },
    { ifMatch: before.version },
  );
  session.print(series, () => changedSeriesReport('Changed', series, session.clock));
}

async function confirmHolds(session: Session, key: string): Promise<void> {
  const series = await session.client.series.confirm((await findSeries(session, key)).id);
  session.print(series, () => changedSeriesReport('Confirmed', series, session.clock));
}

async function cancel(session: Session, key: string, flags: ConfirmFlags & ReasonFlags): Promise<void> {
  const before = await findSeries(session, key);
  const isOngoing = before.status === 'ongoing';
  const leases = counted(unstartedIn(before).length, 'lease');
  if (isOngoing) await confirm(session, flags, `${titleOf(before)} has ${leases} to come. Cancel it?`);
  const series = await session.client.series.delete(before.id, { reason: flags.reason });
  const outcome = isOngoing ? `is now ${series.status}, with ${leases}` : `was already ${series.status}`;
  session.print(series, () => `Series ${titleOf(series)} ${outcome}.`);
  const running = series.leases.find(isUnderWay);
  if (running)
    session.hint(
      `A lease that has started runs on. To end it: leasehold leases cancel ${shortId(running.id)}`,
    );
}
