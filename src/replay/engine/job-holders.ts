import { isUnfinishedJob, type Job, type Run, remainingSeconds } from '../../model/job.ts';
import { Refusal } from '../../model/refusal.ts';
import type { Resources } from '../../model/values/amounts.ts';
import { SITE_ADMIN } from '../../scheduler/access/callers.ts';
import { createJob, deleteJob, finishJob, type JobInput } from '../../scheduler/commands/jobs.ts';
import type { Draft } from '../../scheduler/state/draft.ts';
import type { TraceJob } from '../traces/trace.ts';
import { durationFor, type JobTerms, minRunSecondsOf } from './job-terms.ts';
import { JobTally } from './results.ts';
import type { Usage } from './usage.ts';
import type { Alarm, VirtualSite } from './virtual-site.ts';

const DEFAULT_PROJECT = 'jobs';

/**
 * One run, as its holder sees it.
 *
 *     start      workFrom            workUntil  deadline
 *       |-- load --|------ work ------|-- save --|
 */
interface TrackedRun {
  readonly start: number;
  readonly amounts: Resources;
  readonly workFrom: number;
  workUntil: number;
  finish: Alarm | null;
}

interface TrackedJob {
  readonly trace: TraceJob;
  readonly number: number;
  readonly submit: number;
  /** The seconds of work in its checkpoint, or null if it has none. */
  savedSeconds: number | null;
  current: TrackedRun | null;
}

/**
 * Acts as the jobs' holders would: it submits the jobs, saves a checkpoint on notice, and reports when a job
 * is done.
 */
export class JobHolders {
  readonly tally = new JobTally();
  /** The number of jobs that are waiting for capacity. */
  waiting = 0;
  private readonly jobs = new Map<string, TrackedJob>();
  private readonly site: VirtualSite;
  private readonly usage: Usage;
  private readonly terms: JobTerms;

  constructor(site: VirtualSite, usage: Usage, terms: JobTerms) {
    this.site = site;
    this.usage = usage;
    this.terms = terms;
    site.listen((change) => {
      if (change.kind === 'jobs') this.observe(change.record);
    });
  }

  /** Submits a job, and returns whether the scheduler accepted it. */
  submit(trace: TraceJob): boolean {
    const { site, tally } = this;
    site.project(trace.project ?? DEFAULT_PROJECT);
    try {
      site.run(
        (draft) => createJob(draft, SITE_ADMIN, this.inputFor(trace, 0)),
        ({ id }) => {
          this.jobs.set(id, {
            trace,
            number: tally.noteSubmit(),
            submit: site.now,
            savedSeconds: null,
            current: null,
          });
          this.waiting++;
          if (trace.patienceSeconds !== undefined)
            site.setAlarm(site.now + trace.patienceSeconds, (draft) => this.giveUp(draft, id));
        },
      );
      return true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      tally.skipped.add(error.code === 'no-capacity' ? 'too large for the site' : error.message);
      return false;
    }
  }

  /** Accounts for the runs that the end of the replay cuts short. Their work so far is not lost. */
  close(): void {
    for (const { current } of this.jobs.values()) if (current) this.chargeCheckpoints(current);
  }

  private giveUp(draft: Draft, id: string): void {
    const job = draft.find('jobs', id);
    if (job?.status !== 'queued' || job.firstWait !== null) return;
    deleteJob(draft, SITE_ADMIN, id);
    this.waiting--;
  }

  private inputFor(
    { project, demand, requestedSeconds, priority }: TraceJob,
    savedSeconds: number,
  ): JobInput {
    const { terms } = this;
    return {
      project: project?.toLowerCase() ?? DEFAULT_PROJECT,
      demand,
      priority,
      durationSeconds:
        requestedSeconds === null ? undefined : durationFor(requestedSeconds - savedSeconds, terms),
      noticeSeconds: terms.noticeSeconds,
      minRunSeconds: minRunSecondsOf(terms),
      onReclaim: terms.onReclaim,
    };
  }

