const MOST_IN_RUN = 128;

/** The first index in `[0, length]` from which `isAtOrAfter` holds. */
function bisect(length: number, isAtOrAfter: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isAtOrAfter(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * Holds items in order, in short arrays called runs. An item costs one or two pointers, where a tree's node
 * costs nine.
 */
export class SortedList<T> {
  /** No run is empty. */
  private readonly runs: T[][] = [];
  private readonly compare: (a: T, b: T) => number;

  /** `compare` gives 0 only for the same item. */
  constructor(compare: (a: T, b: T) => number) {
    this.compare = compare;
  }

  first(): T | undefined {
    return this.runs[0]?.[0];
  }

  last(): T | undefined {
    return this.runs.at(-1)?.at(-1);
  }

  /** Returns up to `limit` items from the front, and stops at the first that does not pass. */
  leading(limit: number, passes: (item: T) => boolean): T[] {
    const found: T[] = [];
    for (const run of this.runs) {
      for (const item of run) {
        if (found.length >= limit || !passes(item)) return found;
        found.push(item);
      }
    }
    return found;
  }

  insert(item: T): void {
    const { runIndex, run, index } = this.placeOf(item);
    if (run.length === 0) this.runs.push(run);
    run.splice(index, 0, item);
    if (run.length > MOST_IN_RUN) this.runs.splice(runIndex + 1, 0, run.splice(MOST_IN_RUN / 2));
  }

  /** Removes the item that compares equal to `item`, which must be there. */
  remove(item: T): void {
    const { runIndex, run, index } = this.placeOf(item);
    if (index === run.length || this.compare(run[index] as T, item) !== 0)
      throw new Error('The sorted list does not hold the item to remove');
    run.splice(index, 1);
    if (run.length === 0) this.runs.splice(runIndex, 1);
  }

  /** Finds where an item belongs. One that comes after all others belongs in the last run. */
  private placeOf(item: T): { runIndex: number; run: T[]; index: number } {
    const { runs, compare } = this;
    const runIndex = bisect(runs.length - 1, (at) => compare(runs[at]?.at(-1) as T, item) >= 0);
    const run = runs[runIndex] ?? [];
    return { runIndex, run, index: bisect(run.length, (at) => compare(run[at] as T, item) >= 0) };
  }
}
