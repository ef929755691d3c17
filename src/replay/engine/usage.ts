import { plainAmount, type Resources } from '../../model/values/amounts.ts';

const MOST_SLOTS = 480;

/** The mean amount in use during a stretch of time. */
export interface Slot {
  readonly start: number;
  readonly end: number;
  readonly leased: number;
  readonly lent: number;
}

type Use = 'leased' | 'lent';
type Waste = 'lost' | 'checkpoints';

/**
 * Counts one class's leased and lent amount-seconds over time. Its slots double in length as the replay grows, so their
 * number stays bounded.
 */
export class ClassUsage {
  readonly start: number;
  /** The time up to which usage has been counted. */
  end: number;
  readonly amountSeconds: Record<Use, number> = { leased: 0, lent: 0 };
  /** The parts of what was lent that were not work. */
  readonly waste: Record<Waste, number> = { lost: 0, checkpoints: 0 };
  private readonly amount: Record<Use, number> = { leased: 0, lent: 0 };
  private slotSeconds = 1;
  private sums: Record<Use, number>[] = [];

  constructor(start: number) {
    this.start = start;
    this.end = start;
  }

  /** Notes that `amount` more, or less, is in use from `time` on. */
  add(use: Use, amount: number, time: number): void {
    this.countTo(time);
    this.amount[use] += amount;
  }

  countTo(time: number): void {
    while (time - this.start > this.slotSeconds * MOST_SLOTS) this.widen();
    while (this.end < time) {
      const index = Math.floor((this.end - this.start) / this.slotSeconds);
      const seconds = Math.min(time, this.start + (index + 1) * this.slotSeconds) - this.end;
      this.sums[index] ??= { leased: 0, lent: 0 };
      for (const sum of [this.sums[index], this.amountSeconds]) {
        sum.leased += this.amount.leased * seconds;
        sum.lent += this.amount.lent * seconds;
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

/** Counts the use of every class of a site, in plain amounts: units, or bytes. */
export class Usage {
  readonly start: number;
  /** The time of the last change, or up to which usage has been counted. */
  end: number;
  private readonly classes = new Map<string, ClassUsage>();

  constructor(start: number) {
    this.start = start;
    this.end = start;
  }

  /** Returns a class's usage, counted up to `end`. */
  of(className: string): ClassUsage {
    const usage = this.classes.get(className) ?? new ClassUsage(this.start);
    this.classes.set(className, usage);
    usage.countTo(this.end);
    return usage;
  }

  /** Notes that amounts are taken (1) or given back (-1) at `time`. */
  add(use: Use, amounts: Resources, sign: 1 | -1, time: number): void {
    this.countTo(time);
    for (const [name, amount] of Object.entries(amounts))
      this.of(name).add(use, sign * plainAmount(name, amount), time);
  }

  addWaste(waste: Waste, amounts: Resources, seconds: number): void {
    if (seconds === 0) return;
    for (const [name, amount] of Object.entries(amounts))
      this.of(name).waste[waste] += plainAmount(name, amount) * seconds;
  }

  countTo(time: number): void {
    this.end = Math.max(this.end, time);
  }
}
