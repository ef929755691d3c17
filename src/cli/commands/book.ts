import { type Command, Option } from 'commander';
import type { Lease, LeaseRequest, Offer, Problem } from '../../client/index.ts';
import { isOpenLease, isTentative } from '../../model/lease-status.ts';
import { parseDuration } from '../../model/time/durations.ts';
import { USUAL_MOVE_UP } from '../../model/waitlist.ts';
import { Clock, secondsOf } from '../../terminal/clock.ts';
import { Failure } from '../../terminal/failure.ts';
import { atLeast, duration, flag, once } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { counted } from '../../terminal/text.ts';
import { commandAdder } from '../command-tree.ts';
import { confirmDisplacing, type DisplaceFlags, displaceFlag } from '../displace.ts';
import { offerLines } from '../display/forecast.ts';
import { leaseReport } from '../display/lease.ts';
import { bookedSeriesReport } from '../display/series.ts';
import { shortId, titleOf } from '../display/values.ts';
import {
  type HoldingFlags,
  holdingFlags,
  holdingFrom,
  type OverrideFlags,
  overrideFlag,
  type ReasonFlags,
  reasonFlag,
  type UserFlags,
  userFlag,
} from '../flags/holding.ts';
import { type LeaseOptionFlags, leaseOptionFlags, leaseOptionsFrom } from '../flags/lease-options.ts';
import { isRepeated, type RepeatFlags, repeatFlags, repeatFrom } from '../flags/repeat.ts';
import { RESERVE_NOTES, type ReserveFlags, reservationsFrom, reserveFlags } from '../flags/reserve.ts';
import { TIME_NOTES } from '../flags/time.ts';
import { isForWaitlist, suggestWaiting, type WaitlistFlags, waitlistFlags } from '../flags/waitlist.ts';
import { type SearchFlags, searchFlags, type WindowFlags, windowFlags, windowFrom } from '../flags/window.ts';
import { type Created, createOnce, type Session } from '../session.ts';
import { isCapacityRefusal, lengthOf, retypeCommand, without, withSuggestions } from '../suggestions.ts';
import { joinWaitlist } from './waitlist.ts';

const OFFER_NOTES = `With --for and no --start, it shows the first offers and asks which to book. A script
is not asked, and gets the first, which may be days away: --start now means now or never.`;

const ALREADY_BOOKED = 'This key has already booked';

type Booking = Created<Lease>;

interface BookFlags
  extends WindowFlags,
    SearchFlags,
    RepeatFlags,
    ReserveFlags,
    LeaseOptionFlags,
    HoldingFlags,
    UserFlags,
    WaitlistFlags,
    DisplaceFlags,
    ReasonFlags,
    OverrideFlags {
  readonly offer?: number;
  readonly yes?: boolean;
  readonly hold?: string;
}

