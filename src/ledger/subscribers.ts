import { describeError } from './failures.ts';
import type { Logger } from './logger.ts';

type Listener = (seq: number) => void;

/** Those who want to know when memory moves to another committed change. One that throws harms no other. */
export class Subscribers {
  private readonly listeners = new Set<Listener>();
  private readonly logger: Logger;
  private seq = 0;

  constructor(logger: Logger) {
    this.logger = logger;
  }

  add(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  announce(seq: number): void {
    if (seq === this.seq) return;
    this.seq = seq;
    for (const listener of this.listeners) {
      try {
        listener(seq);
      } catch (error) {
        this.logger.error('A subscriber failed', { error: describeError(error) });
      }
    }
  }
}
