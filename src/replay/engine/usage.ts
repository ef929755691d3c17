const MOST_SLOTS = 480;

/** The mean cores in use during a stretch of time. */
export interface Slot {
  readonly start: number;
  readonly end: number;
  readonly leased: number;
  readonly lent: number;
}

type Use = 'leased' | 'lent';

/**
 * Counts leased and lent core-seconds over time. Its slots double in length as the replay grows, so their
 * number stays bounded.
 */
export class Usage {
  readonly start: number;
  /** The time up to which usage has been counted. */
  end: number;
  readonly coreSeconds: Record<Use, number> = { leased: 0, lent: 0 };
  private readonly cores: Record<Use, number> = { leased: 0, lent: 0 };
  private slotSeconds = 1;
  private sums: Record<Use, number>[] = [];

  constructor(start: number) {
    this.start = start;
    this.end = start;
  }

  /** Notes that `cores` more, or fewer, are in use from `time` on. */
  add(use: Use, cores: number, time: number): void {
    this.countTo(time);
    this.cores[use] += cores;
  }

  countTo(time: number): void {
    while (time - this.start > this.slotSeconds * MOST_SLOTS) this.widen();
    while (this.end < time) {
      const index = Math.floor((this.end - this.start) / this.slotSeconds);
      const seconds = Math.min(time, this.start + (index + 1) * this.slotSeconds) - this.end;
      this.sums[index] ??= { leased: 0, lent: 0 };
      for (const sum of [this.sums[index], this.coreSeconds]) {
        sum.leased += this.cores.leased * seconds;
        sum.lent += this.cores.lent * seconds;
      }
      this.end += seconds;
    }
  }

  slots(): Slot[] {
    return this.sums.map(({ leased, lent }, index) => {
      const start = this.start + index * this.slotSeconds;
      const end = Math.min(start + this.slotSeconds, this.end);
      return { start, end, leased: leased / (end - start), lent: lent / (end - start) };
    });
  }

  private widen(): void {
    this.slotSeconds *= 2;
    this.sums = this.sums.flatMap(({ leased, lent }, index, sums) => {
      const next = sums[index + 1] ?? { leased: 0, lent: 0 };
      return index % 2 === 0 ? [{ leased: leased + next.leased, lent: lent + next.lent }] : [];
    });
  }
}
