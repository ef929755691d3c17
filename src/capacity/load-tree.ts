import { isOverfull, LoadBranch, type LoadNode } from './load-branch.ts';
import { LoadLeaf, type Row, type StepVisitor } from './load-leaf.ts';

export type { Row };

const zeroRows: Row[] = [];

/**
 * Holds load over time, in several columns at once, as a step function.
 *
 * - It is a B-tree. Each branch knows the lowest and highest load of each child, so a question costs O(log
 *   n).
 * - Times and amounts are integers. A window excludes its end, which may be `Infinity`.
 * - Neighbouring steps always differ, so removing a load also frees its memory.
 *
 * @example
 * const tree = new LoadTree(1);
 * tree.add(10, 20, [3]);
 * tree.firstOver(0, 100, [2]); // 10
 */
export class LoadTree {
  private root: LoadNode;
  private readonly zero: Row;

  constructor(columns: number) {
    const cells = new Float64Array(columns + 1);
    cells[0] = -Infinity;
    this.root = new LoadLeaf(cells, columns);
    zeroRows[columns] ??= Array.from({ length: columns }, () => 0);
    this.zero = zeroRows[columns];
  }

  get isEmpty(): boolean {
    return this.root.size === 1;
  }

  /** Adds `amounts` throughout the window; a `sign` of -1 takes them away. */
  add(start: number, end: number, amounts: Row, sign: 1 | -1 = 1): void {
    if (start >= end) return;
    this.cut(start);
    this.cut(end);
    this.root.add(start, end, amounts, sign);
    this.joinIfLevel(end);
    this.joinIfLevel(start);
  }

  /** Each column's highest load in a window that is not empty. */
  peak(start: number, end: number): number[] {
    const peak = this.zero.map(() => -Infinity);
    this.root.raise(start, end, this.zero, peak);
    return peak;
  }

  /** The first instant of the window at which some column is over `limit`, or `Infinity`. */
  firstOver(start: number, end: number, limit: Row): number {
    return start < end ? this.root.find(start, end, this.zero, limit, true) : Infinity;
  }

  /** The first instant of the window at which no column is over `limit`, or `Infinity`. */
  firstWithin(start: number, end: number, limit: Row): number {
    return start < end ? this.root.find(start, end, this.zero, limit, false) : Infinity;
  }

  /** The first start from `from` on that stays within `limit` for `duration`, or `Infinity`. */
  firstFit(from: number, duration: number, limit: Row): number {
    let start = this.firstWithin(from, Infinity, limit);
    while (start < Infinity) {
      const blocked = this.firstOver(start, start + duration, limit);
      if (blocked === Infinity) break;
      start = this.firstWithin(blocked, Infinity, limit);
    }
    return start;
  }

  /** Calls `visitor` for each step in the window, the first at `start`. It must not keep the row. */
  visit(start: number, end: number, visitor: StepVisitor): void {
    if (start < end) this.root.visit(start, end, this.zero, visitor);
  }

  private cut(time: number): void {
    if (time === Infinity) return;
    this.root.cut(time);
    if (isOverfull(this.root)) this.root = new LoadBranch([this.root, this.root.divide()], this.zero);
  }

  private joinIfLevel(time: number): void {
    if (time === Infinity) return;
    const before = this.zero.slice();
    const after = this.zero.slice();
    this.root.read(time - 1, before);
    this.root.read(time, after);
    if (after.some((load, column) => load !== before[column])) return;
    this.root.join(time);
    while (this.root instanceof LoadBranch && this.root.size === 1) this.root = this.root.collapse();
  }
}