  private observe(job: Job): void {
    const work = this.jobs.get(job.id);
    if (!work) return;
    if (job.run) this.plan(job, work, work.current ?? this.begin(work, job.run));
    else if (work.current) this.leave(job, work, work.current);
    if (!isUnfinishedJob(job)) this.jobs.delete(job.id);
  }

  private begin(work: TrackedJob, { start, allocations }: Run): TrackedRun {
    const amounts = this.site.amountsOf(allocations);
    const workFrom = start + (work.savedSeconds === null ? 0 : this.terms.checkpointSeconds);
    work.current = { start, amounts, workFrom, workUntil: Infinity, finish: null };
    this.waiting--;
    this.usage.add('lent', amounts, 1, start);
    this.tally.noteStart(work.number, work.submit, start);
    return work.current;
  }

  /**
   * Plans when the run stops working or finishes. A job under notice jobs for as long as it can and still
   * save by its deadline.
   */
  private plan({ id, status, run }: Job, work: TrackedJob, current: TrackedRun): void {
    const deadline = status === 'reclaiming' ? (run?.deadline ?? Infinity) : Infinity;
    current.workUntil = Math.max(this.site.now, deadline - this.terms.checkpointSeconds);
    const doneAt = current.workFrom + work.trace.runSeconds - (work.savedSeconds ?? 0);
    if (doneAt > current.workUntil) this.forgetFinish(current);
    else current.finish ??= this.site.setAlarm(doneAt, (draft) => this.finish(draft, id, current));
  }

  private finish(draft: Draft, id: string, current: TrackedRun): void {
    current.finish = null;
    finishJob(draft, SITE_ADMIN, id);
  }

  private forgetFinish(current: TrackedRun): void {
    if (current.finish) this.site.clearAlarm(current.finish);
    current.finish = null;
  }

  private leave(job: Job, work: TrackedJob, current: TrackedRun): void {
    const { now } = this.site;
    this.forgetFinish(current);
    this.usage.add('lent', current.amounts, -1, now);
    work.current = null;
    const workedSeconds = this.chargeCheckpoints(current);
    if (job.status === 'finished') {
      this.tally.noteFinish(work.number, work.submit, now, work.trace.runSeconds);
      return;
    }
    this.waiting++;
    if (job.status === 'cancelled') return;
    this.tally.reclaims++;
    const hasSaved =
      job.status === 'shelved' && Math.min(current.workUntil, now) + this.terms.checkpointSeconds <= now;
    if (hasSaved) work.savedSeconds = (work.savedSeconds ?? 0) + workedSeconds;
    else this.usage.addWaste('lost', current.amounts, workedSeconds);
    if (this.mayExpire(job, work)) this.site.setAlarm(now, (draft) => this.resubmit(draft, job.id, work));
  }

  /**
   * Counts as checkpoint time all of the run so far that was not work. Returns the seconds that were work.
   */
  private chargeCheckpoints({ start, amounts, workFrom, workUntil }: TrackedRun): number {
    const { now } = this.site;
    const workedSeconds = Math.max(0, Math.min(workUntil, now) - workFrom);
    this.usage.addWaste('checkpoints', amounts, now - start - workedSeconds);
    return workedSeconds;
  }

  /**
   * Says whether checkpoints have used so much of the job's duration that its remaining work might not fit.
   */
  private mayExpire(job: Job, { trace, savedSeconds }: TrackedJob): boolean {
    if (trace.requestedSeconds === null) return false;
    return (
      remainingSeconds(job) < this.terms.checkpointSeconds + trace.requestedSeconds - (savedSeconds ?? 0)
    );
  }

  /**
   * Replaces a job with a new one, which continues from the checkpoint but starts at the back of the queue.
   */
  private resubmit(draft: Draft, id: string, work: TrackedJob): void {
    deleteJob(draft, SITE_ADMIN, id);
    this.jobs.set(createJob(draft, SITE_ADMIN, this.inputFor(work.trace, work.savedSeconds ?? 0)).id, work);
  }
}
