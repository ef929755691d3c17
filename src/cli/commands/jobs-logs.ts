import { Option } from 'commander';
import { BOUNDS } from '../../model/bounds.ts';
import { formatDuration } from '../../model/time/durations.ts';
import { isOver, JobFollower } from '../following/follow-job.ts';
import { JobOutput } from '../following/job-output.ts';
import { findJob } from '../lookup.ts';
import type { Session } from '../session.ts';
import type { AddCommand } from './group.ts';

export function addJobLogs(add: AddCommand): void {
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
