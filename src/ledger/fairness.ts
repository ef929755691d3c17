// Queues and limits that keep one queue group, usually a project, from crowding out the others.

/** Keeps a queue for each group. Groups take turns, and each keeps its own order. */
export class FairQueue<T extends { readonly queueGroup: string }> {
  /** The queues are in the order of their next turns, and none is empty. */
  private readonly queues = new Map<string, T[]>();
  size = 0;

  sizeOf(queueGroup: string): number {
    return this.queues.get(queueGroup)?.length ?? 0;
  }

  /** Whether the group has fewer items queued than there are free places. `Shares` follows the same rule. */
  canAdd(queueGroup: string, capacity: number): boolean {
    return this.sizeOf(queueGroup) < capacity - this.size;
  }

  add(item: T): void {
    const queue = this.queues.get(item.queueGroup);
    if (queue) queue.push(item);
    else this.queues.set(item.queueGroup, [item]);
    this.size++;
  }

  /** Yields the first item of each group, in the order of their turns. */
  *firsts(): Generator<T, void> {
    for (const [first] of this.queues.values()) yield first as T;
  }

  /** Returns up to `limit` items, one from each group in turn. They stay queued until they are removed. */
  next(limit: number): T[] {
    const items: T[] = [];
    let queues = [...this.queues.values()];
    for (let depth = 0; queues.length > 0 && items.length < limit; depth++) {
      for (const queue of queues) items.push(queue[depth] as T);
      queues = queues.filter(({ length }) => length > depth + 1);
    }
    return items.slice(0, limit);
  }

  /** Removes a queued item, and sends its group to the back. */
  remove(item: T): void {
    const queue = this.queues.get(item.queueGroup) ?? [];
    queue.splice(queue.indexOf(item), 1);
    this.queues.delete(item.queueGroup);
    if (queue.length > 0) this.queues.set(item.queueGroup, queue);
    this.size--;
  }
}

/**
 * Shares something scarce, such as connections, between groups. A group may never have more than it leaves
 * free.
 *
 * Out of 12, one group alone gets 6, and two that grow together get 4 each. So a group that asks for little
 * can still get it while others flood.
 */
export class Shares {
  private readonly held = new Map<string, number>();
  private free: number;

  /** The total is twice what one group may have. */
  constructor(maxPerGroup: number) {
    this.free = 2 * maxPerGroup;
  }

  canTake(queueGroup: string, amount = 1): boolean {
    return (this.held.get(queueGroup) ?? 0) + amount <= this.free - amount;
  }

  /** Takes an amount if the group may have it, and returns whether it did. */
  take(queueGroup: string, amount = 1): boolean {
    if (!this.canTake(queueGroup, amount)) return false;
    this.add(queueGroup, amount);
    return true;
  }

  giveBack(queueGroup: string, amount = 1): void {
    this.add(queueGroup, -amount);
  }

  /** Takes an amount without asking whether the group may have it. */
  add(queueGroup: string, amount: number): void {
    const held = (this.held.get(queueGroup) ?? 0) + amount;
    if (held > 0) this.held.set(queueGroup, held);
    else this.held.delete(queueGroup);
    this.free -= amount;
  }
}

interface Waiter {
  readonly queueGroup: string;
  readonly admit: () => void;
}

/** Lets only a few tasks run at once. The other tasks wait, and their groups take turns. */
export class ConcurrencyLimiter {
  private readonly running: Shares;
  private readonly waiting = new FairQueue<Waiter>();

  constructor(maxPerGroup: number) {
    this.running = new Shares(maxPerGroup);
  }

  isWaiting(queueGroup: string): boolean {
    return this.waiting.sizeOf(queueGroup) > 0;
  }

  async run<T>(queueGroup: string, task: () => Promise<T>): Promise<T> {
    if (this.isWaiting(queueGroup) || !this.running.take(queueGroup)) {
      await new Promise<void>((admit) => this.waiting.add({ queueGroup, admit }));
    }
    try {
      return await task();
    } finally {
      this.running.giveBack(queueGroup);
      this.admitNext();
    }
  }

  private admitNext(): void {
    for (const waiter of this.waiting.firsts()) {
      if (!this.running.take(waiter.queueGroup)) continue;
      this.waiting.remove(waiter);
      waiter.admit();
      return;
    }
  }
}
