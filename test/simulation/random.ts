/** Choices that follow from a seed alone. */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = seed;
  }

  /** From `least` to `most`, both included. */
  int(least: number, most: number) {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  chance(probability: number) {
    return this.fraction() < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.int(0, choices.length - 1)]!;
  }

  /** `value` some of the time, and otherwise undefined. */
  maybe<T>(probability: number, value: T) {
    return this.chance(probability) ? value : undefined;
  }

  weighted<T extends { weight: number }>(choices: readonly T[]): T {
    let left = this.fraction() * choices.reduce((sum, { weight }) => sum + weight, 0);
    for (const choice of choices) {
      left -= choice.weight;
      if (left < 0) return choice;
    }
    return choices[0]!;
  }

  /** A counter, scrambled by MurmurHash3's finaliser. */
  private fraction() {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }
}