export function addBookCommand(program: Command, terminal: Terminal): void {
  const add = commandAdder(program, terminal);
  add({
    usage: 'book',
    description: 'book hosts, slices of hosts or a mixed bag, whole or not at all',
    flags: [
      ...reserveFlags(),
      ...windowFlags('when it starts, or "earliest" (default: see below)'),
      ...searchFlags(),
      flag('--offer <number>', 'take this offer without asking', once(atLeast(1))).conflicts([
        'start',
        'end',
        'untilReleased',
        'yes',
      ]),
      new Option('-y, --yes', 'take the first offer, or displace, without asking'),
      flag('--hold <duration>', 'only hold it, and let go unless confirmed within this time', once(duration)),
      ...repeatFlags(),
      ...leaseOptionFlags(),
      ...holdingFlags(),
      userFlag(),
      overrideFlag(),
      ...waitlistFlags('offer', 'repeat', 'displace'),
      displaceFlag('with --reason: cancel the pending leases in its way').conflicts([
        'offer',
        'repeat',
        'hold',
      ]),
      reasonFlag().conflicts('repeat'),
    ],
    notes: [OFFER_NOTES, RESERVE_NOTES, TIME_NOTES].join('\n\n'),
    examples: [
      '# Eight GPUs with their share of cores and memory, at a time that you choose from the offers',
      'leasehold book --gpus 8 --where model=A100 --for 3d',
      '# Two whole hosts',
      'leasehold book --count 2 --where model=H100 --start "tomorrow 9:00" --for 3d --name pretrain',
      '# Four slices, each from one host',
      'leasehold book --count 4 --cpus 8 --memory 32Gi --start "friday 9am" --end 5pm',
      '# A mixed bag',
      'leasehold book -r "2 hosts where model=H100" -r "4 x cpu=8,memory=32Gi" -r storage=20Ti --for 8h',
      '# This very window, as soon as there is room or someone approves it',
      'leasehold book --gpus 8 --start "monday 9:00" --for 3d --waitlist',
      '# The earliest start that there is, and an earlier one if it opens',
      'leasehold book --gpus 8 --start earliest --for 4h --move-up 30m',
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
    user: flags.user,
    ...windowFrom(
      flags,
      clock,
      flags.for === undefined || flags.repeat || flags.displace ? 'now' : 'earliest',
    ),
    reservations: reservationsFrom(flags),
    holdFor: flags.hold,
    overrideLimits: flags.overrideLimits,
    displace: flags.displace,
    reason: flags.reason,
    ...leaseOptionsFrom(flags),
  };
}

async function place(session: Session, request: LeaseRequest, flags: BookFlags): Promise<Booking> {
  const { client, terminal, json } = session;
  const create = (body: LeaseRequest): Promise<Booking> =>
    createOnce(client.leases, body, flags.idempotencyKey);
  if (flags.displace) await confirmDisplacing(session, request, flags);
  if (flags.start !== undefined || flags.displace || request.duration === undefined) return create(request);
  const search = { request: { ...request, duration: request.duration }, create };
  // If there is no offer, the request is sent as it is, so that the server's refusal says why.
  if (flags.offer) return (await bookNumberedOffer(session, search, flags.offer)) ?? create(request);
  if (flags.yes || json || !terminal.interactive) return create(request);
  return (await bookChosenOffer(session, search)) ?? create(request);
}

function suggestBooking(
  { command, clock }: Session,
  request: LeaseRequest,
  { earliestStart }: Problem,
): string[] {
  if (!earliestStart) return [];
  const search = without(
    '--not-before',
    '--not-after',
    '--offer',
    '--yes',
    '--waitlist',
    '--message',
    '--displace',
  );
  const window = {
    '--end': undefined,
    '--start': clock.typed(earliestStart),
    '--for': lengthOf(request, clock),
  };
  return [`To book it then: ${retypeCommand(command, { ...search, ...window })}`];
}

async function book(session: Session, flags: BookFlags): Promise<void> {
  const { clock, print, hint } = session;
  const request = requestFrom(session, flags);
  const suggest = (problem: Problem): string[] => [
    ...suggestBooking(session, request, problem),
    ...suggestWaiting(session, request, problem, 'book'),
  ];
  const isWaiting = isForWaitlist(flags, request.start);
  if (isRepeated(flags)) return bookSeries(session, request, flags);
  if (isWaiting) {
    const entry = { ...request, message: flags.message };
    return withSuggestions(session, joinWaitlist(session, entry, 'Booked', flags.idempotencyKey), suggest);
  }
  const { item: lease, isRepeat } = await withSuggestions(session, place(session, request, flags), suggest);
  print(lease, () => leaseReport(isRepeat ? ALREADY_BOOKED : 'Booked', lease, clock));
  const verb = verbThatKeeps(lease);
  if (verb) hint(`To keep it: leasehold leases ${verb} ${shortId(lease.id)}`);
  if (!verb && couldMoveUp(request, lease, clock))
    hint(
      `To move up if an earlier start opens: leasehold leases edit ${shortId(lease.id)} --move-up ${USUAL_MOVE_UP}`,
    );
}

function couldMoveUp(
  request: LeaseRequest,
  { status, start, notBefore, moveUp }: Lease,
  clock: Clock,
): boolean {
  // A lease that was booked from an offer does not keep --not-before, so it would move past that.
  if (request.start !== 'earliest' || (request.notBefore !== undefined && notBefore === null)) return false;
  const first = Math.max(clock.now + parseDuration(USUAL_MOVE_UP), secondsOf(notBefore ?? clock.now));
  return status === 'pending' && moveUp === null && secondsOf(start) > first;
}

function verbThatKeeps({ status, renewBy }: Lease): string | null {
  if (isTentative({ status })) return 'confirm';
  return renewBy === null || !isOpenLease({ status }) ? null : 'renew';
}

/** Runs `book --repeat`. `lease` is the lease that the other flags ask for. */
async function bookSeries(
  session: Session,
  lease: LeaseRequest,
  flags: RepeatFlags & { readonly idempotencyKey?: string },
): Promise<void> {
  const { client, clock, command, print, hint } = session;
  const start = lease.start === 'now' ? clock.now : secondsOf(lease.start);
  const request = { ...lease, ...repeatFrom(flags, clock, start), keepLocalEnd: lease.end !== undefined };
  const booking = createOnce(client.series, request, flags.idempotencyKey);
  const { item: series, isRepeat } = await withSuggestions(session, booking, () =>
    flags.skipConflicts ? [] : [`To book any that fit: ${retypeCommand(command, {})} --skip-conflicts`],
  );
  print(series, () =>
    isRepeat
      ? `${ALREADY_BOOKED} the series ${titleOf(series)}. It is ${series.status}.`
      : bookedSeriesReport(series, clock),
  );
  if (lease.holdFor && !isRepeat) hint(`To keep it: leasehold series confirm ${shortId(series.id)}`);
}

const OFFERS_SHOWN = 5;

/** A request for the earliest start, with the function that sends a request. */
interface Search {
  readonly request: LeaseRequest & { readonly duration: string };
  create(request: LeaseRequest): Promise<Booking>;
}

async function offersFor({ client }: Session, { request }: Search, limit: number): Promise<Offer[]> {
  const { reservations, duration, notBefore, notAfter, project, user, overrideLimits } = request;
  return (
    await client.offers({ reservations, duration, notBefore, notAfter, project, user, overrideLimits, limit })
  ).items;
}

/**
 * Books an offer. If its start passed while the person was choosing, the lease starts now and keeps its full
 * length.
 */
function take({ terminal }: Session, { request, create }: Search, offer: Offer): Promise<Booking> {
  const start = secondsOf(offer.start) <= terminal.now() ? 'now' : offer.start;
  const notBefore = request.moveUp ? request.notBefore : undefined;
  return create({ ...request, start, notBefore, notAfter: undefined });
}

async function choose({ terminal, hint, clock }: Session, offers: readonly Offer[]): Promise<Offer> {
  const current = new Clock(terminal.now(), clock.timeZone);
  for (const line of [...offerLines(offers, current), '']) hint(line);
  const question =
    offers.length === 1 ? 'Book it? [y/N]' : `Book which? [1-${offers.length}, or Enter for none]`;
  for (;;) {
    const answer = await terminal.ask(question);
    if (/^(no?|none|q|quit)?$/i.test(answer)) throw new Failure('conflict', 'Nothing was booked.');
    const offer = offers[offers.length === 1 && /^y(es)?$/i.test(answer) ? 0 : Number(answer) - 1];
    if (offer) return offer;
  }
}

/** Shows the offers and books the one that the person chooses. Returns null if there are none. */
async function bookChosenOffer(session: Session, search: Search): Promise<Booking | null> {
  for (;;) {
    const offers = await offersFor(session, search, OFFERS_SHOWN);
    if (offers.length === 0) return null;
    const offer = await choose(session, offers);
    try {
      return await take(session, search, offer);
    } catch (error) {
      if (!isCapacityRefusal(error)) throw error;
      session.hint('That offer has gone in the meantime. Looking again.');
      session.hint('');
    }
  }
}

/** Books an offer by its number, counted from 1. Returns null if there are no offers at all. */
async function bookNumberedOffer(session: Session, search: Search, number: number): Promise<Booking | null> {
  const offers = await offersFor(session, search, number);
  const offer = offers[number - 1];
  if (offer) return take(session, search, offer);
  if (offers.length === 0) return null;
  const lines = [
    `--offer: it has only ${counted(offers.length, 'offer')}.`,
    '',
    ...offerLines(offers, session.clock),
  ];
  throw new Failure('no-capacity', lines.join('\n'));
}
