import { type Command, Option } from 'commander';
import type { Job } from '../../client/index.ts';
import { carriedFolderOf } from '../../model/job.ts';
import { EXIT, Exit, Failure, usageFailure } from '../../terminal/failure.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { commandAdder } from '../command-tree.ts';
import { shortId, titleOf } from '../display/values.ts';
import { isOver, JobFollower } from '../follow-job.ts';
import type { Session } from '../session.ts';
import { createJob, type SubmitFlags, submit, submitFlags } from './jobs-submit.ts';

const CANCEL_WITHIN_MS = 10_000;
/**
 * A shell exits with this code if it cannot run the program, and so does the agent if it cannot enter the
 * folder.
 */
const COULD_NOT_START = 126;
const NOTES = `The command starts in a folder of the same path as this one, on the host that it is given. If
the hosts do not share this disk, pass --copy. An activated Python environment is activated there
too. The output goes to standard output, and the exit code becomes this command's. Ctrl-C cancels
the job. A sweep is submitted, and not followed.`;

interface RunFlags extends SubmitFlags {
  readonly detach?: boolean;
}

export function addRunCommand(program: Command, terminal: Terminal): void {
  const add = commandAdder(program, terminal);
  add({
    usage: 'run [command...]',
    description: 'run a command on idle capacity, and follow it',
    flags: [...submitFlags(), new Option('-d, --detach', 'submit it, and do not follow it')],
    notes: NOTES,
    examples: [
      'leasehold run --gpus 1 -- python train.py',
      'leasehold run --gpus 1 --copy --secret HF_TOKEN -- python train.py',
      'leasehold run --gpus 1 --sweep 20 --name seeds -- python train.py --seed {index}',
      'leasehold run --cpus 4 --env SEED=7 --detach -- sh -c "make && make check"',
      'leasehold run --gpus 1 --image ubuntu:24.04 -- nvidia-smi',
    ],
    run,
  });
}

async function run(session: Session, words: string[], flags: RunFlags): Promise<void> {
  if (words.length === 0 && flags.image === undefined)
    throw usageFailure('Say what to run: leasehold run --gpus 1 -- python train.py');
  if (flags.detach || flags.sweep !== undefined) return submit(session, words, flags);
  const { terminal, hint } = session;
  // Ctrl-C is caught before the job is created, so that an early one leaves no job behind.
  const interrupted = terminal.catchInterrupt();
  const { item: job, isRepeat } = await createJob(session, words, flags);
  const verb = isRepeat ? 'This key has already submitted' : 'Submitted';
  hint(`${verb} ${titleOf(job)} in project ${job.project}.${isOver(job) ? '' : ' Ctrl-C cancels it.'}`);
  const follower = new JobFollower(session, job);
  const ended = await follower.follow(AbortSignal.any([interrupted, terminal.closed]));
  if (ended?.exitCode === COULD_NOT_START && ended.workdir && flags.workdir === undefined)
    hint('If the host lacks this folder, pass --copy to take it along, or pass --workdir DIR for another.');
  if (ended?.folder) hint(`Its files are in ~/${carriedFolderOf(ended.id)}, on the host where it ran.`);
  if (ended) throw new Exit(exitCodeOf(ended));
  if (!interrupted.aborted) {
    hint(`Nobody reads the output, and the job carries on. To stop it: ${cancelCommand(job)}`);
    throw new Exit(EXIT.unread);
  }
  const signal = AbortSignal.timeout(CANCEL_WITHIN_MS);
  await cancel(session, job, signal);
  await follower.follow(signal);
  throw new Exit(EXIT.interrupted);
}

function cancelCommand({ id }: Job): string {
  return `leasehold jobs cancel ${shortId(id)}`;
}

async function cancel({ client }: Session, job: Job, signal: AbortSignal): Promise<void> {
  await client.jobs.delete(job.id, { signal }).catch((error: Error) => {
    const remedy = `The job may still be running. To stop it: ${cancelCommand(job)}`;
    throw new Failure('unavailable', `${error.message}\n${remedy}`);
  });
}

/** A shell keeps only the low byte of a code, and a failure must not pass for success. */
function exitCodeOf({ status, exitCode }: Job): number {
  return status === 'finished' ? EXIT.ok : (exitCode ?? 0) & 0xff || EXIT.failed;
}
