import type { Job, LogPage, LogPiece } from '../../client/index.ts';
import { formatAmount } from '../../model/values/amounts.ts';
import { harmless, harmlessOutput } from '../../terminal/text.ts';
import type { Session } from '../session.ts';

/** Prints a job's output from its beginning, and each time goes on where it stopped. */
export class JobOutput {
  private readonly session: Session;
  private readonly job: Job;
  private cursor: string | undefined;
  /** By copy, the line that has yet to end. Copies would otherwise write into each other's lines. */
  private readonly unfinished = new Map<number, string>();
  private isMidLine = false;

  constructor(session: Session, job: Job) {
    this.session = session;
    this.job = job;
  }

  get isEmpty(): boolean {
    return this.cursor === undefined;
  }

  async catchUp(signal: AbortSignal): Promise<void> {
    let page: LogPage;
    do {
      page = await this.session.client.jobs.logs(
        this.job.id,
        { cursor: this.cursor, limit: 1000 },
        { signal },
      );
      if (page.droppedBytes > 0) this.tellOfDropped(page.droppedBytes);
      for (const piece of page.items) this.print(piece);
      if (page.items.length > 0) this.cursor = page.resume;
    } while (page.next !== null);
  }

  /** Says something on standard error, on a line of its own. */
  remark(line: string): void {
    const { terminal, hint } = this.session;
    if (this.isMidLine && terminal.isScreen) this.write('\n');
    hint(line);
  }

  /** Prints the last lines of the copies, which may never end. */
  flush(): void {
    for (const [copy, line] of this.unfinished) if (line !== '') this.write(`[${copy}] ${line}\n`);
    this.unfinished.clear();
  }

  private tellOfDropped(droppedBytes: number): void {
    this.flush();
    if (this.session.json) this.session.terminal.out(JSON.stringify({ droppedBytes }));
    this.remark(`Older output is no longer kept: ${formatAmount('disk', droppedBytes)} is missing here.`);
  }

  private print(piece: LogPiece): void {
    const { copy, text } = piece;
    if (this.session.json) this.session.terminal.out(harmless(JSON.stringify({ output: piece })));
    else if (this.job.count === 1) this.write(text);
    else {
      const lines = ((this.unfinished.get(copy) ?? '') + text).split('\n');
      this.unfinished.set(copy, lines.pop() ?? '');
      if (lines.length > 0) this.write(lines.map((line) => `[${copy}] ${line}\n`).join(''));
    }
  }

  private write(text: string): void {
    const { terminal } = this.session;
    terminal.write(terminal.isScreen ? harmlessOutput(text) : text);
    this.isMidLine = !text.endsWith('\n');
  }
}
