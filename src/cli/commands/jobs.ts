import { type Command, Option } from 'commander';
import type { Job, JobStatus } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { JOB_STATUSES, UNFINISHED_JOB_STATUSES } from '../../model/job.ts';
import { formatDuration } from '../../model/time/durations.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { flag, requireChange } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { type AddCommand, addGroup, commandAdder } from '../command-tree.ts';
import { jobColumns, jobDetails, jobReport } from '../display/job.ts';
import { titleOf } from '../display/values.ts';
import {
  type HoldingEditFlags,
  type HoldingListFlags,
  holdingEditFlags,
  holdingListFlags,
  holdingPatchFrom,
  holdingQueryFrom,
  type ReasonFlags,
  reasonFlag,
} from '../flags/holding.ts';
import { isOver, JobFollower, JobOutput } from '../follow-job.ts';
import { findJob, findLease } from '../lookup.ts';
import { printList, type Session } from '../session.ts';
import { cancelSweep, sweepSelector } from '../sweep.ts';
import { addJobSubmit, notifyFlag } from './jobs-submit.ts';

interface ListFlags extends HoldingListFlags<JobStatus> {
  readonly lease?: string;
  readonly sweep?: string;
}

export function addJobsCommand(program: Command, terminal: Terminal): void {
  const description = 'borrow capacity that is idle, and hand it back';
  const jobs = addGroup(
    program,
    'jobs',
    description,
    'leasehold jobs',
    'leasehold jobs submit --gpus 1 --name sweep',
  );
  const add = commandAdder(jobs, terminal);
  add({
    usage: 'list',
    aliases: ['ls'],
    description: 'list the jobs that are not over',
    flags: [
      ...holdingListFlags(JOB_STATUSES),
      flag('--lease <lease>', 'only those inside this lease'),
      flag('--sweep <name>', 'only the runs of this sweep, finished ones too').conflicts('where'),
    ],
    examples: ['leasehold jobs list --status queued,shelved', 'leasehold jobs list --all'],
    run: list,
  });
  add({
    usage: 'show <job>',
    description: 'show a job, by its name or the start of its id',
    examples: ['leasehold jobs show sweep'],
    run: show,
  });
  addJobSubmit(add);
  addJobLogs(add);
  add({
    usage: 'edit <job>',
    description: 'rename or label a job, or ask to be told of its end',
    flags: [...holdingEditFlags(), notifyFlag(), new Option('--no-notify', 'do not tell you when it ends')],
    examples: ['leasehold jobs edit sweep --label owner=ada'],
    run: edit,
  });
  add({
    usage: 'release <job>',
    description: 'answer a notice: hand the capacity back before the deadline',
    flags: [flag('--checkpoint <text>', 'where its progress is saved, for its next run')],
    examples: ['leasehold jobs release sweep --checkpoint s3://runs/sweep/step-900'],
    run: release,
  });
  add({
    usage: 'renew <job>',
    description: 'keep alive a job that was submitted with --renew-within',
    examples: ['leasehold jobs renew sweep'],
    run: renew,
  });
  add({
    usage: 'finish <job>',
    description: 'say that a job’s work is done',
    examples: ['leasehold jobs finish sweep'],
    run: ending('finish'),
  });
  add({
    usage: 'cancel [job]',
    aliases: ['rm'],
    description: 'give up a job, or a whole sweep',
    flags: [flag('--sweep <name>', 'every unfinished run of this sweep'), reasonFlag()],
    examples: ['leasehold jobs cancel 3f9c', 'leasehold jobs cancel --sweep seeds'],
    run: cancel,
  });
}

async function list(session: Session, flags: ListFlags): Promise<void> {
  const lease = flags.lease === undefined ? undefined : (await findLease(session, flags.lease)).id;
  const shown =
    flags.sweep === undefined ? flags : { ...flags, all: !flags.status, where: sweepSelector(flags.sweep) };
  const jobs = session.client.jobs.all({ ...holdingQueryFrom(shown, UNFINISHED_JOB_STATUSES), lease });
  const more = shown.all || flags.status ? '' : ', and --all shows those that are over';
  const whenEmpty = `No jobs found. "leasehold jobs submit" makes one${more}.`;
  await printList(session, jobs, () => jobColumns(session.clock), whenEmpty);
}

async function show(session: Session, key: string): Promise<void> {
  const job = await findJob(session, key);
  session.print(job, () => jobDetails(job, session.clock));
}

function report(session: Session, verb: string, job: Job): void {
  session.print(job, () => jobReport(verb, job, session.clock));
}

async function edit(
  session: Session,
  key: string,
  flags: HoldingEditFlags & { notify?: boolean },
): Promise<void> {
  const patch = requireChange({ ...holdingPatchFrom(flags), notify: flags.notify }, '--name or --label');
  report(session, 'Changed', await session.client.jobs.update((await findJob(session, key)).id, patch));
}

async function release(
  session: Session,
  key: string,
  { checkpoint }: { checkpoint?: string },
): Promise<void> {
  const { id } = await findJob(session, key);
  report(session, 'Released', await session.client.jobs.release(id, { checkpoint }));
}

async function renew(session: Session, key: string): Promise<void> {
  report(session, 'Renewed', await session.client.jobs.renew((await findJob(session, key)).id));
}

function ending(
  action: 'finish' | 'delete',
  reason?: string,
): (session: Session, key: string) => Promise<void> {
  return async (session, key) => {
    const before = await findJob(session, key);
    const { jobs } = session.client;
    const job = await (action === 'finish' ? jobs.finish(before.id) : jobs.delete(before.id, { reason }));
    const change = before.status === job.status ? 'was already' : 'is now';
    session.print(job, () => `Job ${titleOf(job)} ${change} ${job.status}.`);
  };
}

async function cancel(
  session: Session,
  key: string | undefined,
  { sweep, reason }: ReasonFlags & { sweep?: string },
): Promise<void> {
  if (key !== undefined && sweep === undefined) return ending('delete', reason)(session, key);
  if (key === undefined && sweep !== undefined) return cancelSweep(session, sweep, reason);
  throw usageFailure('Name one job, or give --sweep NAME');
}

function addJobLogs(add: AddCommand): void {
  add({
    usage: 'logs <job>',
    description: 'print what a job’s command wrote',
    flags: [new Option('-f, --follow', 'go on until the job is over; Ctrl-C leaves it running')],
    examples: ['leasehold jobs logs sweep --follow'],
    run: logs,
  });
}

async function logs(session: Session, key: string, { follow }: { follow?: boolean }): Promise<void> {
  const { closed } = session.terminal;
  const job = await findJob(session, key);
  if (follow) return void (await new JobFollower(session, job).follow(closed));
  const output = new JobOutput(session, job);
  await output.catchUp(closed).catch((error: unknown) => {
    if (!closed.aborted) throw error;
  });
  output.flush();
  if (!output.isEmpty) return;
  session.hint(
    isOver(job)
      ? `No output. It is kept for ${formatDuration(BOUNDS.logAgeSeconds)}.`
      : `No output yet; the job is ${job.status}. --follow waits for it.`,
  );
}
