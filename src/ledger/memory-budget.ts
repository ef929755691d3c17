import { isLive, type Kind, type Write } from '../model/change.ts';
import { LEASE_WEIGHT, weightOf } from '../model/memory-weight.ts';
import { Refusal } from '../model/refusal.ts';
import { type Command, decide } from '../scheduler/engine.ts';
import type { Draft } from '../scheduler/state/draft.ts';

/**
 * Whether a full site refuses a request that adds records of this kind. People must still be able to sign in,
 * and drivers and the clock must still be able to make their records.
 */
const IS_REFUSABLE: Readonly<Record<Kind, boolean>> = {
  projects: false,
  users: false,
  tokens: false,
  invites: false,
  feeds: false,
  providers: true,
  properties: false,
  series: true,
  leases: true,
  cleanings: false,
  maintenance: true,
  jobs: true,
  grants: false,
  stints: false,
  subscriptions: false,
};
/**
 * Records that cannot be refused may take a site past its bound. A server holds up to this multiple of the
 * bound before it gives up.
 */
const OVERRUN_FACTOR = 1.25;
/**
 * Growth up to this weight is never refused. It is less than any record or copy weighs, and more than a new
 * status or time adds.
 */
const NEGLIGIBLE_WEIGHT = 256;

/**
 * Tracks how much of a site's `maxLiveLeases` its live records take. A weight is an estimate of a record's
 * size in memory.
 */
export class MemoryBudget {
  private readonly leases: number;
  private weight = 0;
  private refusableWeight = 0;

  constructor(leases: number) {
    this.leases = leases;
  }

  get isOverrun(): boolean {
    return this.cannotHold(this.weight);
  }

  cannotHold(weight: number): boolean {
    return weight > this.leases * LEASE_WEIGHT * OVERRUN_FACTOR;
  }

  /** Adds the weight of a write, and subtracts that of the record which it replaced. */
  count(write: Write, replaced: Write): void {
    const growth = (isLive(write) ? weightOf(write) : 0) - (isLive(replaced) ? weightOf(replaced) : 0);
    this.weight += growth;
    if (IS_REFUSABLE[write.kind]) this.refusableWeight += growth;
  }

  /**
   * Decides a command. If the command added records and the site is then past its bound, it is undone and
   * refused.
   */
  decide<T>(draft: Draft, command: Command<T>): T {
    const savepoint = draft.savepoint();
    const before = this.refusableWeight;
    let asked = 0;
    const reply = decide(draft, () => {
      const reply = command(draft);
      asked = this.refusableWeight - before;
      return reply;
    });
    const needed = Math.ceil(this.weight / LEASE_WEIGHT);
    if (asked <= NEGLIGIBLE_WEIGHT || needed <= this.leases) return reply;
    draft.rollBack(savepoint);
    const message = `This site has room for ${this.leases} live leases (liveLeases), in which copies, jobs and providers count too, and this request would bring it to ${needed}; release some leases or jobs, wait for some to end, or ask an administrator for a server with more room`;
    throw new Refusal('invalid-request', message, { errors: [{ path: '', message }] });
  }

  overrunRefusal(): Refusal {
    return new Refusal(
      'unavailable',
      `The database holds more than the ${this.leases} live leases that this server has room for (liveLeases); serve it with "leasehold serve" and no LEASEHOLD_MAX_LIVE_LEASES, and release some there if it is to fit here`,
    );
  }
}
