import { MINUTE } from '../../model/time/durations.ts';

const MOST_KEYS = 50_000;
/** So that rounding in a sum of small steps does not refuse the last of a burst. */
const SLACK_SECONDS = 1e-6;

/**
 * A token bucket for each key, which holds a minute's allowance and refills evenly. A bucket is one number: the
 * time at which it is full again. Keys live in two generations, so memory is bounded, and only a key that was
 * quiet for a whole generation is forgotten.
 */
export class Buckets {
  private readonly stepSeconds: number;
  private young = new Map<string, number>();
  private old = new Map<string, number>();

  constructor(perMinute: number) {
    this.stepSeconds = MINUTE / perMinute;
  }

  /** Takes one and returns 0, or takes nothing and returns the whole seconds until there is one. */
  take(key: string, nowSeconds: number): number {
    const fullAt = Math.max(this.young.get(key) ?? this.old.get(key) ?? nowSeconds, nowSeconds);
    const waitSeconds = fullAt + this.stepSeconds - MINUTE - nowSeconds - SLACK_SECONDS;
    this.young.set(key, waitSeconds > 0 ? fullAt : fullAt + this.stepSeconds);
    if (this.young.size >= MOST_KEYS) [this.old, this.young] = [this.young, new Map()];
    return Math.max(0, Math.ceil(waitSeconds));
  }
}
