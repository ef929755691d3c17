/**
 * The undo journal behind every what-if. A question such as "would this fit if that job left?" changes the
 * real trees, because copying them would cost too much. The journal takes the changes back before anyone
 * else looks.
 *
 * @example
 * const fits = journal.whatIf(() => {
 *   timeline.add(start, end, load);
 *   journal.record(() => timeline.add(start, end, load, -1));
 *   return timeline.fits(start, end, other);
 * });
 */
export class Journal {
  private readonly undoSteps: (() => void)[] = [];
  private depth = 0;

  /** Whether a what-if is running. */
  get isOpen(): boolean {
    return this.depth > 0;
  }

  /** Runs `ask`, and then undoes all that it recorded, even if it throws. What-ifs may be nested. */
  whatIf<T>(ask: () => T): T {
    const savepoint = this.savepoint();
    this.depth++;
    try {
      return ask();
    } finally {
      this.rollBack(savepoint);
      this.depth--;
    }
  }

  /** Does what `whatIf` does, for work that can be paused or given up. */
  *whatIfInSteps<T>(work: Generator<number, T, unknown>): Generator<number, T, unknown> {
    const savepoint = this.savepoint();
    this.depth++;
    try {
      return yield* work;
    } finally {
      this.rollBack(savepoint);
      this.depth--;
    }
  }

  /** Notes how to undo a change that the running what-if has just made. */
  record(undo: () => void): void {
    if (!this.isOpen) throw new Error('A temporary change was made outside a what-if');
    this.undoSteps.push(undo);
  }

  savepoint(): number {
    return this.undoSteps.length;
  }

  /** Undoes what was recorded since `savepoint`, newest first. A search uses this to backtrack. */
  rollBack(savepoint: number): void {
    while (this.undoSteps.length > savepoint) this.undoSteps.pop()?.();
  }
}
