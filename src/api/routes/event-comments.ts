/** Well inside the idle timeouts of common proxies. */
const HEARTBEAT_MS = 15_000;
const HEARTBEAT = ': still here\n\n';
const UNSEEN = ': unseen change\n\n';
/** However busy the site is, a calendar that looks again at each such comment does so only this often. */
const UNSEEN_GAP_MS = 2000;

/** Adds a stream's comments: that something unseen has changed, or else that the stream is alive. */
export class Commentary {
  private heartbeatDueMs = -Infinity;
  private unseenDueMs = -Infinity;
  private owesUnseen = false;

  /** Empty if there is nothing to send yet. */
  textFor(events: string, hasUnseen: boolean): string {
    const nowMs = performance.now();
    this.owesUnseen ||= hasUnseen;
    const tellsUnseen = this.owesUnseen && nowMs >= this.unseenDueMs;
    if (tellsUnseen) {
      this.owesUnseen = false;
      this.unseenDueMs = nowMs + UNSEEN_GAP_MS;
    }
    const news = tellsUnseen ? events + UNSEEN : events;
    if (news === '' && nowMs < this.heartbeatDueMs) return '';
    this.heartbeatDueMs = nowMs + HEARTBEAT_MS;
    return news || HEARTBEAT;
  }

  msUntilNext(): number {
    return (this.owesUnseen ? this.unseenDueMs : this.heartbeatDueMs) - performance.now();
  }
}
