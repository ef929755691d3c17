import type { WaitlistEntry } from '../../client/index.ts';
import type { Clock } from '../../terminal/clock.ts';
import { type Column, type Field, fields } from '../../terminal/output.ts';
import { shortened } from '../../terminal/text.ts';
import { capacityText, endText } from './lease.ts';
import { limitText } from './limit.ts';
import { durationText, labelsText, shortId, titleOf } from './values.ts';

const WIDEST_CELL = 48;

function approverText({ approver, project }: WaitlistEntry): string {
  return approver === 'lead' ? `a lead of ${project}` : 'an administrator';
}

/** Completes "It is …". */
export function entryStatusText(entry: WaitlistEntry): string {
  const { status, waitingFor, position, isChange } = entry;
  if (status !== 'waiting') return status === 'booked' && isChange ? 'granted' : status;
  if (waitingFor === 'approval') return `waiting for approval by ${approverText(entry)}`;
  return `waiting for room${position === null ? '' : `, at position ${position}`}`;
}

function isStartOpen({ earliest, status }: WaitlistEntry): boolean {
  return earliest && status !== 'booked';
}

/** Says in one line what an entry asks for, and when. */
export function wishText(entry: WaitlistEntry, clock: Clock): string {
  const { start, end, duration, isChange } = entry;
  const when = isStartOpen(entry)
    ? `${durationText(duration) || 'until released'} at the earliest start`
    : `${clock.local(start)} until ${end === null ? 'released' : clock.local(end)}`;
  return `${isChange ? 'a changed lease of ' : ''}${capacityText(entry)}, ${when}`;
}

export function entryColumns(clock: Clock): Column<WaitlistEntry>[] {
  return [
    { title: 'ID', cell: ({ id }) => shortId(id) },
    { title: 'NAME', cell: ({ name }) => shortened(name ?? '', WIDEST_CELL) },
    { title: 'PROJECT', cell: ({ project }) => project },
    { title: 'USER', cell: ({ user }) => user ?? '', optional: true },
    { title: 'STATUS', cell: ({ status }) => status },
    {
      title: 'FOR',
      cell: ({ waitingFor, approver }) =>
        waitingFor === 'approval' ? `approval (${approver})` : (waitingFor ?? ''),
      optional: true,
    },
    { title: 'POSITION', cell: ({ position }) => String(position ?? ''), align: 'right', optional: true },
    {
      title: clock.columnTitle('START'),
      cell: (entry) => (isStartOpen(entry) ? 'earliest' : clock.local(entry.start)),
    },
    { title: 'LASTS', cell: ({ duration }) => durationText(duration) || 'until released' },
    {
      title: 'WANTS',
      cell: (entry) => shortened(`${entry.isChange ? 'change: ' : ''}${capacityText(entry)}`, WIDEST_CELL),
    },
  ];
}

function wishFields(entry: WaitlistEntry, clock: Clock): Field[] {
  const { start, duration, status, lapsesAfter, blockedBy } = entry;
  const window: Field[] = isStartOpen(entry)
    ? [
        ['Start', `the earliest from ${clock.withZone(start)} on`],
        ['Lasts', durationText(duration) || 'until released'],
      ]
    : [
        ['Start', clock.withDistance(start)],
        ['End', endText(entry, clock)],
      ];
  return [
    [entry.isChange ? 'Changes lease' : 'Lease', entry.lease],
    ['Wants', capacityText(entry)],
    ...window,
    ['Lapses after', status === 'waiting' && lapsesAfter && clock.withDistance(lapsesAfter)],
    ...blockedBy.map(({ detail }): Field => ['Limit', clock.localiseTimes(detail)]),
    ...entry.waivedLimits.map((limit): Field => ['Waived', limitText(limit, clock)]),
    ['Message', entry.message],
    ['Reason', entry.reason && clock.localiseTimes(entry.reason)],
  ];
}

/** Returns the lines that a command prints after it has made or decided an entry. */
export function entryReport(verb: string, entry: WaitlistEntry, clock: Clock): string[] {
  return [
    `${verb} ${titleOf(entry)} in project ${entry.project}. It is ${entryStatusText(entry)}.`,
    '',
    ...fields(wishFields(entry, clock)),
  ];
}

export function entryDetails(entry: WaitlistEntry, clock: Clock): string[] {
  return fields([
    ['Entry', entry.id],
    ['Name', entry.name],
    ['Project', entry.project],
    ['User', entry.user],
    ['Status', entryStatusText(entry)],
    ...wishFields(entry, clock),
    ['Stands in for', entry.displaced && `${entry.displaced}, which an urgent booking cancelled`],
    ['Asked', `${clock.withZone(entry.createdAt)}, by ${entry.askedBy}`],
    ['Decided by', entry.decidedBy],
    ['Closed', entry.closedAt && clock.withZone(entry.closedAt)],
    ['Labels', labelsText(entry.labels)],
  ]);
}
