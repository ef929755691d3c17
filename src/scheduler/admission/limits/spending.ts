import type { Window } from '../../../capacity/interval-tree.ts';
import type { LoadTree } from '../../../capacity/load-tree.ts';

/** What one class of an account adds up to, between any two times of a range. */
export class Spending {
  /** The times at which the amount held changes. */
  readonly times: number[] = [];
  private readonly amounts: number[] = [];
  /** From the start of the range to each of `times`. */
  private readonly sums: number[] = [];

  constructor(held: LoadTree, column: number, { start, end }: Window) {
    held.visit(start, end, (time, row) => {
      this.sums.push(this.times.length > 0 ? this.upTo(time, this.times.length - 1) : 0);
      this.times.push(time);
      this.amounts.push(row[column] as number);
    });
  }

  /** In amount-seconds. */
  between(start: number, end: number): number {
    return this.upTo(end, this.stepAt(end)) - this.upTo(start, this.stepAt(start));
  }

  private upTo(time: number, step: number): number {
    return (
      (this.sums[step] as number) + (this.amounts[step] as number) * (time - (this.times[step] as number))
    );
  }

  private stepAt(time: number): number {
    let [low, high] = [0, this.times.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.times[middle] as number) <= time) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
