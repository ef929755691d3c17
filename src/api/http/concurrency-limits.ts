import type { Context } from 'hono';
import { overloaded } from '../../ledger/failures.ts';
import { Shares } from '../../ledger/fairness.ts';
import type { ConcurrencyLimits } from '../../model/bounds.ts';
import type { Refusal } from '../../model/refusal.ts';
import type { Services } from '../services.ts';

declare module 'hono' {
  interface ContextVariableMap {
    quota: RequestQuota;
  }
}

type LimitName = keyof ConcurrencyLimits;
type SharesByLimit = Readonly<Record<LimitName, Shares>>;

const CAUSES: Readonly<Record<LimitName, string>> = {
  concurrentRequests: 'too many requests under way',
  concurrentBodyBytes: 'too many bytes of requests under way',
  concurrentStreams: 'too many event streams open',
};

function overLimit(bound: LimitName): Refusal {
  return overloaded(`Your project has ${CAUSES[bound]} on this server (${bound})`);
}

/** Counts what one request uses of its queue group's share of the process. */
export class RequestQuota {
  private readonly shares: SharesByLimit;
  private readonly queueGroup: string;
  private bodyBytes = 0;

  constructor(shares: SharesByLimit, queueGroup: string) {
    this.shares = shares;
    this.queueGroup = queueGroup;
    this.take('concurrentRequests', 1);
  }

  /**
   * Counts bytes of the body until the request is answered, because what is parsed from them lives as long.
   */
  countBody(bytes: number): void {
    this.take('concurrentBodyBytes', bytes);
    this.bodyBytes += bytes;
  }

  requireStreamAllowed(): void {
    if (!this.shares.concurrentStreams.canTake(this.queueGroup)) throw overLimit('concurrentStreams');
  }

  /** A stream outlives its request, so it is counted until the returned function is called. */
  countStream(): () => void {
    this.take('concurrentStreams', 1);
    return () => this.shares.concurrentStreams.giveBack(this.queueGroup);
  }

  /** Counts the request as a stream while it waits, so that those who only wait keep no other request out. */
  async waitAsStream(wait: () => Promise<void>): Promise<void> {
    const uncount = this.countStream();
    this.shares.concurrentRequests.giveBack(this.queueGroup);
    try {
      await wait();
    } finally {
      this.shares.concurrentRequests.add(this.queueGroup, 1);
      uncount();
    }
  }

  release(): void {
    this.shares.concurrentRequests.giveBack(this.queueGroup);
    this.shares.concurrentBodyBytes.giveBack(this.queueGroup, this.bodyBytes);
  }

  private take(bound: LimitName, amount: number): void {
    if (!this.shares[bound].take(this.queueGroup, amount)) throw overLimit(bound);
  }
}

/**
 * Runs a request in a queue group. If that group has already used up its share, the request is refused
 * unread.
 */
export type ConcurrencyLimiter = (
  c: Context,
  queueGroup: string,
  handle: (services: Services) => Promise<Response>,
) => Promise<Response>;

/**
 * Bounds the requests, body bytes and streams that this process has in progress, and shares them between
 * projects.
 */
export function createConcurrencyLimiter(services: Services): ConcurrencyLimiter {
  const { concurrency } = services.ledger.peek().policy;
  const shares: SharesByLimit = {
    concurrentRequests: new Shares(concurrency.concurrentRequests),
    concurrentBodyBytes: new Shares(concurrency.concurrentBodyBytes),
    concurrentStreams: new Shares(concurrency.concurrentStreams),
  };
  return async (c, queueGroup, handle) => {
    const quota = new RequestQuota(shares, queueGroup);
    c.set('quota', quota);
    try {
      return await handle({ ...services, ledger: services.ledger.inQueueGroup(queueGroup) });
    } finally {
      quota.release();
    }
  };
}
