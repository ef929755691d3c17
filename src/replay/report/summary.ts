import { formatDuration, HOUR } from '../../model/time/durations.ts';
import { aligned, fields } from '../../terminal/output.ts';
import { counted } from '../../terminal/text.ts';
import type { Results } from '../engine/results.ts';

export function percent(share: number): string {
  return `${(share * 100).toFixed(1)}%`;
}

function whole(count: number): string {
  return Math.round(count).toLocaleString('en-US');
}

function length(seconds: number | null): string | null {
  return seconds === null ? null : formatDuration(Math.round(seconds));
}

function reasons(skipped: Results['jobsSkipped']): string {
  return Object.entries(skipped)
    .map(([reason, count]) => `${whole(count)} (${reason})`)
    .join(', ');
}

function capacityTable({ shares, cores, spanSeconds, utilisation }: Results): string[] {
  const rows = [
    ['Leased', shares.leased],
    ['Lent: work done', shares.work],
    ['Lent: checkpoints', shares.checkpoints],
    ['Lent: work lost', shares.lost],
    ['Idle', shares.idle],
    ['Utilisation, net', utilisation],
  ] as const;
  const coreHours = (cores * spanSeconds) / HOUR;
  return aligned(
    [
      ['CAPACITY', 'SHARE', 'CORE-HOURS'],
      ...rows.map(([name, share]) => [name, percent(share), whole(share * coreHours)]),
    ],
    ['left', 'right', 'right'],
  );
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
    `Replayed ${length(results.spanSeconds)} on ${counted(results.cores, 'core')}${keepFull ? ', with the jobs looped to keep the queue full' : ''}.`,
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
      ['Leases late', hasLeases && whole(results.leasesLate)],
      ['Leases skipped', reasons(results.leasesSkipped)],
      ['On-demand leases', results.onDemand.leases > 0 && delays(results.onDemand)],
    ]),
  ];
}
