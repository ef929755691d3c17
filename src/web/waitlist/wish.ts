// Turns a refused booking or change into the requests that wait for it, or that take the earliest start.
import type { LeasePatchRequest, LeaseRequest, Problem, WaitlistRequest } from '../../client/index.ts';
import { latestEndOfSooner, USUAL_MOVE_UP } from '../../model/waitlist.ts';
import { instantOf, type Period, secondsOf } from '../format/time.ts';

/** What the user asked for. `period` is the window that the lease would have had. */
export type Wish = { readonly period: Period } & (
  | { readonly booking: LeaseRequest }
  | { readonly lease: string; readonly change: LeasePatchRequest }
);

type Refused = Pick<Problem, 'waitlist' | 'earliestStart'>;

function bodyOf(wish: Wish): LeaseRequest | LeasePatchRequest {
  return 'booking' in wish ? wish.booking : wish.change;
}

type Search = Partial<Pick<LeaseRequest, 'notBefore' | 'notAfter' | 'moveUp'>>;

/** Returns the wish with the earliest start in place of its own. It keeps its length. */
function atEarliest(wish: Wish, search: Search): Wish {
  const seconds = wish.period.end - wish.period.start;
  const duration = seconds < Infinity ? `${seconds}s` : undefined;
  const window = { start: 'earliest', end: undefined, duration, ...search };
  return 'booking' in wish
    ? { ...wish, booking: { ...wish.booking, ...window } }
    : { ...wish, change: { ...wish.change, ...window } };
}

/** Returns the wish for the earliest start, which then moves up as far as the start that was asked for. */
export function movingUp(wish: Wish): Wish {
  const { start, moveUp } = bodyOf(wish);
  const notBefore = start === 'now' ? undefined : instantOf(wish.period.start);
  return atEarliest(wish, { notBefore, moveUp: moveUp ?? USUAL_MOVE_UP });
}

function entryOf(wish: Wish): WaitlistRequest {
  return 'booking' in wish ? wish.booking : { lease: wish.lease, change: wish.change };
}

/**
 * Returns the request that waits for a wish, or undefined if waiting would not help. A start of `now` would
 * lapse at once, so such a wish waits for any start that is sooner than the one it could have.
 */
export function waitingFor(wish: Wish, refused: Refused, now: number): WaitlistRequest | undefined {
  const { waitlist, earliestStart } = refused;
  if (!waitlist) return undefined;
  if (bodyOf(wish).start !== 'now') return entryOf(wish);
  if (!earliestStart) return entryOf(atEarliest(wish, {}));
  // Moving up waits for room too, and keeps a sure start meanwhile.
  if (waitlist === 'room') return undefined;
  const notAfter = latestEndOfSooner(secondsOf(earliestStart), wish.period.end - wish.period.start, now);
  return notAfter === null ? undefined : entryOf(atEarliest(wish, { notAfter: instantOf(notAfter) }));
}
