import { posix } from 'node:path';
import type { Option } from 'commander';
import type { Job, JobRequest } from '../../client/index.ts';
import { RECLAIM_ACTIONS, RESUME_PLACES } from '../../model/job.ts';
import { ParseError } from '../../model/refusal.ts';
import { Failure, usageFailure } from '../../terminal/failure.ts';
import { duration, each, flag, integer, mapFrom, once, oneOf, parseForFlag } from '../../terminal/flags.ts';
import type { Environment } from '../../terminal/terminal.ts';
import type { AddCommand } from '../command-tree.ts';
import { jobReport } from '../display/job.ts';
import { shortId } from '../display/values.ts';
import { type HoldingFlags, holdingFlags, holdingFrom } from '../flags/holding.ts';
import { type DemandFlags, demandFlags, demandFrom } from '../flags/reservation.ts';
import { findLease } from '../lookup.ts';
import type { Session } from '../session.ts';

export interface SubmitFlags extends DemandFlags, HoldingFlags, WorkFlags {
  readonly lease?: string;
  readonly for?: string;
  readonly notice?: string;
  readonly minRun?: string;
  readonly onReclaim?: Job['onReclaim'];
  readonly resumeOn?: Job['resumeOn'];
  readonly priority?: number;
}

export function submitFlags(): Option[] {
  return [
    ...demandFlags(),
    flag('--lease <lease>', 'run inside this lease: it waits for it, and is safe until its end'),
    flag('-f, --for <duration>', 'the most it will run in all, which helps it into gaps', once(duration)),
    flag('--notice <duration>', 'the warning it gets before a reclaim (default: 2m)', once(duration)),
    flag('--min-run <duration>', 'how long each run is safe from a reclaim', once(duration)),
    flag(
      '--on-reclaim <action>',
      'shelve (the default: resume later), requeue (start again) or stop',
      once(oneOf(RECLAIM_ACTIONS)),
    ),
    flag(
      '--resume-on <where>',
      'any (the default), or same-host for a checkpoint on a local disk',
      once(oneOf(RESUME_PLACES)),
    ),
    flag('--priority <number>', 'higher starts first and is reclaimed last (default: 0)', once(integer)),
    ...holdingFlags(),
    ...workFlags(),
  ];
}

export function addJobSubmit(add: AddCommand): void {
  add({
    usage: 'submit [command...]',
    description: 'ask for idle capacity, until a lease needs it back',
    flags: submitFlags(),
    examples: [
      'leasehold jobs submit --gpus 1 --cpus 8 --memory 32Gi --name sweep',
      'leasehold jobs submit --count 2 --where model=A100 --for 6h --notice 5m --on-reclaim requeue',
      'leasehold jobs submit --lease pretrain --gpus 4 -- python train.py',
    ],
    run: submit,
  });
}

export async function createJob(
  session: Session,
  words: readonly string[],
  flags: SubmitFlags,
): Promise<Job> {
  const work = workFrom(session, words, flags);
  const { notice, minRun, onReclaim, resumeOn, priority, idempotencyKey } = flags;
  return session.client.jobs.create(
    {
      ...holdingFrom(flags),
      ...demandFrom(flags),
      ...(work && { ...work, where: await selectorForWork(session, work, flags.where) }),
      lease: flags.lease === undefined ? undefined : (await findLease(session, flags.lease)).id,
      duration: flags.for,
      notice,
      minRun,
      onReclaim,
      resumeOn,
      priority,
    },
    { idempotencyKey },
  );
}

export async function submit(session: Session, words: string[], flags: SubmitFlags): Promise<void> {
  const { clock, print, hint } = session;
  const job = await createJob(session, words, flags);
  print(job, () => jobReport('Submitted', job, clock));
  if (job.command ?? job.image) hint(`To follow it: leasehold jobs logs --follow ${shortId(job.id)}`);
  else if (job.status === 'queued') hint('It starts once there is room. To watch: leasehold events --follow');
}

export interface WorkFlags {
  readonly image?: string;
  readonly env?: readonly string[];
  readonly workdir?: string;
}

export type WorkRequest = Pick<JobRequest, 'command' | 'image' | 'env' | 'workdir'>;

function workFlags(): Option[] {
  return [
    flag('--image <image>', 'run it in a container of this image'),
    flag('-e, --env <name[=value]>', 'set a variable, or pass on yours (repeatable)', each(String)),
    flag('--workdir <dir>', 'where it starts; "~" is your home there (default: this folder, or the image’s)'),
  ];
}

function variable(text: string, own: Environment): [name: string, value: string] {
  const at = text.indexOf('=');
  if (at >= 0) return [text.slice(0, at), text.slice(at + 1)];
  const value = Object.hasOwn(own, text) ? own[text] : undefined;
  if (value !== undefined) return [text, value];
  throw new ParseError(`${JSON.stringify(text)} is not set here; export it, or write it like SEED=7`);
}

/**
 * Returns the folder in which the job starts. A command starts in the same path as the current folder,
 * because it names its files from there. An image has a default of its own.
 */
function workdirOf({ image, workdir }: WorkFlags, currentFolder: () => string): string | undefined {
  if (image !== undefined || workdir?.startsWith('/')) return workdir;
  if (workdir === '~') return undefined;
  if (workdir === '' || workdir?.startsWith('~/'))
    throw usageFailure('--workdir: give a path, or "~" alone for your home on the host');
  return posix.resolve(currentFolder(), workdir ?? '.');
}

/** Returns what the job is to run, or undefined for a job that only takes capacity. */
function workFrom(
  { terminal, command: { parent } }: Session,
  words: readonly string[],
  flags: WorkFlags,
): WorkRequest | undefined {
  const { image, env, workdir } = flags;
  if (words.length === 0 && image === undefined) {
    if (env === undefined && workdir === undefined) return undefined;
    throw usageFailure('--env and --workdir need something to run; add "-- COMMAND" or --image');
  }
  // The command must come last. Otherwise one of its own flags could have been taken for a flag of the job.
  if (words.some((word, index) => parent?.args.at(index - words.length) !== word))
    throw usageFailure('Put the job’s flags first, then "--", then the command: --gpus 1 -- python train.py');
  return {
    command: words.length > 0 ? [...words] : undefined,
    image,
    env: mapFrom(env?.map((text) => parseForFlag('--env', () => variable(text, terminal.env)))),
    workdir: workdirOf(flags, terminal.currentFolder),
  };
}

const REMEDIES = {
  command: 'Start "leasehold agent" on a host, or give an --image if the site has Kubernetes',
  image: 'Start "leasehold driver kubernetes", or leave out --image to run on a host with an agent',
};

/** Narrows a selector to the providers whose driver can run this work, and refuses if there are none. */
async function selectorForWork({ client }: Session, work: WorkRequest, where?: string): Promise<string> {
  const kind = work.image === undefined ? 'command' : 'image';
  const able = `runs=${kind}`;
  const isAny = async (selector: string): Promise<boolean> =>
    (await client.providers.list({ where: selector, limit: 1 })).items.length > 0;
  const narrowed = where ? `${where},${able}` : able;
  if (await isAny(narrowed)) return narrowed;
  throw new Failure(
    'no-capacity',
    where && (await isAny(able))
      ? `No provider that matches ${where} runs ${kind}s. "leasehold providers --where ${able}" lists those that do.`
      : `No provider runs ${kind}s: none is labelled ${able}. ${REMEDIES[kind]}.`,
  );
}
