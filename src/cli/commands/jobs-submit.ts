import type { Option } from 'commander';
import type { Job } from '../../client/index.ts';
import { RECLAIM_ACTIONS, RESUME_PLACES } from '../../model/job.ts';
import { duration, flag, integer, once, oneOf } from '../../terminal/flags.ts';
import { jobReport } from '../display/job.ts';
import { shortId } from '../display/title.ts';
import { type HoldingFlags, holdingFlags, holdingFrom } from '../flags/holding.ts';
import { type DemandFlags, demandFlags, demandFrom } from '../flags/reservation.ts';
import { type WorkFlags, workFlags, workFrom } from '../flags/work.ts';
import { findLease } from '../lookup.ts';
import { runnersOf } from '../runners.ts';
import type { Session } from '../session.ts';
import type { AddCommand } from './group.ts';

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
      ...(work && { ...work, where: await runnersOf(session, work, flags.where) }),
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
