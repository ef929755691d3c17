import type { Row } from '../../../capacity/load-tree.ts';
import type { Schedule } from '../../state/schedule.ts';

/** `hosts` is a count; every other key is a class, in its integer form. */
export type Amounts = Readonly<Record<string, number>>;

/** How the amounts that are taken change over time, summed over providers, with one column for each key. */
export class Taken {
  readonly capacity = [0];
  readonly changes = new Map<number, number[]>();
  private readonly keys = ['hosts'];
  /** Of the provider that is being counted, by its own columns: where each goes, its size, and how much is taken. */
  private readonly targets = [0];
  private readonly sizes: Float64Array;
  private readonly counted: Float64Array;
  private columns = 0;

  constructor(schedules: readonly Schedule[]) {
    for (const { provider, shape } of schedules) {
      if (provider.kind === 'host') this.capacity[0] = (this.capacity[0] as number) + 1;
      shape.classes.forEach((name, index) => {
        const target = this.targetOf(name);
        this.capacity[target] = (this.capacity[target] ?? 0) + (shape.capacity[index + 1] as number);
      });
    }
    this.sizes = new Float64Array(this.keys.length);
    this.counted = new Float64Array(this.keys.length);
  }

  /** Goes on to a provider, of which nothing is taken yet. */
  begin({ provider, shape }: Schedule): void {
    this.columns = shape.capacity.length;
    for (let column = 0; column < this.columns; column++) {
      this.counted[column] = 0;
      this.sizes[column] = column > 0 ? (shape.capacity[column] as number) : Number(provider.kind === 'host');
      if (column > 0) this.targets[column] = this.targetOf(shape.classes[column - 1] as string);
    }
  }

  /** Counts this load on that provider from `time` on, in place of the last one. */
  count(time: number, load: Row): void {
    const { columns, targets, sizes, counted } = this;
    let change: number[] | undefined;
    for (let column = 0; column < columns; column++) {
      const amount = Math.min(load[column] as number, sizes[column] as number);
      if (amount === counted[column]) continue;
      change ??= this.changeAt(time);
      const target = targets[column] as number;
      change[target] = (change[target] as number) + (amount - (counted[column] as number));
      counted[column] = amount;
    }
  }

  amounts(row: Row): Amounts {
    const amounts: Record<string, number> = {};
    this.keys.forEach((key, column) => {
      amounts[key] = row[column] as number;
    });
    return amounts;
  }

  private targetOf(className: string): number {
    const known = this.keys.indexOf(className, 1);
    return known > 0 ? known : this.keys.push(className) - 1;
  }

  private changeAt(time: number): number[] {
    const known = this.changes.get(time);
    if (known) return known;
    const change = this.keys.map(() => 0);
    this.changes.set(time, change);
    return change;
  }
}
