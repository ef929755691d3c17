import { isTransient } from '../client/errors.ts';
import type { Job, LogPage, LogPiece } from '../client/index.ts';
import { UNFINISHED_JOB_STATUSES } from '../model/job.ts';
import { formatAmount } from '../model/values/amounts.ts';
import type { Clock } from '../terminal/clock.ts';
import { escapeControls, escapeControlsInOutput } from '../terminal/text.ts';
import { troubleFields } from './display/provider.ts';
import { placesText } from './display/values.ts';
import type { Session } from './session.ts';

/** Output causes no events, so the follower polls for it. */
const POLL_SECONDS = 0.5;
/** A stopped job may still print while it exits, so the follower waits this long for more output. */
const FINAL_OUTPUT_SECONDS = 1.5;

export function isOver({ status }: Job): boolean {
  return !UNFINISHED_JOB_STATUSES.some((unfinished) => unfinished === status);
}

/** Prints a job's output and its changes of status. If the server goes away, the follower waits for it. */
export class JobFollower {
  private readonly session: Session;
  private readonly id: string;
  private readonly output: JobOutput;
  private lastReported: Job | undefined;
  private isDisconnected = false;

  constructor(session: Session, job: Job) {
    this.session = session;
    this.id = job.id;
    this.output = new JobOutput(session, job);
  }

  /** Returns the job once it is over, or undefined if the signal aborts first. */
  async follow(signal: AbortSignal): Promise<Job | undefined> {
    while (!signal.aborted) {
      const job = await this.poll(signal).catch((error: unknown) => this.tolerateOutage(error, signal));
      if (job && isOver(job)) return job;
      await this.session.terminal.sleep(POLL_SECONDS);
    }
    return undefined;
  }

  /**
   * Fetches the job and its new output. A start is reported before the output that follows it, and an end
   * after the output that led to it.
   */
  private async poll(signal: AbortSignal): Promise<Job> {
    const job = await this.session.client.jobs.get(this.id, { signal });
    if (this.isDisconnected) this.output.remark('The server is back.');
    this.isDisconnected = false;
    if (job.status === 'running') this.report(job);
    await this.output.catchUp(signal);
    if (isOver(job) && (job.exitCode === null || job.count > 1)) {
      await this.session.terminal.sleep(FINAL_OUTPUT_SECONDS);
      await this.output.catchUp(signal);
    }
    if (job.allocations.length === 0) this.output.flush();
    this.report(job);
    return job;
  }

  private report(job: Job): void {
    const { json, terminal, clock } = this.session;
    if (!hasChanged(job, this.lastReported)) return;
    this.lastReported = job;
    if (json) terminal.out(escapeControls(JSON.stringify({ job })));
    this.output.remark(statusLine(job, clock));
  }

  private tolerateOutage(error: unknown, signal: AbortSignal): undefined {
    if (signal.aborted) return;
    if (!isTransient(error)) throw error;
    if (!this.isDisconnected) this.output.remark('Lost the server. Waiting for it; the job carries on.');
    this.isDisconnected = true;
  }
}

/** Prints a job's output from its beginning. Each `catchUp` continues where the last one stopped. */
export class JobOutput {
  private readonly session: Session;
  private readonly job: Job;
  private cursor: string | undefined;
  /**
   * The unfinished last line of each copy. It is kept back, so that copies do not write into each other's
   * lines.
   */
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
      if (page.droppedBytes > 0) this.reportDropped(page.droppedBytes);
      for (const piece of page.items) this.print(piece);
      if (page.items.length > 0) this.cursor = page.resume;
    } while (page.next !== null);
  }

  /** Prints a message on standard error, on a line of its own. */
  remark(line: string): void {
    const { terminal, hint } = this.session;
    if (this.isMidLine && terminal.isScreen) this.write('\n');
    hint(line);
  }

  /** Prints the unfinished last line of each copy, which may never get its line break. */
  flush(): void {
    for (const [copy, line] of this.unfinished) if (line !== '') this.write(`[${copy}] ${line}\n`);
    this.unfinished.clear();
  }

  private reportDropped(droppedBytes: number): void {
    this.flush();
    if (this.session.json) this.session.terminal.out(JSON.stringify({ droppedBytes }));
    this.remark(`Older output is no longer kept: ${formatAmount('disk', droppedBytes)} is missing here.`);
  }

  private print(piece: LogPiece): void {
    const { copy, text } = piece;
    if (this.session.json) this.session.terminal.out(escapeControls(JSON.stringify({ output: piece })));
    else if (this.job.count === 1) this.write(text);
    else {
      const lines = ((this.unfinished.get(copy) ?? '') + text).split('\n');
      this.unfinished.set(copy, lines.pop() ?? '');
      if (lines.length > 0) this.write(lines.map((line) => `[${copy}] ${line}\n`).join(''));
    }
  }

  private write(text: string): void {
    const { terminal } = this.session;
    terminal.write(terminal.isScreen ? escapeControlsInOutput(text) : text);
    this.isMidLine = !text.endsWith('\n');
  }
}

const PLACES_IN_BRIEF = 4;

function because({ reason }: Job): string {
  return reason === null ? '.' : `: ${reason}.`;
}

function waiting(job: Job, clock: Clock): string {
  const start = job.expectedStart ? ` Expected to start ${clock.withZone(job.expectedStart)}.` : '';
  return `${job.status === 'shelved' ? 'Shelved' : 'Waiting'}${because(job)}${start}`;
}

function running(job: Job, clock: Clock): string {
  const again = job.onReclaim === 'shelve' ? 'Resumed' : 'Started again';
  const until = job.expectedUntil ? ` It is needed back ${clock.withZone(job.expectedUntil)}.` : '';
  const warnings = troubleFields(
    { failures: [], warnings: job.warnings.slice(0, PLACES_IN_BRIEF) },
    clock,
  ).map(([title, text]) => ` ${title}: ${text}.`);
  return `${job.reclaims > 0 ? again : 'Running'} on ${placesText(job.allocations, PLACES_IN_BRIEF)}.${until}${warnings.join('')}`;
}

/** Describes the job's state in one line, for someone who follows it. */
export function statusLine(job: Job, clock: Clock): string {
  switch (job.status) {
    case 'queued':
    case 'shelved':
      return clock.localiseTimes(waiting(job, clock));
    case 'running':
      return running(job, clock);
    case 'reclaiming':
      return clock.localiseTimes(`Given notice to leave by ${job.deadline}${because(job)}`);
    default:
      return clock.localiseTimes(`The job ${ENDINGS[job.status]}${because(job)}`);
  }
}

const ENDINGS = {
  finished: 'finished',
  failed: 'failed',
  expired: 'expired',
  cancelled: 'was cancelled',
  preempted: 'was preempted',
};

/**
 * Says whether the job has changed enough to report. Its expected start moves with the clock, so that does
 * not count.
 */
function hasChanged(job: Job, before: Job | undefined): boolean {
  const summary = ({ status, reason, reclaims, deadline, expectedUntil, warnings }: Job): string =>
    JSON.stringify([status, reason, reclaims, deadline, expectedUntil, warnings]);
  return before === undefined || summary(job) !== summary(before);
}
