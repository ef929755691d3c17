import type { FilterName } from '../../../model/provider.ts';
import { groupBy, sortedBy } from '../../../model/values/lists.ts';
import type { Inventory } from '../../state/inventory.ts';
import type { Schedule } from '../../state/schedule.ts';
import { PROVIDER_FILTERS } from './filters.ts';
import type { Need } from './need.ts';
import { ownership, preferenceFor, rarity, scarcity, size } from './scorers.ts';

export interface ProviderScores {
  readonly preference: number;
  readonly scarcity: number;
  readonly ownership: number;
  readonly rarity: number;
  readonly size: number;
}

/** Providers with equal scores before their bookings are looked at, in order of name. */
export interface Tier {
  readonly scores: ProviderScores;
  readonly schedules: readonly Schedule[];
}

/** The providers that could take a copy if they were empty, best first. */
export class Candidates {
  readonly tiers: readonly Tier[];
  readonly all: readonly Schedule[];
  private members: Set<Schedule> | undefined;
  private subsets: WeakMap<Candidates, boolean> | undefined;
  private partitions: Map<string, Map<string | undefined, Candidates>> | undefined;

  constructor(tiers: readonly Tier[]) {
    this.tiers = tiers.filter(({ schedules }) => schedules.length > 0);
    this.all = this.tiers.flatMap(({ schedules }) => schedules);
  }

  static only(schedules: readonly Schedule[]): Candidates {
    return new Candidates([
      { scores: { preference: 0, scarcity: 0, ownership: 0, rarity: 0, size: 0 }, schedules },
    ]);
  }

  has(schedule: Schedule): boolean {
    this.members ??= new Set(this.all);
    return this.members.has(schedule);
  }

  includes(other: Candidates): boolean {
    this.subsets ??= new WeakMap([[this, true]]);
    const isSubset = this.subsets.get(other) ?? other.all.every((schedule) => this.has(schedule));
    this.subsets.set(other, isSubset);
    return isSubset;
  }

  narrowed(keeps: (schedule: Schedule) => boolean): Candidates {
    const narrowed = new Candidates(
      this.tiers.map(({ scores, schedules }) => ({ scores, schedules: schedules.filter(keeps) })),
    );
    return narrowed.all.length === this.all.length ? this : narrowed;
  }

  /** Returns the candidates grouped by their value of a label. */
  by(label: string): ReadonlyMap<string | undefined, Candidates> {
    this.partitions ??= new Map();
    let partition = this.partitions.get(label);
    if (!partition) {
      const pieces = this.tiers.flatMap(({ scores, schedules }) =>
        Array.from(
          groupBy(schedules, (schedule) => labelValueOf(schedule, label)),
          ([value, alike]) => ({ value, scores, schedules: alike }),
        ),
      );
      const byValue = groupBy(pieces, ({ value }) => value);
      partition = new Map(Array.from(byValue, ([value, tiers]) => [value, new Candidates(tiers)]));
      this.partitions.set(label, partition);
    }
    return partition;
  }
}

/** Returns the value that `together` and `apart` compare. */
export function labelValueOf({ provider }: Schedule, label: string): string | undefined {
  if (label === 'host' || label === 'name') return provider.name;
  return Object.hasOwn(provider.labels, label) ? String(provider.labels[label]) : undefined;
}

function keyOf({ where = '', resources, numa, prefer, avoid, access, work }: Need): string {
  // Needs with the same key share their candidates, so every field of a need must have a part.
  const parts: Record<keyof Need, string> = {
    access: access ? `${access.owner ?? ''}/${access.withinSeconds}` : '',
    resources: resources ? Object.keys(resources).join() : '*',
    numa: numa ? 'numa' : '',
    prefer: prefer === undefined ? '' : JSON.stringify(prefer),
    avoid: avoid === undefined ? '' : JSON.stringify(avoid),
    work: work ?? '',
    where,
  };
  return Object.values(parts).join('\0');
}

function inTiers(inventory: Inventory, schedules: readonly Schedule[], need: Need): Candidates {
  const preference = preferenceFor(need, inventory);
  inventory.selectorSteps += schedules.length;
  const scored = schedules.map((schedule) => {
    const scores = {
      preference: preference(schedule),
      scarcity: scarcity(schedule, need, inventory),
      ownership: ownership(schedule, need, inventory),
      rarity: rarity(schedule, need, inventory),
      size: size(schedule, need, inventory),
    };
    return { schedule, scores };
  });
  const tiers = Array.from(
    groupBy(scored, ({ scores }) => Object.values(scores).join()).values(),
    (alike) => ({
      scores: alike[0]?.scores as ProviderScores,
      schedules: alike.map(({ schedule }) => schedule),
    }),
  );
  return new Candidates(sortedBy(tiers, ({ scores }) => Object.values(scores)));
}

function passing(need: Need, ignored: readonly FilterName[]): (schedule: Schedule) => boolean {
  const filters = Object.entries(PROVIDER_FILTERS).filter(([name]) => !ignored.includes(name as FilterName));
  return (schedule) => filters.every(([, filter]) => filter(schedule, need) === null);
}

/**
 * Returns the candidates for the smallest amount of each class. Needs that differ only in amounts share them.
 */
export function candidatesOfAnySize(
  inventory: Inventory,
  need: Need,
  ignored: readonly FilterName[] = [],
): Candidates {
  return inventory.memo(`any size ${ignored} ${keyOf(need)}`, () => {
    const least = need.resources && Object.fromEntries(Object.keys(need.resources).map((name) => [name, 1]));
    const passes = passing(least ? { ...need, resources: least } : need, ignored);
    return inTiers(inventory, inventory.matching(need.where).filter(passes), need);
  });
}

export function candidatesFor(
  inventory: Inventory,
  need: Need,
  ignored: readonly FilterName[] = [],
): Candidates {
  if (!need.resources) return candidatesOfAnySize(inventory, need, ignored);
  return inventory.memo(`sized ${ignored} ${Object.values(need.resources)} ${keyOf(need)}`, () =>
    candidatesOfAnySize(inventory, need, ignored).narrowed(passing(need, ignored)),
  );
}
