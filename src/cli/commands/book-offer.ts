import type { Lease, LeaseRequest, Offer } from '../../client/index.ts';
import { Clock, secondsOf } from '../../terminal/clock.ts';
import { Failure } from '../../terminal/failure.ts';
import { counted } from '../../terminal/text.ts';
import { offerLines } from '../display/forecast.ts';
import { isNoRoom } from '../no-room.ts';
import type { Session } from '../session.ts';

const OFFERS_SHOWN = 5;

/** A request for the earliest start, and how to send it, or one like it. */
interface Search {
  readonly request: LeaseRequest & { readonly duration: string };
  create(request: LeaseRequest): Promise<Lease>;
}

async function offersFor({ client }: Session, { request }: Search, limit: number): Promise<Offer[]> {
  const { reservations, duration, notBefore, notAfter, project, overrideLimits } = request;
  return (
    await client.offers({ reservations, duration, notBefore, notAfter, project, overrideLimits, limit })
  ).items;
}

/** An offer whose start went by while the person thought it over still gets its full length. */
function take({ terminal }: Session, { request, create }: Search, offer: Offer): Promise<Lease> {
  const start = secondsOf(offer.start) <= terminal.now() ? 'now' : offer.start;
  return create({ ...request, start, notBefore: undefined, notAfter: undefined });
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

/** Shows the offers and books the one that the person chooses. Null if there are none. */
export async function bookChosenOffer(session: Session, search: Search): Promise<Lease | null> {
  for (;;) {
    const offers = await offersFor(session, search, OFFERS_SHOWN);
    if (offers.length === 0) return null;
    const offer = await choose(session, offers);
    try {
      return await take(session, search, offer);
    } catch (error) {
      if (!isNoRoom(error)) throw error;
      session.hint('That offer has gone in the meantime. Looking again.');
      session.hint('');
    }
  }
}

/** Books an offer by its number, from 1. Null if there are none at all. */
export async function bookNumberedOffer(
  session: Session,
  search: Search,
  number: number,
): Promise<Lease | null> {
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
