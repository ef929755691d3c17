import { isLive, type Kind, type Records, type Write } from '../model/change.ts';
import { isSession } from '../model/credentials.ts';
import { LEASE_WEIGHT, weightOf } from '../model/memory-weight.ts';
import { type Cause, Refusal } from '../model/refusal.ts';
import { type Command, decide } from '../scheduler/engine.ts';
import type { Draft } from '../scheduler/state/draft.ts';

function projectOf({ project }: { readonly project: string }): string {
  return `the project ${project}`;
}

/**
 * Whose share of memory a record takes. A full site never refuses a record with no owner: people must still be
 * able to sign in, and drivers and the clock must still be able to make their records.
 */
const OWNERS: { readonly [K in Kind]: ((record: Records[K]) => string | null) | null } = {
  projects: null,
  settings: null,
  users: null,
  tokens: (token) => (token.source || token.role === 'admin' || isSession(token) ? null : 'tokens'),
  invites: ({ isForNewUser }) => (isForNewUser ? 'invites' : null),
  feeds: () => 'feeds',
  providers: () => 'providers',
  properties: null,
  series: projectOf,
  leases: projectOf,
  waitlist: projectOf,
  cleanings: null,
  maintenance: () => 'maintenance',
  jobs: projectOf,
  grants: null,
  stints: null,
  subscriptions: projectOf,
};

function ownerOf<K extends Kind>({ kind, record }: Write<K>): string | null {
  return OWNERS[kind]?.(record) ?? null;
}

/**
 * Past its bound, a site has a reserve of one part in this many, so that the owner who filled it locks nobody
 * else out. An owner may then have this many times what it leaves free of the reserve.
 *
 * With a bound of 800, one project gets 800. A second then gets 88 of the last 100, and a third 10 of the 12.
 */
const RESERVE_PARTS = 8;
/** Where memory is fixed, a server holds up to this multiple of the bound before it gives up. */
const OVERRUN_FACTOR = 1.25;
/**
 * Growth up to this weight is never refused. It is less than any record or copy weighs, and more than a new
 * status or time adds.
 */
const NEGLIGIBLE_WEIGHT = 256;

function addTo(weights: Map<string, number>, owner: string, growth: number): void {
  const weight = (weights.get(owner) ?? 0) + growth;
  if (weight === 0) weights.delete(owner);
  else weights.set(owner, weight);
}

/**
 * Tracks how much of a site's `maxLiveLeases` its live records take. A weight is an estimate of a record's
 * size in memory.
 */
export class MemoryBudget {
  /** Whether a site that is far past the bound must not be loaded. */
  readonly isFixed: boolean;
  private readonly leases: number;
  private weight = 0;
  private readonly weightsByOwner = new Map<string, number>();
  /** What each owner has gained through the command that is running, if one is. */
  private asked: Map<string, number> | undefined;

  constructor(leases: number, isFixed: boolean) {
    this.leases = leases;
    this.isFixed = isFixed;
  }

  get isOverrun(): boolean {
    return this.cannotHold(this.weight);
  }

  cannotHold(weight: number): boolean {
    return this.isFixed && weight > this.leases * LEASE_WEIGHT * OVERRUN_FACTOR;
  }

  /** Adds the weight of a write, and subtracts that of the record which it replaced. */
  count(write: Write, replaced: Write): void {
    if (isLive(write)) this.add(ownerOf(write), weightOf(write));
    if (isLive(replaced)) this.add(ownerOf(replaced), -weightOf(replaced));
  }

  private add(owner: string | null, growth: number): void {
    this.weight += growth;
    if (owner === null) return;
    addTo(this.weightsByOwner, owner, growth);
    if (this.asked) addTo(this.asked, owner, growth);
  }

  /** Decides a command. If it took an owner past their share, it is undone and refused. */
  decide<T>(draft: Draft, command: Command<T>): T {
    const savepoint = draft.savepoint();
    const asked = new Map<string, number>();
    const reply = decide(draft, () => {
      this.asked = asked;
      try {
        return command(draft);
      } finally {
        this.asked = undefined;
      }
    });
    // An entry had its share when it was made, so booking it is no reason to refuse the command that freed its room.
    for (const { change, undo } of asked.size > 0 ? draft.stepsSince(savepoint) : [])
      if (change.event === 'waitlist.booked' && !undo.removed) asked.delete(ownerOf(change) ?? '');
    const refusal = this.refusalOf(asked);
    if (!refusal) return reply;
    draft.rollBack(savepoint);
    throw refusal;
  }

  private refusalOf(asked: ReadonlyMap<string, number>): Refusal | undefined {
    const bound = this.leases * LEASE_WEIGHT;
    if (this.weight <= bound) return undefined;
    const share = RESERVE_PARTS * (bound + bound / RESERVE_PARTS - this.weight);
    for (const [owner, growth] of asked) {
      const owned = this.weightsByOwner.get(owner) ?? 0;
      if (growth <= NEGLIGIBLE_WEIGHT || owned <= share) continue;
      const [needed, taken] = [this.weight, owned].map((weight) => Math.ceil(weight / LEASE_WEIGHT));
      const message = `This site has room for ${this.leases} live leases (liveLeases), in which copies, jobs, providers and long texts count too, and this request would bring it to ${needed}, with ${taken} for ${owner}; release some leases or jobs, wait for some to end, or ask an administrator for a server with more room`;
      return new Refusal('invalid-request', message, {
        errors: [{ path: '', message }],
        cause: { kind: 'bound', bound: 'liveLeases', most: this.leases } satisfies Cause,
      });
    }
    return undefined;
  }

  overrunRefusal(): Refusal {
    return new Refusal(
      'unavailable',
      `The database holds more than the ${this.leases} live leases that this server has room for (liveLeases); serve it with "leasehold serve", and release some there if it is to fit here`,
    );
  }
}
