// A sweep is many jobs from one command. The server knows them only as jobs that share a label.

import { createHash, randomUUID } from 'node:crypto';
import { collect, type Job, type JobRequest } from '../client/index.ts';
import { UNFINISHED_JOB_STATUSES } from '../model/job.ts';
import { shellQuoted } from '../model/values/quoting.ts';
import { quoteValue } from '../model/values/selectors.ts';
import { Failure, usageFailure } from '../terminal/failure.ts';
import { counted } from '../terminal/text.ts';
import { createOnce, type Session } from './session.ts';

const MOST_RUNS = 1000;

export function sweepSelector(name: string): string {
  return `sweep=${quoteValue(name)}`;
}

function runOf(request: JobRequest, sweep: string, index: number, size: number): JobRequest {
  const numbered = (text: string): string => text.replaceAll('{index}', String(index));
  const { command, env = {} } = request;
  return {
    ...request,
    name: `${sweep}-${index}`,
    labels: { ...request.labels, sweep, sweepIndex: index },
    command: typeof command === 'string' ? numbered(command) : command?.map(numbered),
    env: {
      ...Object.fromEntries(Object.entries(env).map(([name, value]) => [name, numbered(value)])),
      LEASEHOLD_SWEEP_INDEX: String(index),
      LEASEHOLD_SWEEP_SIZE: String(size),
    },
  };
}

/** Cancels the waiting jobs first, so that none of them starts in the room that a cancelled one leaves. */
async function cancelAll({ client }: Session, jobs: readonly Job[], reason?: string): Promise<Job[]> {
  const cancelled: Job[] = [];
  for (const { id } of jobs.toSorted((a, b) => a.allocations.length - b.allocations.length))
    cancelled.push(await client.jobs.delete(id, { reason }));
  return cancelled;
}

/** Submits `size` runs of a job. If one is refused, those before it are cancelled. */
export async function submitSweep(
  session: Session,
  request: JobRequest,
  size: number,
  idempotencyKey: string | undefined,
): Promise<void> {
  const { client, print, hint } = session;
  if (size > MOST_RUNS) throw usageFailure(`--sweep: it may have at most ${MOST_RUNS} runs; split it`);
  if ((request.command ?? request.image) === undefined)
    throw usageFailure('--sweep needs something to run; add "-- COMMAND" or --image');
  // A repeat must send the same requests, so the name follows from the key.
  const digest = createHash('sha256').update(idempotencyKey ?? randomUUID());
  const sweep = request.name ?? `sweep-${digest.digest('hex').slice(0, 6)}`;
  const quoted = shellQuoted(sweep);
  const made: Job[] = [];
  const items: Job[] = [];
  try {
    for (let index = 0; index < size; index++) {
      const key = idempotencyKey && `${idempotencyKey}/${index}`;
      const { item, isRepeat } = await createOnce(client.jobs, runOf(request, sweep, index, size), key);
      items.push(item);
      if (!isRepeat) made.push(item);
    }
  } catch (error) {
    if (made.length > 0)
      await cancelAll(session, made).then(
        () =>
          hint(`Run ${items.length} failed, so the ${counted(made.length, 'run')} before it were cancelled.`),
        () => hint(`Only some runs were submitted. To stop them: leasehold jobs cancel --sweep ${quoted}`),
      );
    throw error;
  }
  const running = items.filter(({ allocations }) => allocations.length > 0).length;
  const verb = made.length > 0 ? 'Submitted' : 'This key has already submitted';
  print({ sweep, items }, () => `${verb} ${counted(size, 'run')} as ${sweep}, with ${running} running.`);
  hint(`To list them: leasehold jobs list --sweep ${quoted}`);
  hint(`To cancel them: leasehold jobs cancel --sweep ${quoted}`);
}

/** Cancels the caller's own runs. Another person may have given a sweep the same name. */
export async function cancelSweep(session: Session, sweep: string, reason?: string): Promise<void> {
  const { client, print } = session;
  const { user } = await client.me();
  const found = await collect(
    client.jobs.all({ where: sweepSelector(sweep), status: UNFINISHED_JOB_STATUSES }),
  );
  const own = found.filter((job) => job.user === user);
  const runs = own.length > 0 ? own : found;
  if (runs.length === 0)
    throw new Failure(
      'not-found',
      `The sweep ${sweep} has no unfinished run. "leasehold jobs list" shows those that exist.`,
    );
  if (new Set(runs.map((job) => `${job.project}/${job.user}`)).size > 1)
    throw new Failure(
      'conflict',
      `Several people or projects have a sweep ${sweep}; cancel its jobs one by one`,
    );
  const items = await cancelAll(session, runs, reason);
  print({ sweep, items }, () => `Cancelled ${counted(items.length, 'run')} of ${sweep}.`);
}
