import { sortedBy } from '../../../model/values/lists.ts';
import type { Request } from '../../admission/request.ts';
import { arrange } from '../../placement/arrange.ts';
import type { Ask } from '../../placement/ask.ts';
import { placePlainly } from '../../placement/search.ts';
import type { Trial } from '../../placement/trial.ts';

function tryToPlace(trial: Trial, ask: Ask): boolean {
  return trial.isOverBudget ? placePlainly(trial, ask) : !arrange(trial, [ask]);
}

/** Places as many of an ask's copies as fit, and gives the ask for the rest, if any. */
function placeSome(trial: Trial, ask: Ask): Ask[] {
  const copies = [...new Set(ask.seats.map(({ copy }) => copy))];
  const forCopies = (from: number, to?: number): Ask => {
    const chosen = new Set(copies.slice(from, to));
    return { ...ask, seats: ask.seats.filter(({ copy }) => chosen.has(copy)) };
  };
  let [fitting, tooMany, place] = [0, copies.length + 1, (): void => {}];
  while (fitting + 1 < tooMany) {
    const guess = Math.floor((fitting + tooMany) / 2);
    const mark = trial.mark();
    if (tryToPlace(trial, forCopies(0, guess))) [fitting, place] = [guess, trial.undoTo(mark)];
    else tooMany = guess;
  }
  place();
  return fitting < copies.length ? [forCopies(fitting)] : [];
}

/**
 * Places what it can of a refused change to a lease whose copies stay where they are, and gives the asks
 * that are left. Such copies are not alike: that the first is blocked says nothing about the second.
 */
export function placeEachThatFits(trial: Trial, { approaches, most }: Request): Ask[] {
  const asks = approaches.slice(0, 1).flatMap((approach) => approach(trial, most));
  return sortedBy(asks, ({ keeps }) => [Number(!keeps)]).flatMap((ask) => placeSome(trial, ask));
}
