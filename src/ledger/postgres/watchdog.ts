const BEAT_MILLISECONDS = 500;
/** A call is given up after this many beats without a sign that the server is working on it. */
const MAX_SILENT_BEATS = 6;

export interface Watched {
  /** Asks whether the server is at work on our calls. It may never answer, and never rejects. */
  isAtWork(): Promise<boolean>;
  giveUp(): void;
}

/**
 * Tells long work from a database that has fallen silent, which no timeout can. While the oldest call
 * stays unanswered, the server is asked on another connection whether it is still at work.
 *
 * One timer serves all calls, and only while there are any. It counts beats that come on time, so a
 * process that is busy or was frozen does not blame the database.
 */
export class Watchdog {
  private readonly watched: Watched;
  /** The calls that await the server, oldest first. */
  private readonly unanswered = new Set<unknown>();
  private timer: ReturnType<typeof setInterval> | undefined;
  private lastBeatMs = 0;
  private oldestCall: unknown;
  private silentBeats = 0;
  private isAsking = false;

  constructor(watched: Watched) {
    this.watched = watched;
  }

  /** Waits for a call that awaits the server. */
  async watch<T>(call: PromiseLike<T>): Promise<T> {
    this.unanswered.add(call);
    this.timer ??= setInterval(() => this.beat(), BEAT_MILLISECONDS);
    try {
      return await call;
    } finally {
      this.unanswered.delete(call);
    }
  }

  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private beat(): void {
    const isOnTime = performance.now() - this.lastBeatMs < 1.5 * BEAT_MILLISECONDS;
    this.lastBeatMs = performance.now();
    const [oldest] = this.unanswered;
    if (oldest === undefined) this.stop();
    if (oldest === undefined || oldest !== this.oldestCall) {
      this.oldestCall = oldest;
      this.silentBeats = 0;
    } else if (isOnTime && ++this.silentBeats > MAX_SILENT_BEATS) this.watched.giveUp();
    else if (!this.isAsking) void this.ask();
  }

  private async ask(): Promise<void> {
    this.isAsking = true;
    if (await this.watched.isAtWork()) this.silentBeats = 0;
    this.isAsking = false;
  }
}
