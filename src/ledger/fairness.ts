/** A queue for each lane. Lanes take turns, and each keeps its own order. */
export class FairQueue<T extends { readonly queueGroup: string }> {
  /** In the order of their next turns. None is empty. */
  private readonly queues = new Map<string, T[]>();
  size = 0;

  sizeOf(queueGroup: string): number {
    return this.queues.get(queueGroup)?.length ?? 0;
  }

  /** Whether a lane holds less than is still free of `most`, which is the rule of `Shares`. */
  canAdd(queueGroup: string, capacity: number): boolean {
    return this.sizeOf(queueGroup) < capacity - this.size;
  }

  add(item: T): void {
    const queue = this.queues.get(item.queueGroup);
    if (queue) queue.push(item);
    else this.queues.set(item.queueGroup, [item]);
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
    const queue = this.queues.get(item.queueGroup) ?? [];
    queue.splice(queue.indexOf(item), 1);
    this.queues.delete(item.queueGroup);
    if (queue.length > 0) this.queues.set(item.queueGroup, queue);
    this.size--;
  }
}

/**
 * Something scarce that lanes hold for a while. A lane may never hold more than it leaves free. So one alone
 * gets half, two get a third each, and however many are flooding, a lane that asks for little finds room.
 */
export class Shares {
  private readonly held = new Map<string, number>();
  private free: number;

  /** There is twice as much as one lane may hold. */
  constructor(maxPerGroup: number) {
    this.free = 2 * maxPerGroup;
  }

  canTake(queueGroup: string, amount = 1): boolean {
    return (this.held.get(queueGroup) ?? 0) + amount <= this.free - amount;
  }

  /** Takes an amount if there is room for it, and says whether there was. */
  take(queueGroup: string, amount = 1): boolean {
    if (!this.canTake(queueGroup, amount)) return false;
    this.add(queueGroup, amount);
    return true;
  }

  giveBack(queueGroup: string, amount = 1): void {
    this.add(queueGroup, -amount);
  }

  private add(queueGroup: string, amount: number): void {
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

/** Lets only a few tasks run at once, shared between lanes. The rest wait, and their lanes take turns. */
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
