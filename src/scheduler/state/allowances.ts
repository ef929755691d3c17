import type { Window } from '../../capacity/interval-tree.ts';
import { LoadTree } from '../../capacity/load-tree.ts';
import type { Records } from '../../model/change.ts';
import { allocationsOf, endOf, heldSince, type Lease } from '../../model/lease.ts';
import { isClosing } from '../../model/lease-status.ts';
import { amountHeld, type Limit, limitApplies, type ProviderShare } from '../../model/limit.ts';
import type { Project } from '../../model/people.ts';
import type { Provider } from '../../model/provider.ts';
import type { UsageInterval } from '../../model/usage.ts';
import { sumBy } from '../../model/values/lists.ts';
import { isSame } from '../../model/values/patch.ts';
import { parseSelector, type Selector } from '../../model/values/selectors.ts';

export const SECONDS_PER_HOUR = 3600;
/** A budget is this many shares, so that sums of them stay exact. */
export const BUDGET_SHARES = 2 ** 30;
/** Charges are widened to a grid of this many steps in a budget's window, so their tree stays small. */
const CHARGE_STEPS = 128;

/** Amounts that are held over a window, one for each class of a limit. */
export interface Use extends Window {
  readonly row: readonly number[];
}

/** What a project, or one of its users, holds under one limit. */
interface Account {
  readonly held: LoadTree;
  /**
   * At each time t, an upper bound in shares on what is spent in the budget's window from t. It counts a
   * use in full wherever it overlaps at all, so that most bookings pass without summing anything.
   */
  readonly charged: LoadTree;
}

/** One limit of one project, with its accounts. */
export class Allowance {
  readonly limit: Limit;
  /** Its place among the project's limits. */
  readonly index: number;
  readonly classes: readonly string[];
  private readonly project: string;
  private readonly selector: Selector;
  private readonly providers: ReadonlyMap<string, Provider>;
  private readonly accounts = new Map<string | null, Account>();

  constructor(project: string, limit: Limit, index: number, providers: ReadonlyMap<string, Provider>) {
    this.project = project;
    this.limit = limit;
    this.index = index;
    this.providers = providers;
    this.selector = parseSelector(limit.where ?? '');
    this.classes = Object.keys({ ...limit.concurrent, ...limit.budget?.hours });
  }

  binds(provider: Provider | undefined): boolean {
    return limitApplies(this.selector, this.project, provider);
  }

  boundIn(allocations: readonly ProviderShare[]): ProviderShare[] {
    return allocations.filter(({ provider }) => this.binds(this.providers.get(provider)));
  }

  /** What these allocations hold under it over a window, or null if it binds none of them. */
  useOf(allocations: readonly ProviderShare[], start: number, end: number): Use | null {
    const bound = this.boundIn(allocations);
    if (bound.length === 0) return null;
    return { start, end, row: this.classes.map((name) => sumBy(bound, (each) => amountHeld(each, name))) };
  }

  accountOf(user: string | null): Account {
    const key = this.limit.perUser ? user : null;
    const account = this.accounts.get(key) ?? {
      held: new LoadTree(this.classes.length),
      charged: new LoadTree(this.classes.length),
    };
    this.accounts.set(key, account);
    return account;
  }

  /** A class's budget in amount-seconds, or `Infinity`. */
  budgetOf(className: string): number {
    const hours = this.limit.budget?.hours ?? {};
    return Object.hasOwn(hours, className) ? (hours[className] as number) * SECONDS_PER_HOUR : Infinity;
  }

  /** The most that a use can spend of one window's budget, in shares. */
  chargeOf({ start, end, row }: Use): number[] {
    const seconds = Math.min(end - start, this.limit.budget?.perSeconds ?? 0);
    return this.classes.map((name, column) => {
      const spent = (row[column] as number) * seconds;
      return spent === 0 ? 0 : Math.ceil(BUDGET_SHARES * Math.min(2, spent / this.budgetOf(name)));
    });
  }

  count(user: string | null, use: Use | null, sign: 1 | -1): void {
    if (!use || use.start >= use.end || this.classes.length === 0) return;
    const { held, charged } = this.accountOf(user);
    held.add(use.start, use.end, use.row, sign);
    if (!this.limit.budget) return;
    const { perSeconds } = this.limit.budget;
    const step = Math.ceil(perSeconds / CHARGE_STEPS);
    const start = Math.floor((use.start - perSeconds) / step) * step;
    charged.add(start, Math.ceil(use.end / step) * step, this.chargeOf(use), sign);
  }
}

type Tables = {
  readonly [K in 'projects' | 'providers' | 'leases' | 'stints']: ReadonlyMap<string, Records[K]>;
};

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
        if (record.project === project) this.indexLease(record, true);
      for (const record of this.records.stints.values())
        if (record.project === project) this.indexUsage(record, true);
    }
    return allowances;
  }

  /** A lease that is `ending` is skipped, because what it held is in its usage intervals already. */
  indexLease(lease: Lease, isIn: boolean): void {
    if (isClosing(lease)) return;
    for (const allowance of this.byProject.get(lease.project) ?? []) {
      const use = allowance.useOf(allocationsOf(lease), heldSince(lease), endOf(lease));
      allowance.count(lease.user, use, isIn ? 1 : -1);
    }
  }

  indexUsage({ project, user, allocations, start, end }: UsageInterval, isIn: boolean): void {
    if (end === null) return;
    for (const allowance of this.byProject.get(project) ?? [])
      allowance.count(user, allowance.useOf(allocations, start, end), isIn ? 1 : -1);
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
