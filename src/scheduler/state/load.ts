import type { Resources } from '../../model/amounts.ts';
import type { Provider } from '../../model/provider.ts';

/** Column 0 counts tenants: a slice takes 1, and a whole host takes all, so that each excludes the other. */
export const TENANCY = 2 ** 30;

/** What is needed of an allocation to know its load. */
export interface Share {
  readonly resources: Resources;
  readonly whole?: true;
}

/** Amounts on one provider, in the columns of its shape. */
export class Load {
  readonly row: number[];

  constructor(row: number[]) {
    this.row = row;
  }

  add(other: Load, sign: 1 | -1 = 1): this {
    for (let column = 0; column < this.row.length; column++) {
      this.row[column] = (this.row[column] as number) + sign * (other.row[column] as number);
    }
    return this;
  }

  copy(): Load {
    return new Load([...this.row]);
  }
}

/** A provider's capacity, laid out in columns: tenancy, then each class. */
export class Shape {
  readonly resources: Resources;
  readonly classes: readonly string[];
  readonly capacity: readonly number[];

  constructor(provider: Provider) {
    this.resources = provider.resources;
    this.classes = Object.keys(this.resources).sort();
    this.capacity = this.rowOf(TENANCY, this.resources);
  }

  none(): Load {
    return new Load(this.capacity.map(() => 0));
  }

  loadOf(share: Share): Load {
    return new Load(share.whole ? [...this.capacity] : this.rowOf(1, share.resources));
  }

  sumOf(shares: readonly Share[]): Load {
    return shares.reduce((sum, share) => sum.add(this.loadOf(share)), this.none());
  }

  /** Whether an empty provider has this much. */
  covers(resources: Resources): boolean {
    for (const name in resources) if ((resources[name] as number) > (this.resources[name] ?? 0)) return false;
    return true;
  }

  /** Whether `load` fits beside `others`. Only what it uses counts: a shrunk class may be over already. */
  fitsBeside(load: Load, others: Load): boolean {
    return load.row.every(
      (amount, column) =>
        amount === 0 || amount + (others.row[column] as number) <= (this.capacity[column] as number),
    );
  }

  /** The most that others may hold beside `load`, in the columns that it uses. */
  limitBeside(load: Load): number[] {
    return load.row.map((amount, column) =>
      amount === 0 ? Infinity : (this.capacity[column] as number) - amount,
    );
  }

  private rowOf(tenancy: number, resources: Resources): number[] {
    const row = [tenancy];
    for (const name of this.classes) row.push(resources[name] ?? 0);
    return row;
  }
}
