/** A queue for each lane. Lanes take turns, and each keeps its own order. */
export class Lanes<T extends { readonly lane: string }> {
  /** In the order of their next turns. None is empty. */
  private readonly queues = new Map<string, T[]>();
  size = 0;

  sizeOf(lane: string): number {
    return this.queues.get(lane)?.length ?? 0;
  }

  /** Whether a lane holds less than is still free of `most`, which is the rule of `Shares`. */
  hasRoomIn(lane: string, most: number): boolean {
    return this.sizeOf(lane) < most - this.size;
  }

  add(item: T): void {
    const queue = this.queues.get(item.lane);
    if (queue) queue.push(item);
    else this.queues.set(item.lane, [item]);
    this.size++;
  }

  /** The first item of each lane, in turn. */
  *firsts(): Generator<T, void> {
    for (const [first] of this.queues.values()) yield first as T;
  }

  /** Up to `limit` items, one from each lane in turn. They stay queued until they are removed. */
  next(limit: number): T[] {
    const items: T[] = [];
    let queues = [...this.queues.values()];
    for (let depth = 0; queues.length > 0 && items.length < limit; depth++) {
      for (const queue of queues) items.push(queue[depth] as T);
      queues = queues.filter(({ length }) => length > depth + 1);
    }
    return items.slice(0, limit);
  }

  /** Removes a queued item, and sends its lane to the back. */
  remove(item: T): void {
    const queue = this.queues.get(item.lane) ?? [];
    queue.splice(queue.indexOf(item), 1);
    this.queues.delete(item.lane);
    if (queue.length > 0) this.queues.set(item.lane, queue);
    this.size--;
  }
}
