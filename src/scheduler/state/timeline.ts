import { LoadTree, type Row } from '../../capacity/load-tree.ts';
import { Load, TENANCY } from './load.ts';
import type { Shape } from './shape.ts';

/** A limit of zero tenants, which any load exceeds. */
const VACANT: Row = [0];

/** One provider's load over time, measured against its capacity. */
export class Timeline {
  private readonly shape: Shape;
  private readonly tree: LoadTree;
  /** A tree for each part that is booked at some time. */
  private parts: Map<string, LoadTree> | undefined;
  /**
   * Caches the last window that was found empty, up to the next booking. The job queue asks for it in every
   * pass.
   */
  private vacantFrom = Infinity;
  private vacantUntil = Infinity;

  constructor(shape: Shape) {
    this.shape = shape;
    this.tree = new LoadTree(shape.capacity.length);
  }

  add(start: number, end: number, load: Load, sign: 1 | -1 = 1): void {
    this.vacantFrom = Infinity;
    this.tree.add(start, end, load.row, sign);
    if (!load.parts) return;
    this.parts ??= new Map();
    for (const [part, amount] of load.parts) {
      const tree = this.parts.get(part) ?? new LoadTree(1);
      tree.add(start, end, [amount], sign);
      if (tree.isEmpty) this.parts.delete(part);
      else this.parts.set(part, tree);
    }
  }

  /** The first instant of the window with no room for `load`, or `Infinity`. */
  firstClash(start: number, end: number, load: Load): number {
    if (this.isWhole(load)) return this.firstUse(start, end);
    let clash = this.tree.firstOver(start, end, this.shape.limitBeside(load));
    if (!load.parts) return clash;
    for (const [part, amount] of load.parts) {
      clash = Math.min(clash, this.firstPartClash(part, start, Math.min(end, clash), amount));
    }
    return clash;
  }

  fits(start: number, end: number, load: Load): boolean {
    return this.firstClash(start, end, load) === Infinity;
  }

  /** The first start from `from` on with room for the totals of `load` throughout, or `Infinity`. */
  firstFit(from: number, seconds: number, load: Load): number {
    if (!this.isWhole(load)) return this.tree.firstFit(from, seconds, this.shape.limitBeside(load));
    return this.isKnownAt(from) && from + seconds <= this.vacantUntil
      ? from
      : this.tree.firstFit(from, seconds, VACANT);
  }

  /** The first instant of the window at which anything is booked, or `Infinity`. */
  firstUse(start: number, end: number): number {
    if (start >= end) return Infinity;
    if (!this.isKnownAt(start)) {
      this.vacantFrom = start;
      this.vacantUntil = this.tree.firstOver(start, Infinity, VACANT);
    }
    return this.vacantUntil < end ? this.vacantUntil : Infinity;
  }

  /** Whether more is booked than there is, in the totals or in a part that `load` uses. */
  isOverfull(start: number, end: number, load?: Load): boolean {
    if (this.tree.firstOver(start, end, this.shape.capacity) < Infinity) return true;
    if (!load?.parts) return false;
    return [...load.parts.keys()].some((part) => this.firstPartClash(part, start, end, 0) < Infinity);
  }

  firstPartClash(part: string, start: number, end: number, amount: number): number {
    const limit = this.shape.sizeOf(part) - amount;
    if (limit < 0) return start < end ? start : Infinity;
    return this.parts?.get(part)?.firstOver(start, end, [limit]) ?? Infinity;
  }

  /** How much of a part stays free throughout the window. */
  freeOf(part: string, start: number, end: number): number {
    return this.shape.sizeOf(part) - (this.parts?.get(part)?.peak(start, end)[0] ?? 0);
  }

  /** The highest totals in the window. */
  peak(start: number, end: number): Load {
    return new Load(this.tree.peak(start, end));
  }

  visit(start: number, end: number, visitor: (time: number, row: Row) => void): void {
    this.tree.visit(start, end, visitor);
  }

  private isKnownAt(time: number): boolean {
    return this.vacantFrom <= time && time <= this.vacantUntil && time < Infinity;
  }

  /** Whether a load takes the whole host, and so fits exactly where nothing is booked. */
  private isWhole(load: Load): boolean {
    return load.row[0] === TENANCY && !load.parts;
  }
}
