import { isPassing } from '../../client/errors.ts';
import type { Job } from '../../client/index.ts';
import { UNFINISHED_JOB_STATUSES } from '../../model/job.ts';
import { harmless } from '../../terminal/text.ts';
import type { Session } from '../session.ts';
import { isNews, newsOf } from './job-news.ts';
import { JobOutput } from './job-output.ts';

/** Output makes no events, so it is asked for. */
const POLL_SECONDS = 0.5;
/** A job that was stopped may still say something as it goes. */
const LAST_WORDS_SECONDS = 1.5;

export function isOver({ status }: Job): boolean {
  return !UNFINISHED_JOB_STATUSES.some((unfinished) => unfinished === status);
}

/** Prints a job's output and what becomes of it. A server that goes away is waited for. */
export class JobFollower {
  private readonly session: Session;
  private readonly id: string;
  private readonly output: JobOutput;
  private told: Job | undefined;
  private isCutOff = false;

  constructor(session: Session, job: Job) {
    this.session = session;
    this.id = job.id;
    this.output = new JobOutput(session, job);
  }

  /** Returns the job once it is over, or undefined if the signal aborts first. */
  async follow(signal: AbortSignal): Promise<Job | undefined> {
    while (!signal.aborted) {
      const job = await this.look(signal).catch((error: unknown) => this.bear(error, signal));
      if (job && isOver(job)) return job;
      await this.session.terminal.sleep(POLL_SECONDS);
    }
    return undefined;
  }

  /** A start is told before the output that follows it, and an end after the output that led to it. */
  private async look(signal: AbortSignal): Promise<Job> {
    const job = await this.session.client.jobs.get(this.id, { signal });
    if (this.isCutOff) this.output.remark('The server is back.');
    this.isCutOff = false;
    if (job.status === 'running') this.tell(job);
    await this.output.catchUp(signal);
    if (isOver(job) && (job.exitCode === null || job.count > 1)) {
      await this.session.terminal.sleep(LAST_WORDS_SECONDS);
      await this.output.catchUp(signal);
    }
    if (job.allocations.length === 0) this.output.flush();
    this.tell(job);
    return job;
  }

  private tell(job: Job): void {
    const { json, terminal, clock } = this.session;
    if (!isNews(job, this.told)) return;
    this.told = job;
    if (json) terminal.out(harmless(JSON.stringify({ job })));
    this.output.remark(newsOf(job, clock));
  }

  private bear(error: unknown, signal: AbortSignal): undefined {
    if (signal.aborted) return;
    if (!isPassing(error)) throw error;
    if (!this.isCutOff) this.output.remark('Lost the server. Waiting for it; the job carries on.');
    this.isCutOff = true;
  }
}
