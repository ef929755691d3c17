import type { Window } from '../../capacity/interval-tree.ts';
import { LoadTree } from '../../capacity/load-tree.ts';
import type { Records } from '../../model/change.ts';
import { allocatedSince, allocationsOf, endOf, type Lease } from '../../model/lease.ts';
import { isClosing } from '../../model/lease-status.ts';
import { amountHeld, type Limit, limitApplies, type ProviderShare } from '../../model/limit.ts';
import type { Project } from '../../model/people.ts';
import type { Provider } from '../../model/provider.ts';
import { type Setting, siteLimitsIn } from '../../model/settings.ts';
import type { UsageInterval } from '../../model/usage.ts';
import { sumBy } from '../../model/values/lists.ts';
import { isSame } from '../../model/values/patch.ts';
import { parseSelector, type Selector } from '../../model/values/selectors.ts';

export const SECONDS_PER_HOUR = 3600;
/** A budget is divided into this many shares. Shares are integers, so their sums are exact. */
export const BUDGET_SHARES = 2 ** 30;
/**
 * The window of a charge is rounded outwards to 1/128 of the budget's period, so that the tree of charges
 * stays small.
 */
const CHARGE_STEPS = 128;

/** Amounts that are held over a window, one for each class of a limit. */
export interface Use extends Window {
  readonly row: readonly number[];
}

/** What a project, or one of its users, holds under one limit. */
interface Account {
  readonly held: LoadTree;
  /**
   * An upper bound on spending. Its value at time t covers the budget period that begins at t, in shares. A
   * use counts in full in every period that it overlaps, so most bookings pass without any exact sum.
   */
  readonly charged: LoadTree;
}

/** Tracks what is held and spent under one limit of one project. */
export class TrackedLimit {
  readonly limit: Limit;
  /** The limit's position in the project's list of limits, or in the site's. */
  readonly index: number;
  readonly isSiteLimit: boolean;
  readonly classes: readonly string[];
  /** The limit binds only what lies within these dates. */
  readonly dates: Window;
  private readonly project: string;
  private readonly selector: Selector;
  private readonly providers: ReadonlyMap<string, Provider>;
  private readonly accounts = new Map<string | null, Account>();

  constructor(
    project: string,
    limit: Limit,
    index: number,
    isSiteLimit: boolean,
    providers: ReadonlyMap<string, Provider>,
  ) {
    this.project = project;
    this.limit = limit;
    this.index = index;
    this.isSiteLimit = isSiteLimit;
    this.dates = { start: limit.from ?? -Infinity, end: limit.until ?? Infinity };
    this.providers = providers;
    this.selector = parseSelector(limit.where ?? '');
    this.classes = Object.keys({ ...limit.concurrent, ...limit.budget?.hours });
  }

  appliesTo(provider: Provider | undefined): boolean {
    return limitApplies(this.selector, this.project, provider);
  }

  applicableOf(allocations: readonly ProviderShare[]): ProviderShare[] {
    return allocations.filter(({ provider }) => this.appliesTo(this.providers.get(provider)));
  }

  /** Whether some of a window is within the limit's dates. */
  reaches(start: number, end: number): boolean {
    return start < this.dates.end && end > this.dates.start;
  }

  /** Returns the part of a window that is within the limit's dates. */
  partOf(start: number, end: number): Window {
    return { start: Math.max(start, this.dates.start), end: Math.min(end, this.dates.end) };
  }

  /** Returns what these allocations count for in each class, or null if the limit applies to none of them. */
  rowOf(allocations: readonly ProviderShare[]): number[] | null {
    const bound = this.applicableOf(allocations);
    return bound.length === 0
      ? null
      : this.classes.map((name) => sumBy(bound, (each) => amountHeld(each, name)));
  }

  /** Returns what these allocations hold under the limit over a window, or null if it binds none of that. */
  useOf(allocations: readonly ProviderShare[], start: number, end: number): Use | null {
    const row = this.reaches(start, end) ? this.rowOf(allocations) : null;
    return row && { ...this.partOf(start, end), row };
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

  /** Returns a class's budget in amount-seconds, or `Infinity` if it has none. */
  budgetOf(className: string): number {
    const hours = this.limit.budget?.hours ?? {};
    return Object.hasOwn(hours, className) ? (hours[className] as number) * SECONDS_PER_HOUR : Infinity;
  }

  /** Returns the most that a use can spend of one period's budget, in shares. */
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
  readonly [K in 'projects' | 'settings' | 'providers' | 'leases' | 'stints']: ReadonlyMap<
    string,
    Records[K]
  >;
};

/**
 * Holds the tracked limits of every project: its own, and then the site's. A project is counted when it is first asked about, and then kept
 * up to date.
 */
export class TrackedLimits {
  private readonly records: Tables;
  private readonly byProject = new Map<string, readonly TrackedLimit[]>();

  constructor(records: Tables) {
    this.records = records;
  }

  of(project: string): readonly TrackedLimit[] {
    const limits = this.records.projects.get(project)?.limits ?? [];
    const siteLimits = siteLimitsIn(this.records.settings);
    if (limits.length + siteLimits.length === 0) return [];
    let trackedLimits = this.byProject.get(project);
    if (!trackedLimits) {
      const track = (some: readonly Limit[], isSiteLimit: boolean): TrackedLimit[] =>
        some.map(
          (limit, index) => new TrackedLimit(project, limit, index, isSiteLimit, this.records.providers),
        );
      trackedLimits = [...track(limits, false), ...track(siteLimits, true)];
      this.byProject.set(project, trackedLimits);
      for (const record of this.records.leases.values())
        if (record.project === project) this.indexLease(record, true);
      for (const record of this.records.stints.values())
        if (record.project === project) this.indexUsage(record, true);
    }
    return trackedLimits;
  }

  /** A lease that is `ending` is skipped, because what it held is in its usage intervals already. */
  indexLease(lease: Lease, isIn: boolean): void {
    if (isClosing(lease)) return;
    for (const tracked of this.byProject.get(lease.project) ?? []) {
      const use = tracked.useOf(allocationsOf(lease), allocatedSince(lease), endOf(lease));
      tracked.count(lease.user, use, isIn ? 1 : -1);
    }
  }

  indexUsage({ project, user, allocations, start, end }: UsageInterval, isIn: boolean): void {
    if (end === null) return;
    for (const tracked of this.byProject.get(project) ?? [])
      tracked.count(user, tracked.useOf(allocations, start, end), isIn ? 1 : -1);
  }

  projectChanged(before: Project | undefined, after: Project | undefined): void {
    const project = before ?? after;
    if (project && !isSame(before?.limits, after?.limits)) this.byProject.delete(project.name);
  }

  settingChanged(setting: Setting | undefined): void {
    if (setting?.name === 'limits') this.byProject.clear();
  }

  /**
   * If a provider comes under a limit or leaves it, the project is counted afresh the next time that it is
   * asked about.
   */
  providerChanged(before: Provider | undefined, after: Provider | undefined): void {
    for (const [project, trackedLimits] of this.byProject) {
      if (trackedLimits.some((tracked) => tracked.appliesTo(before) !== tracked.appliesTo(after)))
        this.byProject.delete(project);
    }
  }
}
