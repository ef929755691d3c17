import type { Terminal } from '../../terminal/terminal.ts';
import { counted } from '../../terminal/text.ts';
import type { Workload } from '../traces/workload.ts';

const BAR_WIDTH = 24;
const BACK_ONE_LINE = '\x1b[1A\x1b[2K';

function lastTime({ start, end, jobs, leases }: Workload): number {
  if (end < Infinity) return end;
  return leases.items.reduce((last, lease) => Math.max(last, lease.end), jobs.items.at(-1)?.submit ?? start);
}

/** A progress bar on standard error, which is redrawn at each per cent. */
export class Progress {
  private readonly terminal: Terminal;
  private readonly start: number;
  private readonly spanSeconds: number;
  private shown: number | null = null;

  constructor(terminal: Terminal, workload: Workload) {
    this.terminal = terminal;
    this.start = workload.start;
    this.spanSeconds = Math.max(1, lastTime(workload) - workload.start);
  }

  /** Jobs may run on after the last arrival, so only `finish` reaches the end. */
  show(now: number, jobsFinished: number): void {
    const done = Math.min(99, Math.max(0, Math.floor((100 * (now - this.start)) / this.spanSeconds)));
    if (done !== this.shown) this.draw(done, jobsFinished);
  }

  finish(jobsFinished: number): void {
    this.draw(100, jobsFinished);
  }

  private draw(done: number, jobsFinished: number): void {
    const bar = '█'.repeat(Math.floor((done * BAR_WIDTH) / 100)).padEnd(BAR_WIDTH, '░');
    const line = `${bar} ${String(done).padStart(3)}%  ${counted(jobsFinished, 'job')} finished`;
    this.terminal.err(`${this.shown === null ? '' : BACK_ONE_LINE}${line}`);
    this.shown = done;
  }
}
