import type { View } from '../scheduler/state/draft.ts';
import { overloaded, refusalFor } from './failures.ts';
import type { Logger } from './logger.ts';
import type { Replica } from './replica.ts';
import type { Request } from './writing/batch.ts';
import type { Writer } from './writing/writer.ts';

const MAX_READERS = 20_000;

interface Reader {
  readonly look: (view: View) => void;
  readonly reject: (reason: unknown) => void;
}

/** Lets sockets and timers run. The embedded database never does by itself, and requests gather meanwhile. */
function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

/**
 * Gives memory to readers and to the writer in turn, from one loop.
 *
 * A draft lives only within the writer's turn, so no reader sees one. Each turn serves only those who were
 * waiting when it began, so neither side starves, and one head check is recent enough for all its readers.
 */
export class Turns {
  private readonly replica: Replica;
  private readonly writer: Writer;
  private readonly logger: Logger;
  private readonly readers: Reader[] = [];
  private running: Promise<void> | undefined;

  constructor(replica: Replica, writer: Writer, logger: Logger) {
    this.replica = replica;
    this.writer = writer;
    this.logger = logger;
  }

  read<T>(look: (view: View) => T): Promise<T> {
    if (this.readers.length >= MAX_READERS) return Promise.reject(overloaded());
    this.running ??= this.run();
    return new Promise((resolve, reject) =>
      this.readers.push({ look: (view) => resolve(look(view)), reject }),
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
      await yieldToEventLoop();
      if (this.readers.length > 0) await this.serve(this.readers.splice(0));
      if (!this.writer.isIdle) await this.writer.writeBatch();
    } while (this.readers.length > 0 || !this.writer.isIdle);
    this.running = undefined;
  }

  private async serve(readers: readonly Reader[]): Promise<void> {
    try {
      await this.replica.refresh();
    } catch (error) {
      const refusal = refusalFor(error, this.logger);
      for (const { reject } of readers) reject(refusal);
      return;
    }
    const { view } = this.replica;
    for (const { look, reject } of readers) {
      try {
        look(view);
      } catch (error) {
        reject(error);
      }
    }
  }
}
