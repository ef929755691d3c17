import { Lanes } from './lanes.ts';
import { Shares } from './shares.ts';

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
