/**
 * Column 0 of a load counts tenants. A slice takes 1 and a whole host takes all `TENANCY`, so each excludes
 * the other.
 */
export const TENANCY = 2 ** 30;

/** A part is a piece of a provider that is given out by name: an item, a CPU, or a NUMA cell's memory. */
export const partOf = {
  item: (className: string, name: string): string => `${className} ${name}`,
  cpu: (cpu: number): string => `#cpu ${cpu}`,
  cell: (cell: number): string => `#cell ${cell}`,
};

/**
 * Amounts on one provider. `row` has the totals, in the columns of the provider's layout, and `parts` has the
 * named pieces.
 */
export class Load {
  readonly row: number[];
  /** This is null while the load uses no parts, which is usual and keeps a load cheap. */
  parts: Map<string, number> | null = null;

  constructor(row: number[]) {
    this.row = row;
  }

  add(other: Load, sign: 1 | -1 = 1): this {
    for (let column = 0; column < this.row.length; column++) {
      this.row[column] = (this.row[column] as number) + sign * (other.row[column] as number);
    }
    if (other.parts) for (const [part, amount] of other.parts) this.addPart(part, sign * amount);
    return this;
  }

  addPart(part: string, amount: number): this {
    const sum = this.part(part) + amount;
    this.parts ??= new Map();
    if (sum === 0) this.parts.delete(part);
    else this.parts.set(part, sum);
    return this;
  }

  part(part: string): number {
    return this.parts?.get(part) ?? 0;
  }

  /**
   * Returns this load with only the columns and parts that `other` uses. A provider that has shrunk may be
   * overfull in the rest.
   */
  within(other: Load): Load {
    const shared = new Load(this.row.slice());
    for (let column = 0; column < this.row.length; column++)
      if (other.row[column] === 0) shared.row[column] = 0;
    if (!this.parts) return shared;
    for (const [part, amount] of this.parts) if (other.part(part) > 0) shared.addPart(part, amount);
    return shared;
  }

  /** Makes each amount at least that of `other`. */
  raiseTo(other: Load): this {
    other.row.forEach((amount, column) => {
      this.row[column] = Math.max(this.row[column] as number, amount);
    });
    for (const [part, amount] of other.parts ?? []) this.addPart(part, Math.max(0, amount - this.part(part)));
    return this;
  }

  copy(): Load {
    const copy = new Load(this.row.slice());
    copy.parts = this.parts && new Map(this.parts);
    return copy;
  }
}
