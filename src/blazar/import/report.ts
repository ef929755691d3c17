import type { Client } from '../../client/client.ts';
import type { Clock } from '../../terminal/clock.ts';
import { counted } from '../../terminal/text.ts';
import type { ProjectMap } from '../settings.ts';
import type { DoubleBooking } from './double-bookings.ts';
import type { Endpoint } from './endpoint.ts';
import type { Remark } from './source-site.ts';

/** The names or ids of the records of one kind. */
export interface Tally {
  readonly added: string[];
  /** These records were in Leasehold before, and stay as they are. */
  readonly present: string[];
}

/** The outcome of an import. Every record of the site is in a tally, is `finished`, or is `leftOut`. */
export interface Report {
  readonly dryRun: boolean;
  readonly hosts: Tally;
  readonly floatingIps: Tally;
  readonly projects: Tally;
  readonly leases: Tally & { finished: number };
  readonly doubleBookings: (Omit<DoubleBooking, 'start' | 'end'> & Record<'start' | 'end', string>)[];
  /** The records that were not imported, and need someone's attention. */
  readonly leftOut: Remark[];
  /** The records that were imported with some difference. */
  readonly notes: Remark[];
}

export function emptyReport(dryRun: boolean): Report {
  const tally = (): Tally => ({ added: [], present: [] });
  const leases = { ...tally(), finished: 0 };
  return {
    dryRun,
    hosts: tally(),
    floatingIps: tally(),
    projects: tally(),
    leases,
    doubleBookings: [],
    leftOut: [],
    notes: [],
  };
}

/** One run of an import. */
export interface ImportRun {
  readonly client: Client;
  /** Leasehold's own Blazar API, which keeps what the native one has no field for. */
  readonly target: Endpoint;
  readonly projects: ProjectMap;
  readonly now: () => number;
  readonly report: Report;
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ['', `${title}:`, ...lines.map((line) => `  ${line}`)] : [];
}

function describeRemark({ about, message }: Remark): string {
  return `${about}: ${message}`;
}

export function describeImport(report: Report, clock: Clock): string[] {
  const { dryRun, leases } = report;
  const line = (noun: string, { added, present }: Tally): string =>
    `${dryRun ? 'Would add' : 'Added'} ${counted(added.length, noun)}${present.length > 0 ? `; ${present.length} here already` : ''}.`;
  const clashes = report.doubleBookings.map(
    ({ host, start, end, first, second }) =>
      `${host}, ${clock.local(start)} to ${clock.withZone(end)}: ${[first, second].map(({ id, name }) => (name ? `${name} (${id})` : id)).join(' and ')}`,
  );
  return [
    line('host', report.hosts),
    line('floating IP', report.floatingIps),
    line('project', report.projects),
    line('lease', leases),
    ...(leases.finished > 0 ? [`Passed over ${counted(leases.finished, 'finished lease')}.`] : []),
    ...section('Double bookings', clashes),
    ...section('Left out', report.leftOut.map(describeRemark)),
    ...section('Notes', report.notes.map(describeRemark)),
    ...(dryRun ? ['', 'This was a dry run: nothing was imported.'] : []),
  ];
}
