import type { Lease, WaitlistEntry } from '../../client/index.ts';
import { isTentative, isUnfinishedLease } from '../../model/lease-status.ts';
import { costText } from '../../model/statement.ts';
import { formatDuration } from '../../model/time/durations.ts';
import { type Clock, secondsOf } from '../../terminal/clock.ts';
import { type Column, type Field, fields } from '../../terminal/output.ts';
import { shortened } from '../../terminal/text.ts';
import { leaseOptionLines } from '../flags/lease-options.ts';
import { limitText } from './limit.ts';
import { troubleFields } from './provider.ts';
import { grantedCount, reservationLines } from './reservation.ts';
import { demandText, durationText, labelsText, shortId, titleOf } from './values.ts';

/** The report of a change names only this many providers. `show` names them all. */
const PLACES_IN_BRIEF = 4;
const WIDEST_CELL = 48;

function statusText({ status, degraded }: Lease): string {
  return degraded ? `${status}, degraded` : status;
}

export function leaseColumns(clock: Clock): Column<Lease>[] {
  return [
    { title: 'ID', cell: ({ id }) => shortId(id) },
    { title: 'NAME', cell: ({ name }) => shortened(name ?? '', WIDEST_CELL) },
    { title: 'PROJECT', cell: ({ project }) => project },
    { title: 'USER', cell: ({ user }) => user ?? '', optional: true },
    { title: 'STATUS', cell: statusText },
    { title: clock.columnTitle('START'), cell: ({ start }) => clock.local(start) },
    { title: 'END', cell: ({ end }) => (end === null ? 'until released' : clock.local(end)) },
    { title: 'HOLDS', cell: (lease) => shortened(capacityText(lease), WIDEST_CELL) },
  ];
}

export function capacityText({ reservations }: Lease | WaitlistEntry): string {
  return reservations
    .map((each) => demandText({ ...each, count: grantedCount(each) || each.count, proportional: false }))
    .join(' + ');
}

export function endText({ start, end }: Pick<Lease, 'start' | 'end'>, clock: Clock): string {
  if (end === null) return 'until released';
  return `${clock.withZone(end)} (lasts ${formatDuration(Math.max(0, secondsOf(end) - secondsOf(start)))})`;
}

function timeFields(lease: Lease, clock: Clock): Field[] {
  const isLive = isUnfinishedLease(lease);
  const isLate = isLive && lease.readyAt !== lease.start && secondsOf(lease.readyAt) > clock.now;
  return [
    ['Start', clock.withDistance(lease.start)],
    ['Ready', isLate && `${clock.withDistance(lease.readyAt)}, once jobs have had their notice`],
    ['End', endText(lease, clock)],
    ['Confirm by', isTentative(lease) && lease.holdUntil && clock.withDistance(lease.holdUntil)],
    ['If it stays idle', lease.releaseAt && `released ${clock.withDistance(lease.releaseAt)}`],
    ['Guests leave by', lease.lentUntil && clock.withDistance(lease.lentUntil)],
    ['Renew by', isLive && lease.renewBy && clock.withDistance(lease.renewBy)],
  ];
}

/**
 * Returns the lines that a command prints after it has changed a lease, such as `Booked pretrain (3f9c2a1b)
 * …`.
 */
export function leaseReport(verb: string, lease: Lease, clock: Clock): string[] {
  return [
    `${verb} ${titleOf(lease)} in project ${lease.project}. It is ${statusText(lease)}.`,
    '',
    ...fields([...timeFields(lease, clock), ['Cost', costText(lease)]]),
    '',
    ...reservationLines(lease.reservations, PLACES_IN_BRIEF),
  ];
}

export function leaseDetails(lease: Lease, clock: Clock): string[] {
  return [
    ...fields([
      ['Lease', lease.id],
      ['Name', lease.name],
      ['Project', lease.project],
      ['User', lease.user],
      ['Series', lease.series],
      ['Status', statusText(lease)],
      ...troubleFields(lease, clock),
      ...timeFields(lease, clock),
      ['Cost', costText(lease)],
      ['Renew within', durationText(lease.renewWithin)],
      ...leaseOptionLines(lease),
      ['Not before', lease.moveUp && lease.notBefore && clock.withZone(lease.notBefore)],
      ...lease.waivedLimits.map((limit): Field => ['Waived limit', limitText(limit, clock)]),
      ['Labels', labelsText(lease.labels)],
    ]),
    '',
    ...reservationLines(lease.reservations, Infinity),
  ];
}
