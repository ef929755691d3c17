import { UNFINISHED_JOB_STATUSES } from '../../model/job.ts';
import { UNFINISHED_LEASE_STATUSES } from '../../model/lease-status.ts';
import { plainAmount } from '../../model/values/amounts.ts';
import { currentSplits } from '../../scheduler/queries/utilization.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { by, type Family, gauge, type Sample } from './exposition.ts';

/** Providers name their own classes, so a driver could make any number of series. */
const MOST_CLASSES = 100;

function capacityOf(view: View): Sample[] {
  return [...currentSplits(view)]
    .slice(0, MOST_CLASSES)
    .flatMap(([name, split]) =>
      Object.entries(split).map(
        ([state, amount]): Sample => [plainAmount(name, amount), { class: name, state }],
      ),
    );
}

function byStatus(records: Iterable<{ readonly status: string }>, statuses: readonly string[]): Sample[] {
  const counts = new Map(statuses.map((status) => [status, 0]));
  for (const { status } of records) counts.set(status, (counts.get(status) ?? 0) + 1);
  return by('status', counts);
}

function countOf<T>(records: Iterable<T>, matches: (record: T) => boolean): number {
  let count = 0;
  for (const record of records) if (matches(record)) count++;
  return count;
}

/** The site as it stands, which every process reports alike. Nothing here names a project, a person or a provider. */
export function siteMetrics(view: View): Family[] {
  const { records, agenda } = view.state;
  return [
    gauge(
      'leasehold_capacity',
      'Working capacity that leases hold, that only jobs hold, and that is idle, in the unit of its class.',
      capacityOf(view),
    ),
    gauge(
      'leasehold_leases',
      'Unfinished leases.',
      byStatus(records.leases.values(), UNFINISHED_LEASE_STATUSES),
    ),
    gauge('leasehold_jobs', 'Unfinished jobs.', byStatus(records.jobs.values(), UNFINISHED_JOB_STATUSES)),
    gauge(
      'leasehold_degraded_leases',
      'Leases that count on broken hardware.',
      countOf(records.leases.values(), ({ degraded }) => degraded),
    ),
    gauge(
      'leasehold_unreachable_providers',
      'Providers whose driver has not answered in time.',
      countOf(records.providers.values(), ({ isUnreachable }) => isUnreachable),
    ),
    gauge(
      'leasehold_overdue_seconds',
      'How long the oldest thing that is due has waited for a tick.',
      Math.max(0, view.now - agenda.next),
    ),
  ];
}
