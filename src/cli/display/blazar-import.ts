import type { Report, Tally } from '../../blazar/import/report.ts';
import type { Remark } from '../../blazar/import/site.ts';
import type { Clock } from '../../terminal/clock.ts';
import { counted } from '../../terminal/text.ts';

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
