import { type Command, Option } from 'commander';
import type { Lease, LeaseRequest, Problem } from '../../client/index.ts';
import { atLeast, duration, flag, once } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { leaseReport } from '../display/lease.ts';
import { shortId } from '../display/title.ts';
import { BAG_NOTES, type BagFlags, bagFlags, reservationsFrom } from '../flags/bag.ts';
import { type HoldingFlags, holdingFlags, holdingFrom } from '../flags/holding.ts';
import { type IdleFlags, idleFlags, idleFrom } from '../flags/idle.ts';
import { type OverrideFlags, overrideFlag } from '../flags/limits.ts';
import { isRepeated, type RepeatFlags, repeatFlags } from '../flags/repeat.ts';
import { type SearchFlags, searchFlags, windowFrom } from '../flags/search.ts';
import { TIME_NOTES } from '../flags/time.ts';
import { type WindowFlags, warnBeforeFlag, windowFlags } from '../flags/window.ts';
import { advising, lengthOf } from '../no-room.ts';
import { retyped, without } from '../retype.ts';
import type { Session } from '../session.ts';
import { bookChosenOffer, bookNumberedOffer } from './book-offer.ts';
import { bookSeries } from './book-series.ts';
import { commandsOf } from './group.ts';

const OFFER_NOTES = `With --for and no --start, it shows the first offers and asks which to book. A script
is not asked, and gets the first, which may be days away: --start now means now or never.`;

interface BookFlags
  extends WindowFlags,
    SearchFlags,
    RepeatFlags,
    BagFlags,
    IdleFlags,
    HoldingFlags,
    OverrideFlags {
  readonly offer?: number;
  readonly yes?: boolean;
  readonly hold?: string;
}

export function addBookCommand(program: Command, terminal: Terminal): void {
  const add = commandsOf(program, terminal);
  add({
    usage: 'book',
    description: 'book hosts, slices of hosts or a mixed bag, whole or not at all',
    flags: [
      ...bagFlags(),
      ...windowFlags('when it starts, or "earliest" (default: see below)'),
      ...searchFlags(),
      flag('--offer <number>', 'take this offer without asking', once(atLeast(1))).conflicts([
        'start',
        'end',
        'untilReleased',
        'yes',
      ]),
      new Option('-y, --yes', 'take the first offer without asking'),
      flag('--hold <duration>', 'only hold it, and let go unless confirmed within this time', once(duration)),
      ...repeatFlags(),
      warnBeforeFlag(),
      ...idleFlags(),
      ...holdingFlags(),
      overrideFlag(),
    ],
    notes: [OFFER_NOTES, BAG_NOTES, TIME_NOTES].join('\n\n'),
    examples: [
      '# Eight GPUs with their share of cores and memory, at a time that you choose from the offers',
      'leasehold book --gpus 8 --where model=A100 --for 3d',
      '# Two whole hosts',
      'leasehold book --count 2 --where model=H100 --start "tomorrow 9:00" --for 3d --name pretrain',
      '# Four slices, each from one host',
      'leasehold book --count 4 --cpus 8 --memory 32Gi --start "friday 9am" --end 5pm',
      '# A mixed bag',
      'leasehold book -r "2 hosts where model=H100" -r "4 x cpu=8,memory=32Gi" -r storage=20Ti --for 8h',
      '# Every Tuesday for ten weeks',
      'leasehold book --count 4 --start "tuesday 9:00" --for 3h --repeat weekly --times 10 --name lab',
      '# A GPU for as long as you keep renewing it',
      'leasehold book --gpus 1 --until-released --renew-within 10m',
    ],
    run: book,
  });
}

function requestFrom({ clock }: Session, flags: BookFlags): LeaseRequest {
  return {
    ...holdingFrom(flags),
    ...windowFrom(flags, clock, flags.for === undefined || flags.repeat ? 'now' : 'earliest'),
    reservations: reservationsFrom(flags),
    holdFor: flags.hold,
    warnBefore: flags.warnBefore,
    overrideLimits: flags.overrideLimits,
    ...idleFrom(flags),
  };
}

async function place(session: Session, request: LeaseRequest, flags: BookFlags): Promise<Lease> {
  const { client, terminal, json } = session;
  const create = (body: LeaseRequest): Promise<Lease> =>
    client.leases.create(body, { idempotencyKey: flags.idempotencyKey });
  if (flags.start !== undefined || request.duration === undefined) return create(request);
  const search = { request: { ...request, duration: request.duration }, create };
  // With no offer, the refusal of the request as it stands says why.
  if (flags.offer) return (await bookNumberedOffer(session, search, flags.offer)) ?? create(request);
  if (flags.yes || json || !terminal.interactive) return create(request);
  return (await bookChosenOffer(session, search)) ?? create(request);
}

function waysToBook(
  { command, clock }: Session,
  request: LeaseRequest,
  { earliestStart }: Problem,
): string[] {
  if (!earliestStart) return [];
  const search = without('--not-before', '--not-after', '--offer', '--yes');
  const window = {
    '--end': undefined,
    '--start': clock.typed(earliestStart),
    '--for': lengthOf(request, clock),
  };
  return [`To book it then: ${retyped(command, { ...search, ...window })}`];
}

async function book(session: Session, flags: BookFlags): Promise<void> {
  const { clock, print, hint } = session;
  const request = requestFrom(session, flags);
  if (isRepeated(flags)) return bookSeries(session, request, flags);
  const lease = await advising(session, place(session, request, flags), (problem) =>
    waysToBook(session, request, problem),
  );
  print(lease, () => leaseReport('Booked', lease, clock));
  const duty = nextDuty(lease);
  if (duty) hint(`To keep it: leasehold leases ${duty} ${shortId(lease.id)}`);
}

function nextDuty({ status, renewBy }: Lease): string | null {
  if (status === 'held') return 'confirm';
  return renewBy === null ? null : 'renew';
}
