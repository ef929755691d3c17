import { GPU } from '../../model/provider.ts';
import { formatDuration } from '../../model/time/durations.ts';
import { formatAmount, isByteClass } from '../../model/values/amounts.ts';
import { aligned, fields } from '../../terminal/output.ts';
import { counted } from '../../terminal/text.ts';
import type { ClassResults, Results } from '../engine/results.ts';

export function percent(share: number): string {
  return `${(share * 100).toFixed(1)}%`;
}

export function whole(count: number): string {
  return (Math.round(count) || 0).toLocaleString('en-US');
}

export function length(seconds: number | null): string | null {
  return seconds === null ? null : formatDuration(Math.round(seconds));
}

function reasons(skipped: Results['jobsSkipped']): string {
  return Object.entries(skipped)
    .map(([reason, count]) => `${whole(count)} (${reason})`)
    .join(', ');
}

const NOUNS = new Map([
  ['cpu', 'core'],
  [GPU, 'GPU'],
]);

/** Writes a plain amount of a class, such as `16 GPUs` or `512Gi memory`. */
export function capacityText(className: string, amount: number): string {
  const noun = NOUNS.get(className);
  if (noun) return counted(amount, noun);
  return `${isByteClass(className) ? formatAmount(className, amount) : whole(amount)} ${className}`;
}

export function capacitiesText(classes: Results['classes']): string {
  return Object.entries(classes)
    .map(([name, { capacity }]) => capacityText(name, capacity))
    .join(', ');
}

/** Returns what a class's hours are called, and how many plain hours make one. */
export function hourUnitOf(className: string): { name: string; size: number } {
  if (isByteClass(className)) return { name: `${className} GiB-hours`, size: 2 ** 30 };
  return { name: `${NOUNS.get(className) ?? className}-hours`, size: 1 };
}

const USES = [
  ['Leased', 'leased'],
  ['Lent: work done', 'work'],
  ['Lent: checkpoints', 'checkpoints'],
  ['Lent: work lost', 'lost'],
  ['Idle', 'idle'],
] as const;

function columnsOf(className: string, { shares, hours, utilisation }: ClassResults): string[][] {
  const { name, size } = hourUnitOf(className);
  return [
    ['SHARE', name.toUpperCase()],
    ...USES.map(([, use]) => [percent(shares[use]), whole(hours[use] / size)]),
    [percent(utilisation), whole((hours.leased + hours.work) / size)],
  ];
}

function capacityTable({ classes }: Results): string[] {
  const columns = Object.entries(classes).map(([name, results]) => columnsOf(name, results));
  const titles = ['CAPACITY', ...USES.map(([title]) => title), 'Utilisation, net'];
  return aligned(
    titles.map((title, row) => [title, ...columns.flatMap((cells) => cells[row] ?? [])]),
    ['left', ...columns.flatMap(() => ['right', 'right'] as const)],
  );
}

export function reasonsSkipped({ jobsSkipped, leasesSkipped }: Results): string[] {
  return fields([
    ['Jobs skipped', reasons(jobsSkipped)],
    ['Leases skipped', reasons(leasesSkipped)],
  ]);
}

function delays({ leases, delayed, meanDelaySeconds, maxDelaySeconds }: Results['onDemand']): string {
  if (delayed === 0) return `${whole(leases)}, none delayed`;
  return `${whole(leases)}, of which ${whole(delayed)} delayed; mean delay ${meanDelaySeconds.toFixed(1)}s, longest ${length(maxDelaySeconds)}`;
}

/**
 * Describes the results for people. Waiting times are left out if the queue was kept full, since they then
 * say nothing about the site.
 */
export function describeResults(results: Results, keepFull: boolean): string[] {
  const hasJobs = results.jobsFinished + results.jobsUnfinished > 0;
  const hasLeases = results.leasesBooked + results.leasesRefused > 0;
  return [
    `Replayed ${length(results.spanSeconds)} on ${capacitiesText(results.classes)}${keepFull ? ', with the jobs looped to keep the queue full' : ''}.`,
    '',
    ...capacityTable(results),
    '',
    ...fields([
      ['Jobs finished', hasJobs && whole(results.jobsFinished)],
      ['Jobs unfinished', results.jobsUnfinished > 0 && whole(results.jobsUnfinished)],
      ['Jobs skipped', reasons(results.jobsSkipped)],
      ['Last job ended after', !keepFull && length(results.lastJobEndSeconds)],
      ['Mean wait', !keepFull && length(results.meanWaitSeconds)],
      ['Mean slowdown', !keepFull && results.meanSlowdown?.toFixed(2)],
      ['Reclaims', hasJobs && whole(results.reclaims)],
      ['Leases booked', hasLeases && whole(results.leasesBooked)],
      ['Leases refused', hasLeases && whole(results.leasesRefused)],
      ['Booked from the waitlist', results.leasesFromWaitlist > 0 && whole(results.leasesFromWaitlist)],
      ['Moved up', results.leasesMovedUp > 0 && whole(results.leasesMovedUp)],
      [
        'Mean wait for a lease',
        Boolean(results.meanLeaseWaitSeconds) && length(results.meanLeaseWaitSeconds),
      ],
      ['Leases late', hasLeases && whole(results.leasesLate)],
      ['Leases skipped', reasons(results.leasesSkipped)],
      ['On-demand leases', results.onDemand.leases > 0 && delays(results.onDemand)],
    ]),
  ];
}
