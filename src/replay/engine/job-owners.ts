import { isUnfinishedJob, type Job, type Run, remainingSeconds } from '../../model/job.ts';
import { Refusal } from '../../model/refusal.ts';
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
 * One run, as its owner sees it.
 *
 *     start      workFrom            workUntil  deadline
 *       |-- load --|------ work ------|-- save --|
 */
interface Stay {
  readonly start: number;
  readonly cores: number;
  readonly workFrom: number;
  workUntil: number;
  finish: Alarm | null;
}

interface Work {
  readonly trace: TraceJob;
  readonly number: number;
  readonly submit: number;
  /** The seconds of work in its checkpoint, or null if it has none. */
  savedSeconds: number | null;
  stay: Stay | null;
}

/**
 * Acts as the jobs' holders would: it submits the jobs, saves a checkpoint on notice, and reports when a job
 * is done.
 */
export class JobOwners {
  readonly tally = new JobTally();
  /** The number of jobs that are waiting for capacity. */
  waiting = 0;
  private readonly works = new Map<string, Work>();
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
          this.works.set(id, {
            trace,
            number: tally.noteSubmit(),
            submit: site.now,
            savedSeconds: null,
            stay: null,
          });
          this.waiting++;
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
    for (const { stay } of this.works.values()) if (stay) this.chargeCheckpoints(stay);
  }

  private inputFor({ project, demand, requestedSeconds }: TraceJob, savedSeconds: number): JobInput {
    const { terms } = this;
    return {
      project: project ?? DEFAULT_PROJECT,
      demand,
      durationSeconds:
        requestedSeconds === null ? undefined : durationFor(requestedSeconds - savedSeconds, terms),
      noticeSeconds: terms.noticeSeconds,
      minRunSeconds: minRunSecondsOf(terms),
      onReclaim: terms.onReclaim,
    };
  }

  private observe(job: Job): void {
    const work = this.works.get(job.id);
    if (!work) return;
    if (job.run) this.plan(job, work, work.stay ?? this.begin(work, job.run));
    else if (work.stay) this.leave(job, work, work.stay);
    if (!isUnfinishedJob(job)) this.works.delete(job.id);
  }

  private begin(work: Work, { start, allocations }: Run): Stay {
    const cores = this.site.coresOf(allocations);
    const workFrom = start + (work.savedSeconds === null ? 0 : this.terms.checkpointSeconds);
    work.stay = { start, cores, workFrom, workUntil: Infinity, finish: null };
    this.waiting--;
    this.usage.add('lent', cores, start);
    this.tally.noteStart(work.number, work.submit, start);
    return work.stay;
  }

  /**
   * Plans when the run stops working or finishes. A job under notice works for as long as it can and still
   * save by its deadline.
   */
  private plan({ id, status, run }: Job, work: Work, stay: Stay): void {
    const deadline = status === 'reclaiming' ? (run?.deadline ?? Infinity) : Infinity;
    stay.workUntil = Math.max(this.site.now, deadline - this.terms.checkpointSeconds);
    const doneAt = stay.workFrom + work.trace.runSeconds - (work.savedSeconds ?? 0);
    if (doneAt > stay.workUntil) this.forgetFinish(stay);
    else stay.finish ??= this.site.setAlarm(doneAt, (draft) => this.finish(draft, id, stay));
  }

  private finish(draft: Draft, id: string, stay: Stay): void {
    stay.finish = null;
    finishJob(draft, SITE_ADMIN, id);
  }

  private forgetFinish(stay: Stay): void {
    if (stay.finish) this.site.clearAlarm(stay.finish);
    stay.finish = null;
  }

  private leave(job: Job, work: Work, stay: Stay): void {
    const { now } = this.site;
    this.forgetFinish(stay);
    this.usage.add('lent', -stay.cores, now);
    work.stay = null;
    const workedSeconds = this.chargeCheckpoints(stay);
    if (job.status === 'finished') {
      this.tally.noteFinish(work.number, work.submit, now, work.trace.runSeconds);
      return;
    }
    this.waiting++;
    if (job.status === 'cancelled') return;
    this.tally.reclaims++;
    const hasSaved =
      job.status === 'shelved' && Math.min(stay.workUntil, now) + this.terms.checkpointSeconds <= now;
    if (hasSaved) work.savedSeconds = (work.savedSeconds ?? 0) + workedSeconds;
    else this.tally.lostCoreSeconds += workedSeconds * stay.cores;
    if (this.mayExpire(job, work)) this.site.setAlarm(now, (draft) => this.resubmit(draft, job.id, work));
  }

  /**
   * Counts as checkpoint time all of the run so far that was not work. Returns the seconds that were work.
   */
  private chargeCheckpoints({ start, cores, workFrom, workUntil }: Stay): number {
    const { now } = this.site;
    const workedSeconds = Math.max(0, Math.min(workUntil, now) - workFrom);
    this.tally.checkpointCoreSeconds += (now - start - workedSeconds) * cores;
    return workedSeconds;
  }

  /**
   * Says whether checkpoints have used so much of the job's duration that its remaining work might not fit.
   */
  private mayExpire(job: Job, { trace, savedSeconds }: Work): boolean {
    if (trace.requestedSeconds === null) return false;
    return (
      remainingSeconds(job) < this.terms.checkpointSeconds + trace.requestedSeconds - (savedSeconds ?? 0)
    );
  }

  /**
   * Replaces a job with a new one, which continues from the checkpoint but starts at the back of the queue.
   */
  private resubmit(draft: Draft, id: string, work: Work): void {
    deleteJob(draft, SITE_ADMIN, id);
    this.works.set(createJob(draft, SITE_ADMIN, this.inputFor(work.trace, work.savedSeconds ?? 0)).id, work);
  }
}
