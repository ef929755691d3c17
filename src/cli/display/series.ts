import type { Occurrence, Series, SeriesSummary } from '../../client/index.ts';
import { isUpcoming } from '../../model/lease-status.ts';
import type { Clock } from '../../terminal/clock.ts';
import { type Column, fields, table } from '../../terminal/output.ts';
import { counted, shortened } from '../../terminal/text.ts';
import { leaseColumns } from './lease.ts';
import { labelsText, shortId, titleOf } from './values.ts';

/** The report of a change lists only this many leases. `show` lists them all. */
const ROWS_IN_BRIEF = 10;
const WIDEST_CELL = 48;

export const SERIES_COLUMNS: readonly Column<SeriesSummary>[] = [
  { title: 'ID', cell: ({ id }) => shortId(id) },
  { title: 'NAME', cell: ({ name }) => shortened(name ?? '', WIDEST_CELL) },
  { title: 'PROJECT', cell: ({ project }) => project },
  { title: 'STATUS', cell: ({ status }) => status },
  { title: 'LEASES', cell: ({ booked }) => String(booked), align: 'right' },
  { title: 'REPEAT', cell: ({ repeat }) => shortened(repeat, WIDEST_CELL) },
  { title: 'ZONE', cell: ({ timeZone }) => timeZone },
];

export function unstartedIn({ leases }: Series): Series['leases'] {
  return leases.filter(isUpcoming);
}

function firstRows<Row>(rows: readonly Row[], columns: readonly Column<Row>[], most: number): string[] {
  const rest = rows.length > most ? [`… and ${rows.length - most} more`] : [];
  return [...table(rows.slice(0, most), columns), ...rest];
}

function leaseLines(leases: Series['leases'], clock: Clock, most: number): string[] {
  const columns = leaseColumns(clock).filter(({ title }) => title !== 'NAME' && title !== 'PROJECT');
  return leases.length > 0 ? ['', ...firstRows(leases, columns, most)] : [];
}

export function occurrenceLines(
  title: string,
  occurrences: readonly Occurrence[],
  clock: Clock,
  most = ROWS_IN_BRIEF,
): string[] {
  const columns: Column<Occurrence>[] = [
    { title: clock.columnTitle(title), cell: ({ start }) => clock.local(start) },
    { title: 'END', cell: ({ end }) => clock.local(end) },
    { title: 'WHY', cell: ({ detail }) => clock.localiseTimes(detail) },
  ];
  return occurrences.length > 0 ? ['', ...firstRows(occurrences, columns, most)] : [];
}

export function bookedSeriesReport(series: Series, clock: Clock): string[] {
  const { leases, skipped, project } = series;
  const left = skipped.length > 0 ? `, and ${skipped.length} skipped` : '';
  return [
    `Booked series ${titleOf(series)} in project ${project}: ${counted(leases.length, 'lease')}${left}.`,
    ...leaseLines(leases, clock, ROWS_IN_BRIEF),
    ...occurrenceLines('SKIPPED', skipped, clock),
  ];
}

export function changedSeriesReport(verb: string, series: Series, clock: Clock): string[] {
  const unstarted = unstartedIn(series);
  return [
    `${verb} series ${titleOf(series)}: ${counted(unstarted.length, 'lease')} to come.`,
    ...leaseLines(unstarted, clock, ROWS_IN_BRIEF),
  ];
}

export function seriesDetails(series: Series, clock: Clock): string[] {
  return [
    ...fields([
      ['Series', series.id],
      ['Name', series.name],
      ['Project', series.project],
      ['User', series.user],
      ['Status', series.status],
      ['Repeat', `${series.repeat} in ${series.timeZone}`],
      ['Ends', series.keepLocalEnd ? 'at the same local time' : null],
      ['Labels', labelsText(series.labels)],
    ]),
    ...leaseLines(series.leases, clock, Infinity),
    ...occurrenceLines('SKIPPED', series.skipped, clock, Infinity),
  ];
}
