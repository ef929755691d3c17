import { compareScores } from '../../model/lists.ts';
import type { Schedule } from '../state/schedule.ts';
import { type Ask, endOn } from './ask.ts';
import { cells, delay, disturbance, fragments, type Prospect, packing } from './calendar-scorers.ts';
import type { Candidates, ProviderScores } from './candidates.ts';
import { bestFitOn, firstShortage, readyAtOn } from './fits.ts';
import type { Trial } from './trial.ts';

/** How many more providers than it needs a slice compares, to find one that is partly used. */
const PACKING_LOOKAHEAD = 48;
/** How many providers whose jobs would be disturbed are compared before the least bad will do. */
const DISTURBANCE_LOOKAHEAD = 1024;

export interface Ranked extends Prospect {
  readonly score: readonly number[];
  readonly isPrompt: boolean;
  /** No job delays it, and it disturbs none. */
  readonly isClear: boolean;
}

/** Each scorer decides only between providers that tie on all those before it. */
function ranked(prospect: Prospect, { preference, scarcity, rarity, size }: ProviderScores): Ranked {
  const [late, victims] = [delay(prospect), disturbance(prospect)];
  const score = [
    preference,
    late,
    scarcity,
    victims,
    cells(prospect),
    fragments(prospect),
    packing(prospect),
    rarity,
    size,
  ];
  return { score, isPrompt: late === 0, isClear: late === 0 && victims === 0, ...prospect };
}

function* unsorted(trial: Trial, ask: Ask, candidates: Candidates): Generator<Ranked> {
  const hasRoom = (schedule: Schedule): boolean => firstShortage(trial, ask, schedule) === Infinity;
  for (const { scores, schedules } of candidates.tiers) {
    // Slices always start from the same end, which is what packs them.
    const roomy = ask.reservation.resources ? filtered(schedules, hasRoom) : trial.scan(schedules, hasRoom);
    for (const schedule of roomy) {
      const allocation = bestFitOn(trial, ask, schedule, { copy: 0 });
      if (!allocation) continue;
      const readyAt = readyAtOn(trial, ask, allocation);
      yield ranked({ schedule, allocation, start: ask.start, end: endOn(ask, schedule), readyAt }, scores);
    }
  }
}

function* filtered<T>(items: readonly T[], keeps: (item: T) => boolean): Generator<T> {
  for (const item of items) if (keeps(item)) yield item;
}

/**
 * The providers with room for a copy, best first. It scans only until it has `wanted` good ones, sorts
 * what it has seen, and holds back the worse ones in case more are asked for and better ones turn up.
 */
export function* bestFirst(
  trial: Trial,
  ask: Ask,
  candidates: Candidates,
  wanted = ask.seats.length,
): Generator<Ranked> {
  const enough = wanted + (ask.reservation.resources ? PACKING_LOOKAHEAD : 0);
  const seen: Ranked[] = [];
  const sort = (): Ranked[] => seen.sort((a, b) => compareScores(a.score, b.score));
  let [clear, prompt] = [0, 0];
  for (const each of unsorted(trial, ask, candidates)) {
    seen.push(each);
    clear += Number(each.isClear);
    prompt += Number(each.isPrompt);
    if (clear < enough && prompt < enough + DISTURBANCE_LOOKAHEAD) continue;
    const isGood = ({ isClear, isPrompt }: Ranked): boolean => (clear >= enough ? isClear : isPrompt);
    yield* seen.splice(0, sort().findLastIndex(isGood) + 1);
    [clear, prompt] = [0, seen.filter(({ isPrompt }) => isPrompt).length];
  }
  yield* sort();
}

/** A ranking that is worked out as far as it is read. */
export class Ranking {
  private readonly known: Schedule[] = [];
  private readonly rest: Iterator<Ranked>;

  constructor(trial: Trial, ask: Ask, candidates: Candidates) {
    this.rest = bestFirst(trial, ask, candidates);
  }

  at(rank: number): Schedule | undefined {
    while (this.known.length <= rank) {
      const next = this.rest.next();
      if (next.done) return undefined;
      this.known.push(next.value.schedule);
    }
    return this.known[rank];
  }
}
