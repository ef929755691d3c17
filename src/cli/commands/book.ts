import type { Command } from 'commander';
import type { Lease, LeaseRequest } from '../../client/index.ts';
import { leaseReport } from '../display/lease.ts';
import { shortId } from '../display/title.ts';
import { usageFailure } from '../failure.ts';
import { flag } from '../flags/flag.ts';
import { type HoldingFlags, holdingFlags, holdingFrom } from '../flags/holding.ts';
import { demandFlags, type ReservationFlags, reservationsFrom, reserveFlag } from '../flags/reservation.ts';
import { TIME_NOTES, timeOf } from '../flags/time.ts';
import { duration, once } from '../flags/values.ts';
import { type WindowFlags, windowFlags } from '../flags/window.ts';
import type { Session } from '../session.ts';
import type { Terminal } from '../terminal.ts';
import type { Clock } from '../time/clock.ts';
import { commandsOf } from './group.ts';

interface BookFlags extends WindowFlags, ReservationFlags, HoldingFlags {
  readonly hold?: string;
}

export function addBookCommand(program: Command, terminal: Terminal): void {
  const add = commandsOf(program, terminal);
  add({
    usage: 'book',
    description: 'book hosts, slices of hosts or a mixed bag, whole or not at all',
    flags: [
      ...demandFlags(),
      reserveFlag(),
      ...windowFlags('when it starts (default: now)'),
      flag('--hold <duration>', 'only hold it, and let go unless confirmed within this time', once(duration)),
      ...holdingFlags(),
    ],
    notes: TIME_NOTES,
    examples: [
      '# Two whole hosts',
      'leasehold book --count 2 --where model=H100 --start "tomorrow 9:00" --for 3d --name pretrain',
      '# Four slices, each from one host',
      'leasehold book --count 4 --cpus 8 --memory 32Gi --start "friday 9am" --end 5pm',
      '# A mixed bag',
      'leasehold book -r "2 hosts where model=H100" -r "4 x cpu=8,memory=32Gi" -r storage=20Ti --for 8h',
      '# A GPU for as long as you keep renewing it',
      'leasehold book --gpus 1 --until-released --renew-within 10m',
    ],
    run: book,
  });
}

function windowFrom(flags: BookFlags, clock: Clock): Pick<LeaseRequest, 'start' | 'end' | 'duration'> {
  if (flags.end === undefined && flags.for === undefined && !flags.untilReleased) {
    throw usageFailure(
      'Say how long you need it, with --for (such as --for 8h) or --end (such as --end "friday 5pm").',
    );
  }
  if (flags.untilReleased && flags.renewWithin === undefined) {
    throw usageFailure(
      '--until-released needs --renew-within (such as 10m), so that a forgotten lease ends.',
    );
  }
  const start = timeOf('--start', flags.start ?? 'now', clock);
  const end = flags.untilReleased ? null : timeOf('--end', flags.end, clock, start.seconds)?.text;
  return { start: start.text, end, duration: flags.for };
}

async function book({ client, clock, print, hint }: Session, flags: BookFlags): Promise<void> {
  const lease = await client.leases.create(
    {
      ...holdingFrom(flags),
      ...windowFrom(flags, clock),
      reservations: reservationsFrom(flags),
      holdFor: flags.hold,
      warnBefore: flags.warnBefore,
    },
    { idempotencyKey: flags.idempotencyKey },
  );
  print(lease, () => leaseReport('Booked', lease, clock));
  const duty = nextDuty(lease);
  if (duty) hint(`To keep it: leasehold leases ${duty} ${shortId(lease.id)}`);
}

function nextDuty({ status, renewBy }: Lease): string | null {
  if (status === 'held') return 'confirm';
  return renewBy === null ? null : 'renew';
}
