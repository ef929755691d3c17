import { LoadLeaf, MAX_LEAF_ROWS, type Row, type StepVisitor } from './load-leaf.ts';

export type LoadNode = LoadLeaf | LoadBranch;

const MAX_CHILDREN = 16;

/**
 * A subtree of a branch. `offset` is a load that was added to all of it, but not yet passed down. The
 * extremes include that offset.
 */
interface Child {
  readonly node: LoadNode;
  readonly offset: number[];
  readonly min: number[];
  readonly max: number[];
}

export function isOverfull(node: LoadNode): boolean {
  return node.size > (node instanceof LoadLeaf ? MAX_LEAF_ROWS : MAX_CHILDREN);
}

function sum(a: Row, b: Row): Row {
  return a.map((value, column) => value + (b[column] as number));
}

function addTo(row: number[], amounts: Row, sign: number): void {
  for (let column = 0; column < row.length; column++)
    row[column] = (row[column] as number) + sign * (amounts[column] as number);
}

/** An inner node of a `LoadTree`. Each method means the same as the method of that name in `LoadLeaf`. */
export class LoadBranch {
  private readonly children: Child[];
  private readonly zero: Row;

  constructor(nodes: readonly LoadNode[], zero: Row) {
    this.zero = zero;
    this.children = nodes.map((node) => this.summarise(node));
  }

  get size(): number {
    return this.children.length;
  }

  get first(): number {
    return this.child(0).node.first;
  }

  /** Returns the branch's only child, which can then replace the branch. */
  collapse(): LoadNode {
    return this.open(0);
  }

  cut(time: number): void {
    const index = this.indexAt(time);
    const { node } = this.child(index);
    node.cut(time);
    if (!isOverfull(node)) return;
    const later = this.open(index).divide();
    this.children.splice(index, 1, this.summarise(node), this.summarise(later));
  }

  join(time: number): void {
    const index = this.indexAt(time);
    // Only steps of equal load are joined, so the extremes of a child that holds both do not change.
    const holdsBoth = this.child(index).node.first < time;
    const node = this.open(index);
    node.join(time);
    if (node.size === 0) this.children.splice(index, 1);
    else if (!holdsBoth) this.children[index] = this.summarise(node);
  }

  add(start: number, end: number, amounts: Row, sign: number): void {
    for (let index = this.indexAt(start); this.startsBefore(index, end); index++) {
      if (this.isCovered(index, start, end)) {
        const { offset, min, max } = this.child(index);
        addTo(offset, amounts, sign);
        addTo(min, amounts, sign);
        addTo(max, amounts, sign);
      } else {
        const { min, max } = this.child(index);
        const node = this.open(index);
        node.add(start, end, amounts, sign);
        node.measure(min, max);
      }
    }
  }

  divide(): LoadBranch {
    const later = new LoadBranch([], this.zero);
    later.children.push(...this.children.splice(this.size >> 1));
    return later;
  }

  measure(min: number[], max: number[]): void {
    min.fill(Infinity);
    max.fill(-Infinity);
    for (const child of this.children) {
      for (let column = 0; column < min.length; column++) {
        min[column] = Math.min(min[column] as number, child.min[column] as number);
        max[column] = Math.max(max[column] as number, child.max[column] as number);
      }
    }
  }

  read(time: number, row: number[]): void {
    const { node, offset } = this.child(this.indexAt(time));
    addTo(row, offset, 1);
    node.read(time, row);
  }

  raise(start: number, end: number, base: Row, peak: number[]): void {
    for (let index = this.indexAt(start); this.startsBefore(index, end); index++) {
      const child = this.child(index);
      if (!this.isCovered(index, start, end)) {
        child.node.raise(start, end, sum(base, child.offset), peak);
        continue;
      }
      sum(base, child.max).forEach((load, column) => {
        peak[column] = Math.max(peak[column] as number, load);
      });
    }
  }

  find(start: number, end: number, base: Row, limit: Row, over: boolean): number {
    for (let index = this.indexAt(start); this.startsBefore(index, end); index++) {
      const child = this.child(index);
      const extreme = over ? child.max : child.min;
      const exceeds = limit.some((most, c) => (extreme[c] as number) + (base[c] as number) > most);
      if (exceeds !== over) continue;
      const found = child.node.find(start, end, sum(base, child.offset), limit, over);
      if (found < Infinity) return found;
    }
    return Infinity;
  }

  visit(start: number, end: number, base: Row, visitor: StepVisitor): void {
    for (let index = this.indexAt(start); this.startsBefore(index, end); index++) {
      const child = this.child(index);
      child.node.visit(start, end, sum(base, child.offset), visitor);
    }
  }

  /** Passes a child's offset down before a write, which also keeps offsets from drifting past 2^53. */
  private open(index: number): LoadNode {
    const { node, offset } = this.child(index);
    if (offset.some((amount) => amount !== 0)) node.add(-Infinity, Infinity, offset, 1);
    offset.fill(0);
    return node;
  }

  private summarise(node: LoadNode): Child {
    const [min, max] = [[...this.zero], [...this.zero]];
    node.measure(min, max);
    return { node, offset: [...this.zero], min, max };
  }

  private isCovered(index: number, start: number, end: number): boolean {
    return start <= this.child(index).node.first && (this.children[index + 1]?.node.first ?? Infinity) <= end;
  }

  private startsBefore(index: number, end: number): boolean {
    return index < this.size && this.child(index).node.first < end;
  }

  private indexAt(time: number): number {
    let low = 0;
    for (let high = this.size - 1; low < high; ) {
      const middle = (low + high + 1) >> 1;
      if (this.child(middle).node.first > time) high = middle - 1;
      else low = middle;
    }
    return low;
  }

  private child(index: number): Child {
    return this.children[index] as Child;
  }
}
