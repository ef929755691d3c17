/** One amount for each column of a load tree. */
export type Row = readonly number[];

export type StepVisitor = (time: number, load: Row) => void;

export const MAX_LEAF_ROWS = 256;

/**
 * A leaf of a `LoadTree`: consecutive steps, packed as `time, column 0, column 1, …` in one typed array.
 * Each step lasts until the next one's time. Every read takes `base`, the sum of the offsets that the leaf's
 * ancestors have not passed down.
 */
export class LoadLeaf {
  size: number;
  private cells: Float64Array;
  private readonly stride: number;

  constructor(cells: Float64Array, columns: number) {
    this.cells = cells;
    this.stride = columns + 1;
    this.size = cells.length / this.stride;
  }

  get first(): number {
    return this.cell(0);
  }

  /** Starts a step at `time`, with the load that is already there. */
  cut(time: number): void {
    const at = this.offsetAt(time);
    if (this.cell(at) === time) return;
    const used = this.size * this.stride;
    if (used === this.cells.length) {
      const grown = new Float64Array((this.size + (this.size >> 1) + 2) * this.stride);
      grown.set(this.cells);
      this.cells = grown;
    }
    this.cells.copyWithin(at + this.stride, at, used);
    this.cells[at + this.stride] = time;
    this.size++;
  }

  /** Removes the step that starts at `time`, so that the one before it runs on. */
  join(time: number): void {
    const at = this.offsetAt(time);
    this.cells.copyWithin(at, at + this.stride, this.size * this.stride);
    this.size--;
  }

  /** Adds to every step that starts within the window. */
  add(start: number, end: number, amounts: Row, sign: number): void {
    const { cells, stride } = this;
    const [from, to] = [this.offsetAt(start), this.first < end ? this.offsetAt(end - 1) + stride : 0];
    for (let column = 0; column < amounts.length; column++) {
      const amount = sign * (amounts[column] as number);
      if (amount === 0) continue;
      for (let at = from + 1 + column; at < to; at += stride) cells[at] = (cells[at] as number) + amount;
    }
  }

  /** Moves the later half into a new leaf. */
  divide(): LoadLeaf {
    const kept = this.size >> 1;
    const later = this.cells.slice(kept * this.stride, this.size * this.stride);
    this.size = kept;
    return new LoadLeaf(later, this.stride - 1);
  }

  /** Writes each column's lowest and highest load. */
  measure(min: number[], max: number[]): void {
    const { cells, stride } = this;
    const used = this.size * stride;
    for (let column = 0; column < min.length; column++) {
      let lowest = Infinity;
      let highest = -Infinity;
      for (let at = 1 + column; at < used; at += stride) {
        const load = cells[at] as number;
        if (load < lowest) lowest = load;
        if (load > highest) highest = load;
      }
      min[column] = lowest;
      max[column] = highest;
    }
  }

  /** Adds the load at one instant to `row`. */
  read(time: number, row: number[]): void {
    const at = this.offsetAt(time);
    for (let column = 0; column < row.length; column++)
      row[column] = (row[column] as number) + this.cell(at + 1 + column);
  }

  /** Raises `peak` to the highest load in the window. */
  raise(start: number, end: number, base: Row, peak: number[]): void {
    for (let at = this.offsetAt(start); this.startsBefore(at, end); at += this.stride) {
      for (let column = 0; column < peak.length; column++) {
        peak[column] = Math.max(
          peak[column] as number,
          this.cell(at + 1 + column) + (base[column] as number),
        );
      }
    }
  }

  /**
   * Returns the first instant of the window at which some column is over `limit`. If `over` is false, it
   * returns the first at which none is.
   */
  find(start: number, end: number, base: Row, limit: Row, over: boolean): number {
    for (let at = this.offsetAt(start); this.startsBefore(at, end); at += this.stride) {
      if (this.exceeds(at, base, limit) === over) return Math.max(start, this.cell(at));
    }
    return Infinity;
  }

  visit(start: number, end: number, base: Row, visitor: StepVisitor): void {
    const load = [...base];
    for (let at = this.offsetAt(start); this.startsBefore(at, end); at += this.stride) {
      for (let column = 0; column < load.length; column++) {
        load[column] = this.cell(at + 1 + column) + (base[column] as number);
      }
      visitor(Math.max(start, this.cell(at)), load);
    }
  }

  private exceeds(at: number, base: Row, limit: Row): boolean {
    for (let column = 0; column < limit.length; column++) {
      if (this.cell(at + 1 + column) + (base[column] as number) > (limit[column] as number)) return true;
    }
    return false;
  }

  private startsBefore(at: number, end: number): boolean {
    return at < this.size * this.stride && this.cell(at) < end;
  }

  /** Returns the position of the step that covers `time`, or of the first step if all are later. */
  private offsetAt(time: number): number {
    let low = 0;
    let high = this.size - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.cell(middle * this.stride) <= time) low = middle;
      else high = middle - 1;
    }
    return low * this.stride;
  }

  private cell(at: number): number {
    return this.cells[at] as number;
  }
}
