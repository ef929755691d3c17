import type { Job } from '../../client/index.ts';
import { RECLAIM_ACTIONS, RESUME_PLACES } from '../../model/job.ts';
import { jobReport } from '../display/job.ts';
import { flag } from '../flags/flag.ts';
import { type HoldingFlags, holdingFlags, holdingFrom } from '../flags/holding.ts';
import { type DemandFlags, demandFlags, demandFrom } from '../flags/reservation.ts';
import { duration, integer, once, oneOf } from '../flags/values.ts';
import { findLease } from '../lookup.ts';
import type { Session } from '../session.ts';
import type { AddCommand } from './group.ts';

interface SubmitFlags extends DemandFlags, HoldingFlags {
  readonly lease?: string;
  readonly for?: string;
  readonly notice?: string;
  readonly minRun?: string;
  readonly onReclaim?: Job['onReclaim'];
  readonly resumeOn?: Job['resumeOn'];
  readonly priority?: number;
}

export function addJobSubmit(add: AddCommand): void {
  add({
    usage: 'submit',
    description: 'ask for idle capacity, until a lease needs it back',
    flags: [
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
    ],
    examples: [
      'leasehold jobs submit --gpus 1 --cpus 8 --memory 32Gi --name sweep',
      'leasehold jobs submit --count 2 --where model=A100 --for 6h --notice 5m --on-reclaim requeue',
      'leasehold jobs submit --lease pretrain --gpus 4',
    ],
    run: submit,
  });
}

async function submit(session: Session, flags: SubmitFlags): Promise<void> {
  const { client, clock, print, hint } = session;
  const { notice, minRun, onReclaim, resumeOn, priority, idempotencyKey } = flags;
  const job = await client.jobs.create(
    {
      ...holdingFrom(flags),
      ...demandFrom(flags),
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
  print(job, () => jobReport('Submitted', job, clock));
  if (job.status === 'queued') hint('It starts once there is room. To watch: leasehold events --follow');
}
