import { DEFAULT_POLICY } from '../../model/bounds.ts';
import { allocationsOf, type Lease } from '../../model/lease.ts';
import { isUnfinishedLease, isUsable } from '../../model/lease-status.ts';
import { Refusal } from '../../model/refusal.ts';
import { SITE_ADMIN } from '../../scheduler/access/callers.ts';
import { createLease, type LeaseInput } from '../../scheduler/commands/leases/create.ts';
import { deleteLease } from '../../scheduler/commands/leases/lifecycle.ts';
import type { TraceLease } from '../traces/trace.ts';
import { type JobTerms, minRunSecondsOf } from './job-terms.ts';
import type { Usage } from './usage.ts';
import type { VirtualSite } from './virtual-site.ts';

const DEFAULT_PROJECT = 'leases';
/** A lease is on demand if it starts sooner after its booking than the longest notice that a site allows. */
const ON_DEMAND_SECONDS = DEFAULT_POLICY.maxNoticeSeconds;

interface TrackedLease {
  readonly start: number;
  /** The lease is late unless it is active by this time. */
  readonly promisedAt: number;
  readonly onDemand: boolean;
  /** The lease's cores, or null until it is active. */
  cores: number | null;
}

/** Acts as the leases' holders would: it books the leases, and gives some up early. */
export class LeaseHolders {
  booked = 0;
  refused = 0;
  late = 0;
  /** How long after its start each on-demand lease became active. */
  readonly onDemandDelays: number[] = [];
  private readonly leases = new Map<string, TrackedLease>();
  private readonly site: VirtualSite;
  private readonly usage: Usage;
  /** How long a job may keep its capacity from a lease. */
  private readonly safeSeconds: number;
  private readonly hasNodeTypes: boolean;

  constructor(site: VirtualSite, usage: Usage, terms: JobTerms) {
    this.site = site;
    this.usage = usage;
    this.safeSeconds = Math.max(terms.noticeSeconds, minRunSecondsOf(terms));
    this.hasNodeTypes = [...site.state.records.providers.values()].some(
      ({ labels }) => 'node_type' in labels,
    );
    site.listen((change) => {
      if (change.kind === 'leases') this.observe(change.record);
    });
  }

  book(trace: TraceLease): void {
    const input = this.inputFor(trace);
    try {
      this.site.run(
        (draft) => createLease(draft, SITE_ADMIN, input),
        (lease) => this.track(lease, trace),
      );
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.refused++;
    }
  }

  /** Accounts for the leases that still wait when the replay ends. */
  close(): void {
    for (const tracked of this.leases.values()) if (tracked.cores === null) this.endWait(tracked);
  }

  private inputFor({ project, start, end, hosts, nodeType }: TraceLease): LeaseInput {
    const where = this.hasNodeTypes && nodeType !== null ? `node_type=${JSON.stringify(nodeType)}` : null;
    return {
      project: this.site.project(project ?? DEFAULT_PROJECT),
      start: Math.max(start, this.site.now),
      end,
      reservations: [where ? { count: hosts, where } : { count: hosts }],
      warnBeforeSeconds: 0,
    };
  }

  private track({ id, start, readyAt }: Lease, { releasedAt }: TraceLease): void {
    const { site } = this;
    const leadSeconds = start - site.now;
    this.booked++;
    this.leases.set(id, {
      start,
      promisedAt: leadSeconds < this.safeSeconds ? readyAt : start,
      onDemand: leadSeconds < ON_DEMAND_SECONDS,
      cores: null,
    });
    if (releasedAt === null) return;
    site.setAlarm(Math.max(releasedAt, site.now), (draft) => deleteLease(draft, SITE_ADMIN, id));
  }

  private observe(lease: Lease): void {
    const { now } = this.site;
    const tracked = this.leases.get(lease.id);
    if (!tracked) return;
    if (isUsable(lease) && tracked.cores === null) {
      tracked.cores = this.site.coresOf(allocationsOf(lease));
      this.usage.add('leased', tracked.cores, now);
      this.noteDelay(tracked);
    } else if (!isUnfinishedLease(lease)) {
      if (tracked.cores === null) this.endWait(tracked);
      else this.usage.add('leased', -tracked.cores, now);
      this.leases.delete(lease.id);
    }
  }

  /** Records the delay of a lease that stops waiting without having become active. */
  private endWait(tracked: TrackedLease): void {
    if (tracked.start < this.site.now) this.noteDelay(tracked);
  }

  private noteDelay({ start, promisedAt, onDemand }: TrackedLease): void {
    const { now } = this.site;
    if (now > promisedAt) this.late++;
    if (onDemand) this.onDemandDelays.push(now - start);
  }
}
