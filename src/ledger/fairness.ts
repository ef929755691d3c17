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

/**
 * Something scarce that lanes hold for a while. A lane may never hold more than it leaves free. So one alone
 * gets half, two get a third each, and however many are flooding, a lane that asks for little finds room.
 */
export class Shares {
  private readonly held = new Map<string, number>();
  private free: number;

  /** There is twice as much as one lane may hold. */
  constructor(mostPerLane: number) {
    this.free = 2 * mostPerLane;
  }

  hasRoomIn(lane: string, amount = 1): boolean {
    return (this.held.get(lane) ?? 0) + amount <= this.free - amount;
  }

  /** Takes an amount if there is room for it, and says whether there was. */
  take(lane: string, amount = 1): boolean {
    if (!this.hasRoomIn(lane, amount)) return false;
    this.add(lane, amount);
    return true;
  }

  giveBack(lane: string, amount = 1): void {
    this.add(lane, -amount);
  }

  private add(lane: string, amount: number): void {
    const held = (this.held.get(lane) ?? 0) + amount;
    if (held > 0) this.held.set(lane, held);
    else this.held.delete(lane);
    this.free -= amount;
  }
}

interface Waiter {
  readonly lane: string;
  readonly admit: () => void;
}

/** Lets only a few tasks run at once, shared between lanes. The rest wait, and their lanes take turns. */
export class Gate {
  private readonly running: Shares;
  private readonly waiting = new Lanes<Waiter>();

  constructor(mostPerLane: number) {
    this.running = new Shares(mostPerLane);
  }

  isWaiting(lane: string): boolean {
    return this.waiting.sizeOf(lane) > 0;
  }

  async run<T>(lane: string, task: () => Promise<T>): Promise<T> {
    if (this.isWaiting(lane) || !this.running.take(lane)) {
      await new Promise<void>((admit) => this.waiting.add({ lane, admit }));
    }
    try {
      return await task();
    } finally {
      this.running.giveBack(lane);
      this.admitNext();
    }
  }

  private admitNext(): void {
    for (const waiter of this.waiting.firsts()) {
      if (!this.running.take(waiter.lane)) continue;
      this.waiting.remove(waiter);
      waiter.admit();
      return;
    }
  }
}
