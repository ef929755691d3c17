import type { Job } from '../../model/job.ts';
import { groupBy, sortedBy } from '../../model/values/lists.ts';
import { doomIn } from '../preemption/doom.ts';
import { displacedBy } from '../preemption/victims.ts';
import type { Schedule } from '../state/schedule.ts';
import { type Ask, endOn } from './ask.ts';
import {
  type CalendarScorer,
  cells,
  delay,
  disturbance,
  fragments,
  type Prospect,
  packing,
  precedence,
  waste,
} from './calendar-scorers.ts';
import type { Candidates, ProviderScores } from './candidates.ts';
import { bestFitOn, firstShortage, readyAtOn } from './fits.ts';
import type { Trial } from './trial.ts';

/** How many more providers than it needs a slice compares, to find one that is partly used. */
const PACKING_LOOKAHEAD = 48;
/** How many providers whose jobs would be disturbed are compared before the least bad will do. */
const DISTURBANCE_LOOKAHEAD = 1024;

export interface Ranked extends Prospect {
  readonly scores: ProviderScores;
}

function isPrompt({ readyAt, start }: Prospect): boolean {
  return readyAt === start;
}

function isClear(prospect: Prospect): boolean {
  return isPrompt(prospect) && prospect.victims.length === 0;
}

/** Each scorer decides only between providers that tie on all those before it. */
function scoreOf(prospect: Ranked, sharersOf: (job: Job) => number): number[] {
  const { preference, scarcity, ownership, rarity, size } = prospect.scores;
  const by = (scorer: CalendarScorer): number => scorer(prospect, sharersOf);
  const keepsGangTogether = -(prospect.victims[0]?.serial ?? 0);
  return [
    preference,
    by(delay),
    scarcity,
    by(disturbance),
    by(precedence),
    by(waste),
    keepsGangTogether,
    ownership,
    by(cells),
    by(fragments),
    by(packing),
    rarity,
    size,
  ];
}

function sorted(seen: readonly Ranked[], wanted: number): Ranked[] {
  const needingVictims = Math.max(1, wanted - seen.filter(isClear).length);
  const places = groupBy(
    seen.flatMap(({ victims }) => victims),
    (job) => job,
  );
  return sortedBy(seen, (prospect) =>
    scoreOf(prospect, (job) => Math.min(needingVictims, places.get(job)?.length ?? 1)),
  );
}

function* unsorted(trial: Trial, ask: Ask, candidates: Candidates): Generator<Ranked> {
  const hasRoom = (schedule: Schedule): boolean => firstShortage(trial, ask, schedule) === Infinity;
  const { start } = ask;
  const { now } = trial.view;
  const doom = doomIn(trial.view);
  for (const { scores, schedules } of candidates.tiers) {
    // Slices always start from the same end, which is what packs them.
    const roomy = ask.reservation.resources ? filtered(schedules, hasRoom) : trial.scan(schedules, hasRoom);
    for (const schedule of roomy) {
      const allocation = bestFitOn(trial, ask, schedule, { copy: 0 });
      if (!allocation) continue;
      const readyAt = readyAtOn(trial, ask, allocation);
      const victims =
        schedule.loans.size === 0
          ? []
          : displacedBy(
              { schedule, time: start, now, doom },
              schedule.shape.loadOf(allocation),
              allocation.whole === true,
            );
      yield { schedule, allocation, start, end: endOn(ask, schedule), readyAt, victims, scores };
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
  let seen: Ranked[] = [];
  let [clear, prompt] = [0, 0];
  for (const each of unsorted(trial, ask, candidates)) {
    seen.push(each);
    clear += Number(isClear(each));
    prompt += Number(isPrompt(each));
    if (clear < enough && prompt < enough + DISTURBANCE_LOOKAHEAD) continue;
    seen = sorted(seen, wanted);
    yield* seen.splice(0, seen.findLastIndex(clear >= enough ? isClear : isPrompt) + 1);
    [clear, prompt] = [0, seen.filter(isPrompt).length];
  }
  yield* sorted(seen, wanted);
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
