/** A window includes its start and excludes its end. The end may be `Infinity`. */
export interface Window {
  readonly start: number;
  readonly end: number;
}

/**
 * A node is a class, because V8 then stores whole times inside it. In an object literal it boxes each time.
 */
class Node<T extends Window> {
  item: T;
  /** The item's start is copied here, so that a search does not have to read the item. */
  start: number;
  left: Node<T> | null = null;
  right: Node<T> | null = null;
  height = 1;
  maxEnd: number;

  constructor(item: T) {
    this.item = item;
    this.start = item.start;
    this.maxEnd = item.end;
  }
}

/**
 * Holds windows in order of start, and finds those that overlap a given one. It is an AVL tree in which each
 * node knows the latest end beneath it.
 */
export class IntervalTree<T extends Window> {
  size = 0;
  private root: Node<T> | null = null;
  private readonly tieBreak: (a: T, b: T) => number;

  /** `tieBreak` orders items with one start, and gives 0 only for the same item. */
  constructor(tieBreak: (a: T, b: T) => number) {
    this.tieBreak = tieBreak;
  }

  insert(item: T): void {
    this.root = this.insertUnder(this.root, item);
    this.size++;
  }

  /** Removes the item that compares equal to `item`, which must be there. */
  remove(item: T): void {
    this.root = this.removeUnder(this.root, item);
    this.size--;
  }

  /** Puts `item` in the place of the one that compares equal to it, which must be there and have the same end. */
  replace(item: T): void {
    for (let node = this.root; node; ) {
      const order = this.compare(item, node);
      if (order === 0) {
        node.item = item;
        return;
      }
      node = order < 0 ? node.left : node.right;
    }
    throw new Error('The interval tree does not hold the item to replace');
  }

  first(): T | undefined {
    return this.root ? leftmost(this.root).item : undefined;
  }

  /** The latest end of any item. */
  get lastEnd(): number {
    return this.root?.maxEnd ?? -Infinity;
  }

  /** Returns up to `limit` items that overlap the window, in order. */
  overlapping(start: number, end: number, limit = Infinity): T[] {
    const found: T[] = [];
    collect(this.root, start, end, limit, found);
    return found;
  }

  private compare(item: T, node: Node<T>): number {
    return item.start - node.start || this.tieBreak(item, node.item);
  }

  private insertUnder(node: Node<T> | null, item: T): Node<T> {
    if (!node) return new Node(item);
    const isLeft = this.compare(item, node) < 0;
    const child = this.insertUnder(isLeft ? node.left : node.right, item);
    if (isLeft) node.left = child;
    else node.right = child;
    node.maxEnd = Math.max(node.maxEnd, item.end);
    // Reading the other child is a cache miss, so it is read only when this one has grown as tall as its
    // parent.
    return child.height < node.height ? node : balance(node);
  }

  private removeUnder(node: Node<T> | null, item: T): Node<T> | null {
    if (!node) throw new Error('The interval tree does not hold the item to remove');
    const order = this.compare(item, node);
    if (order < 0) node.left = this.removeUnder(node.left, item);
    else if (order > 0) node.right = this.removeUnder(node.right, item);
    else if (!node.left || !node.right) return node.left ?? node.right;
    else {
      node.item = leftmost(node.right).item;
      node.start = node.item.start;
      node.right = this.removeUnder(node.right, node.item);
    }
    return balance(node);
  }
}

function collect<T extends Window>(
  node: Node<T> | null,
  start: number,
  end: number,
  limit: number,
  found: T[],
): void {
  if (!node || node.maxEnd <= start) return;
  collect(node.left, start, end, limit, found);
  if (node.start >= end || found.length >= limit) return;
  if (node.item.end > start) found.push(node.item);
  collect(node.right, start, end, limit, found);
}

function leftmost<T extends Window>(node: Node<T>): Node<T> {
  return node.left ? leftmost(node.left) : node;
}

function heightOf<T extends Window>(node: Node<T> | null): number {
  return node ? node.height : 0;
}

function refresh<T extends Window>(node: Node<T>): Node<T> {
  node.height = 1 + Math.max(heightOf(node.left), heightOf(node.right));
  node.maxEnd = Math.max(node.item.end, node.left?.maxEnd ?? -Infinity, node.right?.maxEnd ?? -Infinity);
  return node;
}

/** Rotates the tree, so that the child on `side` becomes the parent. */
function rotate<T extends Window>(node: Node<T>, side: 'left' | 'right'): Node<T> {
  const other = side === 'left' ? 'right' : 'left';
  const child = node[side] as Node<T>;
  node[side] = child[other];
  child[other] = refresh(node);
  return refresh(child);
}

function balance<T extends Window>(node: Node<T>): Node<T> {
  const lean = heightOf(node.left) - heightOf(node.right);
  if (Math.abs(lean) < 2) return refresh(node);
  const [heavy, light] = lean > 0 ? (['left', 'right'] as const) : (['right', 'left'] as const);
  const child = node[heavy] as Node<T>;
  if (heightOf(child[light]) > heightOf(child[heavy])) node[heavy] = rotate(child, light);
  return rotate(node, heavy);
}
