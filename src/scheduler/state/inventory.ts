import { type Provider, providerLookup } from '../../model/provider.ts';
import { parseQuantity } from '../../model/values/amounts.ts';
import { groupBy } from '../../model/values/lists.ts';
import { matches, parseSelector, type Requirement, type Selector } from '../../model/values/selectors.ts';
import { Schedule } from './schedule.ts';

/** This is enough for all the selectors of a lease with the most reservations. */
const MAX_MEMOS = 1024;
/** Testing one provider against this many requirements of a selector is one step of work. */
const REQUIREMENTS_PER_STEP = 16;

function byName(a: Schedule, b: Schedule): number {
  return a.name < b.name ? -1 : 1;
}

function labelEntries({ labels }: Provider): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`);
}

/** Holds one schedule for each provider, and finds them by name, selector or owner. */
export class Inventory {
  /** The steps that selectors have cost so far. One that is cached costs nothing. */
  selectorSteps = 0;
  private readonly schedules = new Map<string, Schedule>();
  private readonly byLabel = new Map<string, Set<Schedule>>();
  /** Every class that a provider has had. A selector reads these from resources, not from labels. */
  private readonly classes = new Set<string>();
  /** Every key that a selector could ever have found on a provider. */
  private readonly keys = new Set(['name']);
  private readonly memos = new Map<string, unknown>();

  get size(): number {
    return this.schedules.size;
  }

  find(name: string): Schedule | undefined {
    return this.schedules.get(name);
  }

  /** Returns the schedule of a provider that a live record names, and that must therefore exist. */
  get(name: string): Schedule {
    const schedule = this.schedules.get(name);
    if (!schedule) throw new Error(`A live record names the missing provider ${name}`);
    return schedule;
  }

  /** Returns the schedules whose provider matches a selector, in order of name. */
  matching(where = ''): readonly Schedule[] {
    return this.memo(`matching ${where}`, () => {
      // A requirement on a key that no provider has gives the same answer for them all, so it is tested once.
      const requirements = parseSelector(where);
      const selector = requirements.filter(({ key }) => this.keys.has(key));
      if (
        !matches(
          requirements.filter(({ key }) => !this.keys.has(key)),
          () => undefined,
        )
      )
        return [];
      const indexed = selector
        .map((requirement) => this.lookUp(requirement))
        .filter((found) => found !== null);
      const narrowest = indexed.sort((a, b) => a.length - b.length)[0] ?? [...this.schedules.values()];
      this.countSelectorWork(narrowest.length, selector);
      return narrowest.filter(({ provider }) => matches(selector, providerLookup(provider))).sort(byName);
    });
  }

  countSelectorWork(providers: number, selector: Selector): void {
    this.selectorSteps += Math.ceil((providers * selector.length) / REQUIREMENTS_PER_STEP);
  }

  matchingSet(where: string): ReadonlySet<Schedule> {
    return this.memo(`matching set ${where}`, () => new Set(this.matching(where)));
  }

  /** The projects that own a provider. */
  owners(): string[] {
    return [...this.byOwner().keys()].filter((owner) => owner !== null);
  }

  ownedBy(project: string): readonly Schedule[] {
    return this.byOwner().get(project) ?? [];
  }

  /** Caches a value until any provider changes. The value may depend only on the providers and on `key`. */
  memo<T>(key: string, compute: () => T): T {
    if (!this.memos.has(key)) {
      const value = compute();
      if (this.memos.size >= MAX_MEMOS) this.memos.delete(this.memos.keys().next().value as string);
      this.memos.set(key, value);
    }
    return this.memos.get(key) as T;
  }

  update(previous: Provider | undefined, next: Provider | undefined): void {
    this.memos.clear();
    let schedule = previous && this.get(previous.name);
    if (schedule) this.unindex(schedule);
    if (!next) return;
    if (schedule) schedule.update(next);
    else schedule = new Schedule(next);
    this.schedules.set(next.name, schedule);
    for (const name in next.resources) this.classes.add(name);
    for (const key of [...Object.keys(next.resources), ...Object.keys(next.labels)]) this.keys.add(key);
    for (const entry of labelEntries(next)) {
      this.byLabel.set(entry, (this.byLabel.get(entry) ?? new Set<Schedule>()).add(schedule));
    }
  }

  private byOwner(): Map<string | null, Schedule[]> {
    return this.memo('by owner', () => {
      const owned = [...this.schedules.values()].filter(({ provider }) => provider.owner !== null);
      return groupBy(owned.sort(byName), ({ provider }) => provider.owner);
    });
  }

  private unindex(schedule: Schedule): void {
    this.schedules.delete(schedule.name);
    for (const entry of labelEntries(schedule.provider)) {
      const holders = this.byLabel.get(entry);
      holders?.delete(schedule);
      if (holders?.size === 0) this.byLabel.delete(entry);
    }
  }

  /** Returns a list that includes every match of the requirement, or null if no index helps with it. */
  private lookUp(requirement: Requirement): Schedule[] | null {
    if (requirement.operator !== 'in' || this.classes.has(requirement.key)) return null;
    const { key, values } = requirement;
    const found =
      key === 'name'
        ? values.flatMap((name) => this.schedules.get(name) ?? [])
        : values
            .flatMap((value) => [value, parseQuantity(value)])
            .flatMap((value) => [...(this.byLabel.get(`${key}=${value}`) ?? [])]);
    return [...new Set(found)];
  }
}
