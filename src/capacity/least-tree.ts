interface Measured {
  /** The serial is unique, and breaks ties in the order. */
  readonly serial: number;
  /** The item's measures. Every item of a tree has the same number of them. */
  readonly size: readonly number[];
}

interface Node<T> {
  readonly item: T;
  readonly weight: number;
  /** The least of each measure in this subtree. */
  readonly least: number[];
  left: Node<T> | null;
  right: Node<T> | null;
}

/**
 * Holds items in order, and finds the first that is small enough without looking at the larger ones.
 *
 * It is a treap weighted by a hash of the serial. So its form depends on what it holds, and never on the
 * order of insertion.
 */
export class LeastTree<T extends Measured> {
  private root: Node<T> | null = null;
  private readonly order: (a: T, b: T) => number;

  constructor(order: (a: T, b: T) => number) {
    this.order = (a, b) => order(a, b) || a.serial - b.serial;
  }

  /** The least of each measure over all items, or undefined if there are none. */
  get least(): readonly number[] | undefined {
    return this.root?.least;
  }

  insert(item: T): void {
    const [before, after] = this.split(this.root, item);
    const node = { item, weight: hashOf(item.serial), least: [...item.size], left: null, right: null };
    this.root = merge(merge(before, node), after);
  }

  /** Removes the item that compares equal to `item`. */
  remove(item: T): void {
    this.root = this.removeUnder(this.root, item);
  }

  /**
   * Returns the first item that passes both tests. If `admits` refuses a size, it must refuse every larger
   * one too.
   */
  find(admits: (size: readonly number[]) => boolean, accepts: (item: T) => boolean): T | undefined {
    const under = (node: Node<T> | null): T | undefined => {
      if (!node || !admits(node.least)) return undefined;
      return (
        under(node.left) ?? (admits(node.item.size) && accepts(node.item) ? node.item : under(node.right))
      );
    };
    return under(this.root);
  }

  private split(node: Node<T> | null, at: T): [Node<T> | null, Node<T> | null] {
    if (!node) return [null, null];
    const isBefore = this.order(node.item, at) < 0;
    const [before, after] = this.split(isBefore ? node.right : node.left, at);
    if (isBefore) node.right = before;
    else node.left = after;
    return isBefore ? [refresh(node), after] : [before, refresh(node)];
  }

  private removeUnder(node: Node<T> | null, item: T): Node<T> | null {
    if (!node) throw new Error('The tree does not hold the item to remove');
    const order = this.order(item, node.item);
    if (order === 0) return merge(node.left, node.right);
    if (order < 0) node.left = this.removeUnder(node.left, item);
    else node.right = this.removeUnder(node.right, item);
    return refresh(node);
  }
}

function hashOf(serial: number): number {
  const once = Math.imul(serial ^ (serial >>> 16), 0x45d9f3b);
  const twice = Math.imul(once ^ (once >>> 16), 0x45d9f3b);
  return twice ^ (twice >>> 16);
}

function refresh<T extends Measured>(node: Node<T>): Node<T> {
  const { item, least, left, right } = node;
  for (let at = 0; at < least.length; at++) {
    least[at] = Math.min(item.size[at] as number, left?.least[at] ?? Infinity, right?.least[at] ?? Infinity);
  }
  return node;
}

function merge<T extends Measured>(before: Node<T> | null, after: Node<T> | null): Node<T> | null {
  if (!before || !after) return before ?? after;
  if (before.weight > after.weight) {
    before.right = merge(before.right, after);
    return refresh(before);
  }
  after.left = merge(before, after.left);
  return refresh(after);
}
