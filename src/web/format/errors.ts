// Puts errors and shortages of capacity into sentences for the user.
import {
  type FilterName,
  LeaseholdError,
  type Problem,
  type ReservationForecast,
  UnreachableError,
} from '../../client/index.ts';
import { sumBy } from '../../model/values/lists.ts';
import { Mistake, mistakesIn, problemText } from './causes.ts';
import { limitText } from './limits.ts';
import { listText, numberText } from './text.ts';
import type { Zone } from './zone.ts';

const INSTANT = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g;

/** Returns a message from the server as a sentence, with its times in the user's zone. */
export function localSentence(detail: string, zone: Zone): string {
  const local = detail.replace(INSTANT, (instant) =>
    Number.isNaN(Date.parse(instant)) ? instant : zone.dayAndTime(instant),
  );
  return /[.?!]$/.test(local) ? local : `${local}.`;
}

/** A change was sent, and no answer says whether it was made. The client wraps it in an `UnreachableError`. */
export class UnknownOutcomeError extends Error {}

export function isUnknownOutcome(error: unknown): boolean {
  return error instanceof UnreachableError && error.cause instanceof UnknownOutcomeError;
}

/** Returns a sentence that says what went wrong and what to do about it. */
export function errorText(error: unknown, zone: Zone): string {
  if (isUnknownOutcome(error))
    return 'The server did not confirm it, so it may have been saved. It is safe to try again.';
  if (error instanceof UnreachableError)
    return 'The server did not answer. Check your connection, then try again.';
  const mistakes = mistakesOf(error).map(({ message }) => localSentence(message, zone));
  if (mistakes.length > 0) return [...new Set(mistakes)].join(' ');
  if (isForLackOfRoom(error)) return refusalText(error.problem, zone);
  if (error instanceof LeaseholdError) return problemText(error.problem) ?? localSentence(error.detail, zone);
  return localSentence(error instanceof Error ? error.message : String(error), zone);
}

/** Returns the fields that an error blames, whether the page or the server found the mistake. */
export function mistakesOf(error: unknown): Mistake[] {
  if (error instanceof Mistake) return [error];
  return error instanceof LeaseholdError ? mistakesIn(error.problem) : [];
}

/** Whether a request was refused because the hosts, or a limit, leave no room for it. */
export function isForLackOfRoom(
  error: unknown,
): error is LeaseholdError & { code: 'no-capacity' | 'limit-exceeded' } {
  return error instanceof LeaseholdError && ['no-capacity', 'limit-exceeded'].includes(error.code);
}

export function isNotFound(error: unknown): boolean {
  return error instanceof LeaseholdError && error.code === 'not-found';
}

/**
 * The words that follow "3 are" for each filter that rejects providers. `selector` and `kind` have none,
 * because the user did not ask for the providers that they reject.
 */
const OBSTACLES: Partial<Record<FilterName, string>> = {
  status: 'down or draining',
  owner: 'kept for another project',
  size: 'too small',
  numa: 'without fitting NUMA cells',
  items: 'without the items that you named',
  maintenance: 'under maintenance',
  busy: 'already booked',
  jobs: 'lent to jobs that cannot leave in time',
  reach: 'out of reach of the rest',
  together: 'unlike the rest',
  apart: 'too like the rest',
  standby: 'needed for a standby',
};

const MAX_NAMED = 3;

/** Describes the rejected providers: `h1 and h2 are already booked`, or for many, `12 are already booked`. */
function obstacleTexts(
  { rejected, rejectedBy }: ReservationForecast,
  zone: Zone,
): {
  texts: string[];
  areNamed: boolean;
} {
  const obstacles = Object.entries(rejectedBy).filter(([filter]) => filter in OBSTACLES);
  const known = rejected.filter(({ filter }) => filter in OBSTACLES);
  const areNamed = known.length <= MAX_NAMED && known.length === sumBy(obstacles, ([, count]) => count);
  const texts = obstacles.map(([name, count]) => {
    const own = known.filter(({ filter }) => filter === name);
    const hosts = own.map(({ provider }) => provider);
    const when = count === 1 && own[0]?.at ? ` on ${zone.dayAndTime(own[0].at)}` : '';
    return `${areNamed ? listText(hosts) : numberText(count)} ${count === 1 ? 'is' : 'are'} ${OBSTACLES[name as FilterName]}${when}`;
  });
  return { texts, areNamed };
}

/** Explains why a reservation got too few copies. */
function shortageText(short: ReservationForecast, zone: Zone): string {
  const { requested, possible } = short;
  const { texts, areNamed } = obstacleTexts(short, zone);
  const room = `There is room for ${numberText(possible)} of the ${numberText(requested)} that you asked for`;
  if (texts.length === 0) return possible > 0 ? `${room}.` : 'No host matches what you asked for.';
  if (areNamed) return `${possible > 0 ? `${room}: ` : ''}${listText(texts)}.`;
  return possible > 0
    ? `${room}. Of the other hosts, ${listText(texts)}.`
    : `Of the hosts that match, ${listText(texts)}.`;
}

/** Explains a forecast that does not fit, or a refusal for lack of room. */
export function refusalText(
  { limit, reservations }: Partial<Pick<Problem, 'limit' | 'reservations'>>,
  zone: Zone,
): string {
  if (limit) return limitText(limit, zone);
  const short = reservations?.find(({ possible, requested }) => possible < requested);
  return short ? shortageText(short, zone) : 'The hosts that match cannot hold all of it.';
}
