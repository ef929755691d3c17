import type { Allocation, Items } from '../../model/allocation.ts';
import { itemNamesOf, itemsOf, type NumaCell, type Provider } from '../../model/provider.ts';
import { type Resources, UNIT } from '../../model/values/amounts.ts';
import { isSame } from '../../model/values/patch.ts';
import { Load, partOf, TENANCY } from './load.ts';

/** The fields of an allocation that determine its load. */
type Share = Pick<Allocation, 'resources' | 'items' | 'numa' | 'whole'>;

function workingItems(provider: Provider): Items {
  const entries = Object.entries(itemsOf(provider)).map(([className, names]) => {
    const down = new Set(itemNamesOf(provider.downItems, className));
    return [className, down.size > 0 ? names.filter((name) => !down.has(name)) : names];
  });
  return Object.fromEntries(entries);
}

/**
 * Lays out a provider's working capacity as numbers, and turns allocations into loads of the same layout.
 *
 * For example, a host with CPUs and two GPUs has the columns `tenancy, cpu, gpu`, and one part for each GPU.
 */
export class Shape {
  readonly resources: Resources;
  readonly items: Items;
  readonly itemClasses: readonly string[];
  readonly cells: readonly NumaCell[];
  readonly classes: readonly string[];
  readonly capacity: readonly number[];
  /** The load of a whole host. It is shared, so copy it before adding to it. */
  readonly whole: Load;
  private readonly nothing: readonly number[];
  private partSizes: Map<string, number> | undefined;

  constructor(provider: Provider) {
    this.items = workingItems(provider);
    this.itemClasses = Object.keys(this.items);
    const counted = Object.entries(this.items).map(([className, names]) => [className, names.length * UNIT]);
    this.resources = { ...provider.resources, ...Object.fromEntries(counted) };
    this.cells = provider.numa;
    this.classes = Object.keys(this.resources).sort();
    this.capacity = [TENANCY, ...this.classes.map((name) => this.resources[name] as number)];
    this.nothing = this.capacity.slice().fill(0);
    this.whole = new Load([...this.capacity]);
  }

  equals(other: Shape): boolean {
    return isSame([this.resources, this.items, this.cells], [other.resources, other.items, other.cells]);
  }

  /** Returns the provider's amount of a class, or 0. */
  amountOf(className: string): number {
    return Object.hasOwn(this.resources, className) ? (this.resources[className] as number) : 0;
  }

  /** Returns the size of a part, or 0 if the part is down or gone. */
  sizeOf(part: string): number {
    this.partSizes ??= new Map([
      ...Object.entries(this.items).flatMap(([className, names]) =>
        names.map((name) => [partOf.item(className, name), UNIT] as const),
      ),
      ...this.cells.flatMap(({ cpus }) => cpus.map((cpu) => [partOf.cpu(cpu), 1] as const)),
      ...this.cells.map(({ memory }, cell) => [partOf.cell(cell), memory] as const),
    ]);
    return this.partSizes.get(part) ?? 0;
  }

  none(): Load {
    return new Load(this.nothing.slice());
  }

  /**
   * Returns the load of an allocation. A whole host needs no parts, because its tenancy keeps everything else
   * off.
   */
  loadOf({ resources, items, numa, whole }: Share): Load {
    if (whole) return this.whole.copy();
    const load = new Load(this.rowOf(1, resources));
    if (!items && !numa) return load;
    for (const className in items) {
      const each = Math.min(UNIT, resources[className] as number);
      for (const name of itemNamesOf(items, className)) load.addPart(partOf.item(className, name), each);
    }
    for (const { cell, cpus, memory } of numa ?? []) {
      for (const cpu of cpus) load.addPart(partOf.cpu(cpu), 1);
      load.addPart(partOf.cell(cell), memory);
    }
    return load;
  }

  sumOf(shares: readonly Share[]): Load {
    return shares.reduce((sum, share) => sum.add(this.loadOf(share)), this.none());
  }

  /**
   * Whether the provider could hold these amounts if it were empty. An amount of items must be whole, or less
   * than one item.
   */
  covers(resources: Resources): boolean {
    for (const name in resources) {
      const amount = resources[name] as number;
      if (amount > this.amountOf(name)) return false;
      if (amount > UNIT && amount % UNIT !== 0 && this.itemClasses.includes(name)) return false;
    }
    return true;
  }

  /**
   * Whether an allocation is still possible here: every item and CPU that it names exists, and it names all
   * that it must.
   */
  canStillHold(share: Share): boolean {
    if (!this.covers(share.resources)) return false;
    if (share.whole) return true;
    const isUnnamed = (className: string): boolean =>
      Object.hasOwn(share.resources, className) && itemNamesOf(share.items, className).length === 0;
    const isInCell = ({ cell, cpus }: { cell: number; cpus: readonly number[] }): boolean =>
      cpus.every((cpu) => this.cells[cell]?.cpus.includes(cpu));
    if (this.itemClasses.some(isUnnamed) || share.numa?.every(isInCell) === false) return false;
    return this.fitsBeside(this.loadOf(share), this.none());
  }

  /**
   * Whether `load` fits beside `others`. Only the columns that `load` uses count, as the provider may have
   * shrunk in another.
   */
  fitsBeside(load: Load, others: Load): boolean {
    for (let column = 0; column < load.row.length; column++) {
      const amount = load.row[column] as number;
      if (amount !== 0 && amount + (others.row[column] as number) > (this.capacity[column] as number))
        return false;
    }
    if (!load.parts) return true;
    for (const [part, amount] of load.parts) if (amount + others.part(part) > this.sizeOf(part)) return false;
    return true;
  }

  /** Returns how much of a class is left beside `others`. */
  freeOf(className: string, others: Load): number {
    const column = this.classes.indexOf(className) + 1;
    return column > 0 ? (this.capacity[column] as number) - (others.row[column] as number) : 0;
  }

  /** Returns the most that others may hold beside `load`. A column that `load` does not use has no limit. */
  limitBeside(load: Load): number[] {
    const limit = this.capacity.slice();
    for (let column = 0; column < load.row.length; column++) {
      const amount = load.row[column] as number;
      limit[column] = amount === 0 ? Infinity : (this.capacity[column] as number) - amount;
    }
    return limit;
  }

  private rowOf(tenancy: number, resources: Resources): number[] {
    const row = this.nothing.slice();
    row[0] = tenancy;
    for (const name in resources) {
      const column = this.classes.indexOf(name) + 1;
      if (column > 0) row[column] = resources[name] as number;
    }
    return row;
  }
}
