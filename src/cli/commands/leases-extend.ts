import { Option } from 'commander';
import type { Lease } from '../../client/index.ts';
import { formatDuration, parseDuration } from '../../model/time/durations.ts';
import { formatInstant } from '../../model/time/instants.ts';
import { type Clock, secondsOf } from '../../terminal/clock.ts';
import { Failure, usageFailure } from '../../terminal/failure.ts';
import { duration, flag, once } from '../../terminal/flags.ts';
import { leaseReport } from '../display/lease.ts';
import { titleOf } from '../display/title.ts';
import { type OverrideFlags, overrideFlag } from '../flags/limits.ts';
import { timeOf } from '../flags/time.ts';
import { findLease } from '../lookup.ts';
import { advising, isNoRoom, waysToChange } from '../no-room.ts';
import type { Session } from '../session.ts';
import type { AddCommand } from './group.ts';

interface ExtendFlags extends OverrideFlags {
  readonly by?: string;
  readonly until?: string;
  readonly orLatest?: boolean;
}

export function addLeaseExtend(add: AddCommand): void {
  add({
    usage: 'extend <lease>',
    description: 'give a lease a later end',
    flags: [
      flag('--by <duration>', 'how much longer', once(duration)).conflicts('until'),
      flag('--until <time>', 'the new end; 6pm or friday is the first one after the present end'),
      new Option('--or-latest', 'if that does not fit, go to the latest end that does'),
      overrideFlag(),
    ],
    examples: [
      'leasehold leases extend pretrain --by 2h',
      'leasehold leases extend pretrain --until "friday 18:00" --or-latest',
    ],
    run: extend,
  });
}

function askedEnd(present: number, flags: ExtendFlags, clock: Clock): number {
  const end = flags.by
    ? present + parseDuration(flags.by)
    : timeOf('--until', flags.until, clock, present)?.seconds;
  if (end === undefined) throw usageFailure('Say how far, with --by (such as --by 2h) or --until.');
  if (end > present) return end;
  throw usageFailure(
    `It already lasts until ${clock.withZone(present)}. To shorten it, use "leases edit --end".`,
  );
}

async function extend(session: Session, key: string, flags: ExtendFlags): Promise<void> {
  const { client, clock } = session;
  const before = await findLease(session, key);
  if (before.end === null)
    throw new Failure('conflict', `${titleOf(before)} has no end: it lasts until released.`);
  const present = secondsOf(before.end);
  const asked = askedEnd(present, flags, clock);
  const extendTo = (end: number): Promise<Lease> =>
    client.leases
      .update(
        before.id,
        { end: formatInstant(end), overrideLimits: flags.overrideLimits },
        { ifMatch: before.version },
      )
      .catch((error) => {
        const latest =
          flags.orLatest && isNoRoom(error) ? secondsOf(error.problem.latestEnd ?? present) : present;
        if (latest <= present || latest >= end) throw error;
        return extendTo(latest);
      });
  const lease = await advising(session, extendTo(asked), (problem) =>
    waysToChange(before, formatDuration(asked - secondsOf(before.start)), problem, session),
  );
  session.print(lease, () => leaseReport('Extended', lease, clock));
  if (lease.end !== formatInstant(asked))
    session.hint(`That is the latest end that fits. You asked for ${clock.withZone(asked)}.`);
}
