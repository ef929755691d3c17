import type { Records, Write } from '../../model/change.ts';
import { allocationsOf, endOf, heldSince, type Lease } from '../../model/lease.ts';
import { isClosing } from '../../model/lease-status.ts';
import type { Project } from '../../model/people.ts';
import type { Provider } from '../../model/provider.ts';
import type { UsageInterval } from '../../model/usage.ts';
import { isSame } from '../../model/values/patch.ts';
import { Allowance } from './allowance.ts';

type Tables = {
  readonly [K in 'projects' | 'providers' | 'leases' | 'stints']: ReadonlyMap<string, Records[K]>;
};

/** What a lease that is `ending` held is in its usage intervals already. */
function countLease(allowance: Allowance, lease: Lease, sign: 1 | -1): void {
  if (isClosing(lease)) return;
  allowance.count(lease.user, allowance.useOf(allocationsOf(lease), heldSince(lease), endOf(lease)), sign);
}

function countUsageInterval(
  allowance: Allowance,
  { user, allocations, start, end }: UsageInterval,
  sign: 1 | -1,
): void {
  if (end !== null) allowance.count(user, allowance.useOf(allocations, start, end), sign);
}

/** Each project's limits with what is held under them: counted on first use, and then kept up to date. */
export class Allowances {
  private readonly records: Tables;
  private readonly byProject = new Map<string, readonly Allowance[]>();

  constructor(records: Tables) {
    this.records = records;
  }

  of(project: string): readonly Allowance[] {
    const limits = this.records.projects.get(project)?.limits ?? [];
    if (limits.length === 0) return [];
    let allowances = this.byProject.get(project);
    if (!allowances) {
      allowances = limits.map((limit, index) => new Allowance(project, limit, index, this.records.providers));
      this.byProject.set(project, allowances);
      for (const record of this.records.leases.values())
        if (record.project === project) this.index({ kind: 'leases', record, removed: false }, true);
      for (const record of this.records.stints.values())
        if (record.project === project) this.index({ kind: 'stints', record, removed: false }, true);
    }
    return allowances;
  }

  index(write: Write, isIn: boolean): void {
    if (write.kind !== 'leases' && write.kind !== 'stints') return;
    for (const allowance of this.byProject.get(write.record.project) ?? []) {
      if (write.kind === 'leases') countLease(allowance, write.record, isIn ? 1 : -1);
      else countUsageInterval(allowance, write.record, isIn ? 1 : -1);
    }
  }

  projectChanged(before: Project | undefined, after: Project | undefined): void {
    if (before && !isSame(before.limits, after?.limits)) this.byProject.delete(before.name);
  }

  /** A provider that comes under a limit, or leaves it, takes along what is held of it. */
  providerChanged(before: Provider | undefined, after: Provider | undefined): void {
    for (const [project, allowances] of this.byProject) {
      if (allowances.some((allowance) => allowance.binds(before) !== allowance.binds(after)))
        this.byProject.delete(project);
    }
  }
}
