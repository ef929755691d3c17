import { Option } from 'commander';
import type { Job, JobRequest } from '../../client/index.ts';
import { RECLAIM_ACTIONS, RESUME_PLACES } from '../../model/job.ts';
import { Failure } from '../../terminal/failure.ts';
import { atLeast, duration, flag, integer, once, oneOf } from '../../terminal/flags.ts';
import { carryFolder } from '../carry-folder.ts';
import type { AddCommand } from '../command-tree.ts';
import { jobReport } from '../display/job.ts';
import { shortId } from '../display/values.ts';
import { type HoldingFlags, holdingFlags, holdingFrom } from '../flags/holding.ts';
import { type DemandFlags, demandFlags, demandFrom, relationFlags } from '../flags/reservation.ts';
import { type WorkFlags, type WorkRequest, workFlags, workFrom } from '../flags/work.ts';
import { findLease } from '../lookup.ts';
import { type Created, createOnce, type Session } from '../session.ts';
import { submitSweep } from '../sweep.ts';

export interface SubmitFlags extends DemandFlags, HoldingFlags, WorkFlags {
  readonly together?: string;
  readonly apart?: string;
  readonly lease?: string;
  readonly for?: string;
  readonly notice?: string;
  readonly minRun?: string;
  readonly onReclaim?: Job['onReclaim'];
  readonly resumeOn?: Job['resumeOn'];
  readonly priority?: number;
  readonly sweep?: number;
  readonly notify?: boolean;
}

export function notifyFlag(): Option {
  return new Option('--notify', 'tell you when it ends, by mail and in "leasehold notices"');
}

export function submitFlags(): Option[] {
  return [
    ...demandFlags(),
    ...relationFlags(),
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
    flag('--sweep <runs>', 'submit this many, each with its number in place of {index}', once(atLeast(1))),
    notifyFlag(),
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

async function requestFrom(
  session: Session,
  words: readonly string[],
  flags: SubmitFlags,
): Promise<JobRequest> {
  const work = workFrom(session, words, flags);
  const { together, apart, notice, minRun, onReclaim, resumeOn, priority } = flags;
  return {
    ...holdingFrom(flags),
    ...demandFrom(flags),
    together,
    apart,
    ...(work && { ...work, where: await selectorForWork(session, work, flags.where) }),
    lease: flags.lease === undefined ? undefined : (await findLease(session, flags.lease)).id,
    duration: flags.for,
    notice,
    minRun,
    onReclaim,
    resumeOn,
    priority,
    notify: flags.notify,
    folder: flags.copy ? await carryFolder(session) : undefined,
  };
}

export async function createJob(
  session: Session,
  words: readonly string[],
  flags: SubmitFlags,
): Promise<Created<Job>> {
  return createOnce(session.client.jobs, await requestFrom(session, words, flags), flags.idempotencyKey);
}

export async function submit(session: Session, words: string[], flags: SubmitFlags): Promise<void> {
  const { clock, print, hint } = session;
  if (flags.sweep !== undefined)
    return submitSweep(session, await requestFrom(session, words, flags), flags.sweep, flags.idempotencyKey);
  const { item: job, isRepeat } = await createJob(session, words, flags);
  print(job, () => jobReport(isRepeat ? 'This key has already submitted' : 'Submitted', job, clock));
  if (job.command ?? job.image) hint(`To follow it: leasehold jobs logs --follow ${shortId(job.id)}`);
  else if (job.status === 'queued') hint('It starts once there is room. To watch: leasehold events --follow');
}

const REMEDIES = {
  command: 'Start "leasehold agent" on a host, or give an --image if the site has Kubernetes',
  image: 'Start "leasehold driver kubernetes", or leave out --image to run on a host with an agent',
};

/** Narrows a selector to the providers whose driver can run this work, and refuses if there are none. */
export async function selectorForWork(
  { client }: Session,
  work: Pick<WorkRequest, 'image'>,
  where?: string,
): Promise<string> {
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
