import type { Context } from 'hono';
import { type ErrorCode, Refusal, STATUS_BY_CODE } from '../../model/refusal.ts';
import type { Credential } from '../auth.ts';
import type { Services } from '../services.ts';
import { by, counter, EXPOSITION_TYPE, type Family, gauge, histogram } from './exposition.ts';
import { siteMetrics } from './site.ts';

/** Well inside a scraper's own timeout, so that a silent database does not hide the process's figures too. */
const PATIENCE_MILLISECONDS = 2000;

/** What `/metrics` shows of one process. */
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
    if (credential.hint.driver !== undefined)
      throw new Refusal('forbidden', "A driver's token does not read the metrics; use a reader's");
    // First, since the read waits for the queue's next batch.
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

  /** Null while the database is away. A token that was good when it left is then good enough. */
  private async readSite({ callerIn }: Credential): Promise<Family[] | null> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const givingUp = new Promise<null>((resolve) => {
      timer = setTimeout(() => resolve(null), PATIENCE_MILLISECONDS);
    });
    const reading = this.services.ledger.inQueueGroup('system:metrics').read((view) => {
      callerIn(view);
      return siteMetrics(view);
    });
    try {
      return await Promise.race([reading, givingUp]);
    } catch (error) {
      if (error instanceof Refusal && error.code === 'unavailable') return null;
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  private ownMetrics(): Family[] {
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
