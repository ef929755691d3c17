import { sortedBy } from '../../model/values/lists.ts';
import type { Schedule } from '../state/schedule.ts';
import type { Ask } from './ask.ts';
import type { Breach } from './breach.ts';
import { type Candidates, candidatesFor } from './candidates.ts';
import { placeByEjecting } from './moves/eject.ts';
import { HostSwaps } from './moves/host-swaps.ts';
import { placeByItemSwaps } from './moves/item-swaps.ts';
import { rearrange } from './moves/rearrange.ts';
import { findShortage, type Shortage } from './moves/shortage.ts';
import { needOf } from './openness.ts';
import { Relations } from './relations.ts';
import { domainsOf, fillPlainly, placeOn, placePlainly, search } from './search.ts';
import type { Trial } from './trial.ts';

/** How long to go back on earlier choices before moving anything. */
const PLAIN_BUDGET = 4000;
/** With more candidates than this for each copy, counting them all costs more than a round of swaps. */
const CANDIDATES_WORTH_COUNTING = 64;

/** Why asks were not placed. */
export interface Miss {
  /** Nothing could have placed them. Otherwise the search ran out of budget. */
  readonly exhaustive: boolean;
  /** The first that found no room. */
  readonly ask: Ask;
  readonly shortage: Shortage | null;
  /** Providers that are not candidates, but whose bookings had a say. */
  readonly neighbours: ReadonlySet<Schedule>;
  /** There was room, and a limit is in the way. */
  readonly breach?: Breach;
  /** Some copy could have gone where that limit does not bind, had there been room there. */
  readonly hasWayRound?: boolean;
}

function mostConstrainedFirst(asks: readonly Ask[]): readonly Ask[] {
  if (asks.length === 1) return asks;
  return sortedBy(asks, ({ keeps, items, candidates }) => [
    Number(!keeps),
    Number(!items),
    candidates.all.length,
  ]);
}

/** Each copy that has no plain place gets one by the first kind of move that works, the gentlest first. */
function fillByMoves(trial: Trial, ask: Ask, domain: Candidates): boolean {
  const placed = ask.keeps === 'home' ? 0 : fillPlainly(trial, ask, domain);
  const hosts = new HostSwaps(trial, ask, domain);
  return ask.seats.slice(placed).every((seat, index) => {
    const one = { ...ask, seats: [seat] };
    if (!ask.reservation.resources) return hosts.place(one) || placeByEjecting(trial, one, domain);
    const fitsInRoomLeft = index > 0 && domain.all.some((schedule) => placeOn(trial, one, schedule));
    return (
      fitsInRoomLeft ||
      placeByItemSwaps(trial, one, domain) ||
      placeByEjecting(trial, one, domain) ||
      hosts.place(one)
    );
  });
}

/** Tries swaps before counting, where that is cheaper, and gives up at the first host that cannot be cleared. */
function placeHastily(trial: Trial, ask: Ask): boolean {
  const { candidates, seats, reservation } = ask;
  const isWorthCounting =
    candidates.all.length <= CANDIDATES_WORTH_COUNTING * seats.length || trial.lookAheadSeconds > 0;
  if (isWorthCounting || reservation.resources || reservation.together !== undefined) return false;
  const mark = trial.mark();
  const hosts = new HostSwaps(trial, ask, candidates, 1);
  const rest = seats.slice(fillPlainly(trial, ask, candidates));
  if (rest.every((seat) => hosts.place({ ...ask, seats: [seat] }))) return true;
  trial.undoTo(mark);
  return false;
}

function placeByMoves(trial: Trial, ask: Ask): boolean {
  const mark = trial.mark();
  for (const domain of ask.keeps ? [ask.candidates] : domainsOf(trial, ask, new Relations(trial, ask))) {
    if (fillByMoves(trial, ask, domain)) return true;
    trial.undoTo(mark);
    if (trial.isOverBudget) break;
  }
  return false;
}

/** A copy that is tied to its provider is also one of those that its reservation's candidates must hold. */
function shortageAround(trial: Trial, ask: Ask): Shortage | null {
  const around = candidatesFor(
    trial.view.state.inventory,
    needOf(trial.view, ask.lease, ask.reservation),
    trial.ignored,
  );
  return ask.keeps && around.includes(ask.candidates) ? findShortage(trial, ask, around) : null;
}

/** Places the asks one by one, never going back. Returns the one that stopped it, and the proof if there is one. */
function placeInTurn(trial: Trial, asks: readonly Ask[]): Pick<Miss, 'ask' | 'shortage'> | null {
  for (const ask of asks) {
    if ((asks.length > 1 && placePlainly(trial, ask)) || placeHastily(trial, ask)) continue;
    const shortage = trial.isOverBudget ? null : findShortage(trial, ask);
    if (shortage) return { ask, shortage };
    if (!placeByMoves(trial, ask))
      return { ask, shortage: trial.isOverBudget ? null : shortageAround(trial, ask) };
  }
  return null;
}

/**
 * Places every ask, moving as little as it can: first with no move; then, unless counting shows that it
 * is hopeless, with a few moves for each copy; last by solving the whole neighbourhood anew. On a miss the
 * trial is as it was.
 */
export function arrange(trial: Trial, asks: readonly Ask[]): Miss | null {
  const ordered = mostConstrainedFirst(asks);
  if (search(trial, ordered, PLAIN_BUDGET) === 'placed') return null;
  const neighbours = new Set<Schedule>();
  if (!trial.view.policy.makeRoom)
    return { exhaustive: false, ask: ordered[0] as Ask, shortage: null, neighbours };
  const mark = trial.mark();
  const stop = placeInTurn(trial, ordered);
  if (!stop) return null;
  trial.undoTo(mark);
  if (stop.shortage) return { ...stop, exhaustive: true, neighbours };
  const outcome = trial.isOverBudget ? 'unknown' : rearrange(trial, ordered, neighbours);
  return outcome === 'placed' ? null : { ...stop, exhaustive: outcome === 'impossible', neighbours };
}
