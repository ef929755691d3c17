import { LoadTree, type Row } from '../../capacity/load-tree.ts';
import { Load, type Shape } from './load.ts';

/** One provider's load over time, measured against its capacity. */
export class Timeline {
  private readonly shape: Shape;
  private readonly tree: LoadTree;

  constructor(shape: Shape) {
    this.shape = shape;
    this.tree = new LoadTree(shape.capacity.length);
  }

  add(start: number, end: number, load: Load, sign: 1 | -1 = 1): void {
    this.tree.add(start, end, load.row, sign);
  }

  /** The first instant of the window with no room for `load`, or `Infinity`. */
  firstClash(start: number, end: number, load: Load): number {
    return this.tree.firstOver(start, end, this.shape.limitBeside(load));
  }

  fits(start: number, end: number, load: Load): boolean {
    return this.firstClash(start, end, load) === Infinity;
  }

  peak(start: number, end: number): Load {
    return new Load(this.tree.peak(start, end));
  }

  visit(start: number, end: number, visitor: (time: number, row: Row) => void): void {
    this.tree.visit(start, end, visitor);
  }
}
