import type { View } from '../scheduler/state/draft.ts';
import { overloaded, refusalFor } from './failures.ts';
import { FairQueue } from './fairness.ts';
import type { Logger } from './logger.ts';
import type { Replica } from './replica.ts';
import type { Request } from './writing/batch.ts';
import type { Writer } from './writing/writer.ts';

const MAX_READERS = 20_000;
/** A round of reads ends after this many reads, or after `READ_ROUND_MILLISECONDS`. */
const READS_PER_ROUND = 1000;
const READ_ROUND_MILLISECONDS = 10;

interface Reader {
  readonly queueGroup: string;
  readonly look: (view: View) => void;
  readonly reject: (reason: unknown) => void;
}

export interface LoopOptions {
  readonly logger: Logger;
  /** The loop awaits this between rounds. By default it waits for one pass of the event loop. */
  readonly betweenRounds?: (() => Promise<void>) | undefined;
}

/** Lets sockets and timers run, so that requests can gather. The embedded database never yields by itself. */
function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

/**
 * Gives memory to the readers and to the writer alternately, from one loop.
 *
 * - A draft exists only during the writer's round, so no reader sees uncommitted changes.
 * - A round serves only those who were waiting when it began. So neither side starves, and one check of the
 *   head is recent enough for all readers of the round.
 * - Rounds are short, and queue groups alternate within one. So a flood of reads delays neither writes nor
 *   other groups.
 */
export class ReadWriteLoop {
  private readonly replica: Replica;
  private readonly writer: Writer;
  private readonly logger: Logger;
  private readonly betweenRounds: () => Promise<void>;
  private readonly readers = new FairQueue<Reader>();
  private running: Promise<void> | undefined;

  constructor(replica: Replica, writer: Writer, { logger, betweenRounds = yieldToEventLoop }: LoopOptions) {
    this.replica = replica;
    this.writer = writer;
    this.logger = logger;
    this.betweenRounds = betweenRounds;
  }

  read<T>(queueGroup: string, look: (view: View) => T): Promise<T> {
    if (!this.readers.canAdd(queueGroup, MAX_READERS)) return Promise.reject(overloaded());
    this.running ??= this.run();
    return new Promise((resolve, reject) =>
      this.readers.add({ queueGroup, look: (view) => resolve(look(view)), reject }),
    );
  }

  write(request: Request): Promise<unknown> {
    this.running ??= this.run();
    return this.writer.enqueue(request);
  }

  /** Resolves once nobody is waiting. */
  async drain(): Promise<void> {
    await this.running;
  }

  private async run(): Promise<void> {
    do {
      await this.betweenRounds();
      if (this.readers.size > 0) await this.serve(this.readers.next(READS_PER_ROUND));
      if (!this.writer.isIdle) await this.writer.writeBatch();
    } while (this.readers.size > 0 || !this.writer.isIdle);
    this.running = undefined;
  }

  private async serve(readers: readonly Reader[]): Promise<void> {
    try {
      await this.replica.refresh();
    } catch (error) {
      if (!(await this.replica.mayRetryAfter(error))) this.refuseReaders(error);
      return;
    }
    const { view } = this.replica;
    const deadline = performance.now() + READ_ROUND_MILLISECONDS;
    for (const reader of readers) {
      this.readers.remove(reader);
      try {
        reader.look(view);
      } catch (error) {
        reader.reject(error);
      }
      if (performance.now() > deadline) return;
    }
  }

  private refuseReaders(error: unknown): void {
    const refusal = refusalFor(error, this.logger);
    for (const reader of this.readers.next(Infinity)) {
      this.readers.remove(reader);
      reader.reject(refusal);
    }
  }
}
