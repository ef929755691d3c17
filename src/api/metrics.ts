import type { Context } from 'hono';
import { UNFINISHED_JOB_STATUSES } from '../model/job.ts';
import { UNFINISHED_LEASE_STATUSES } from '../model/lease-status.ts';
import { type ErrorCode, Refusal, STATUS_BY_CODE } from '../model/refusal.ts';
import { plainAmount } from '../model/values/amounts.ts';
import { currentSplits } from '../scheduler/queries/utilization.ts';
import type { View } from '../scheduler/state/draft.ts';
import type { Credential } from './auth.ts';
import {
  by,
  counter,
  EXPOSITION_TYPE,
  gauge,
  histogram,
  type MetricFamily,
  type Sample,
} from './prometheus.ts';
import type { Services } from './services.ts';

/** Providers name their own classes, so a driver could make any number of series. */
const MOST_CLASSES = 100;

function capacityOf(view: View): Sample[] {
  return [...currentSplits(view)]
    .slice(0, MOST_CLASSES)
    .flatMap(([name, { leased, lent, idle }]) =>
      Object.entries({ leased, lent, idle }).map(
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

/**
 * Returns the metrics of the whole site, which every process reports alike. None of them names a project, a
 * person or a provider.
 */
function siteMetrics(view: View): MetricFamily[] {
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
      'leasehold_providers_in_grace',
      'Providers that their driver reports down or smaller, and whose running work still stays.',
      ['down', 'smaller'].map((reason) => [
        countOf(
          records.providers.values(),
          ({ losses, status }) => losses.length > 0 && (status === 'down') === (reason === 'down'),
        ),
        { reason },
      ]),
    ),
    gauge(
      'leasehold_quarantined_providers',
      'Providers that take nothing new because launches keep failing there.',
      countOf(records.providers.values(), ({ quarantine }) => quarantine !== null),
    ),
    gauge(
      'leasehold_failed_teardown_providers',
      'Providers whose driver has failed to remove a grant.',
      view.state.grants.withFailedTeardown.size,
    ),
    gauge(
      'leasehold_overdue_seconds',
      'How long the oldest thing that is due has waited for a tick.',
      Math.max(0, view.now - agenda.next),
    ),
  ];
}

/**
 * This is well inside a scraper's own timeout, so that a silent database does not hide the process's figures
 * too.
 */
const READ_TIMEOUT_MILLISECONDS = 2000;

/** Answers `/metrics` for one process. */
export class Metrics {
  private readonly services: Services;
  private readonly refusals = new Map<string, number>(Object.keys(STATUS_BY_CODE).map((code) => [code, 0]));

  constructor(services: Services) {
    this.services = services;
  }

  countRefusal(code: ErrorCode): void {
    this.refusals.set(code, (this.refusals.get(code) ?? 0) + 1);
  }

  async answer(c: Context, credential: Credential): Promise<Response> {
    if (credential.cachedCaller.driver !== undefined)
      throw new Refusal('forbidden', "A driver's token does not read the metrics; use a reader's");
    // The process's metrics are taken first, because reading the site waits for the queue's next batch.
    const own = this.ownMetrics();
    const site = await this.readSite(credential);
    const ready = gauge(
      'leasehold_ready',
      'Whether this process could read its database just now.',
      site ? 1 : 0,
    );
    const families = [ready, ...(site ?? []), ...own, ...(this.services.processMetrics?.() ?? [])];
    return c.body(families.join(''), 200, { 'content-type': EXPOSITION_TYPE, 'cache-control': 'no-store' });
  }

  /**
   * Returns null while the database is unavailable. A token that memory knows is then accepted without a
   * second check.
   */
  private async readSite({ callerIn }: Credential): Promise<MetricFamily[] | null> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const givingUp = new Promise<null>((resolve) => {
      timer = setTimeout(() => resolve(null), READ_TIMEOUT_MILLISECONDS);
    });
    const ledger = this.services.ledger.inQueueGroup('system:metrics');
    const reading = Promise.all([
      ledger.read((view) => {
        callerIn(view);
        return siteMetrics(view);
      }),
      ledger.requireReady().then(
        () => 1,
        () => 0,
      ),
    ]).then(([site, writable]) => [
      gauge('leasehold_writable', 'Whether changes can be made, and time goes on.', writable),
      ...site,
    ]);
    try {
      return await Promise.race([reading, givingUp]);
    } catch (error) {
      if (error instanceof Refusal && error.code === 'unavailable') return null;
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  private ownMetrics(): MetricFamily[] {
    const { ledger, version } = this.services;
    const { activationLagSeconds, reclaims, batchRequests, changes } = ledger.meter;
    return [
      gauge('leasehold_build_info', 'The version that this process runs.', [[1, { version }]]),
      histogram(
        'leasehold_activation_lag_seconds',
        'From the start of a lease until it first became active, in whole seconds.',
        activationLagSeconds,
      ),
      counter('leasehold_reclaims_total', 'Jobs whose capacity was taken back.', by('action', reclaims)),
      counter(
        'leasehold_refusals_total',
        'Requests that were answered with an error.',
        by('cause', this.refusals),
      ),
      histogram('leasehold_batch_size', 'Requests in each committed batch.', batchRequests),
      gauge('leasehold_queue_depth', 'Requests that wait for their batch to commit.', ledger.queued()),
      counter('leasehold_changes_total', 'Changes committed.', changes),
    ];
  }
}
