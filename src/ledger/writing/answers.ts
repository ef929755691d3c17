/** Long enough for a batch to get the lock from a database nearby. */
const HEAD_START_MILLISECONDS = 2;

/**
 * Replies that are ready to go. Sending them, and reading the requests that follow, is as much work as
 * deciding a batch. Giving the next batch a head start lets that work be done while the database stores it.
 *
 *     this process   | decide B | answer A | decide C | answer B |
 *     the database              | store B  |          | store C  |
 */
export class Answers {
  private readonly replies: (() => void)[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;

  add(reply: () => void): void {
    this.replies.push(reply);
  }

  sendSoon(): void {
    this.timer ??= setTimeout(() => this.send(), HEAD_START_MILLISECONDS);
  }

  send(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const reply of this.replies.splice(0)) reply();
  }
}
