const PATIENCE_MILLISECONDS = 4000;

/**
 * Tells a head that is busy from one that is stuck. Waits for it are brief, and each begins at the back of the
 * queue, so many in a row can fail on a healthy site. They count only while nobody else commits either.
 */
export class Patience {
  private stall: { readonly seq: number; readonly sinceMs: number; lastMs: number } | undefined;

  /** Notes a wait that failed while the head was at `seq`, and says whether another is worth making. */
  lasts(seq: number): boolean {
    const nowMs = performance.now();
    if (this.stall?.seq !== seq || nowMs - this.stall.lastMs > PATIENCE_MILLISECONDS) {
      this.stall = { seq, sinceMs: nowMs, lastMs: nowMs };
    }
    this.stall.lastMs = nowMs;
    return nowMs - this.stall.sinceMs < PATIENCE_MILLISECONDS;
  }

  renew(): void {
    this.stall = undefined;
  }
}
