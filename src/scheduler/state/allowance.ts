import type { Window } from '../../capacity/interval-tree.ts';
import { LoadTree } from '../../capacity/load-tree.ts';
import { amountHeld, type Limit, limitApplies, type ProviderShare } from '../../model/limit.ts';
import type { Provider } from '../../model/provider.ts';
import { sumBy } from '../../model/values/lists.ts';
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
