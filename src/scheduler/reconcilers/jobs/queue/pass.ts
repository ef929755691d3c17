import type { Job } from '../../../../model/job.ts';
import type { Draft, View } from '../../../state/draft.ts';
import type { Schedule } from '../../../state/schedule.ts';
import { type Lane, laneKeyOf } from '../../../state/waiting.ts';
import { startRun } from '../../../transitions/job.ts';
import { placeJob } from '../gaps.ts';
import { backfill, openProviders, type Start } from './backfill.ts';
import { frontOf } from './heads.ts';
import { NO_HOLDS } from './holds.ts';
import { lanesAround } from './lanes.ts';
import { passing, recallOvertakers } from './overtaking.ts';
import { Plan } from './plan.ts';
import { completeTrades, mayTrade } from './trades.ts';
import { takeTurn } from './turns.ts';

function start(draft: Draft, { job, place }: Start, plan: Plan, isHead: boolean): 'started' {
  takeTurn(draft, job, isHead);
  const started = startRun(
    draft,
    job,
    place.allocations,
    place.expectedUntil,
    passing(job, plan.heads, place.heldFrom, draft.now),
  );
  if (mayTrade(draft, job)) completeTrades(draft, started);
  return 'started';
}

/** Starts the one job that comes first among those that can, or gives notice for a head. */
function step(draft: Draft, lanes: readonly Lane[]): 'started' | 'done' {
  const plan = new Plan(draft, lanes);
  const first = plan.next()?.entry.job;
  if (!first) return 'done';
  const firstPlace = placeJob(draft, first);
  if (firstPlace) return start(draft, { job: first, place: firstPlace }, plan, true);
  const open = new Map(lanes.map((lane) => [lane, openProviders(draft, lane)]));
  if (!draft.state.waiting.isOvertaken && !backfill(draft, open, NO_HOLDS)) return 'done';
  for (let front = plan.next(); front; front = plan.next()) {
    const { job } = front.entry;
    const higher = job.priority < first.priority && backfill(draft, open, plan.holds, job.priority);
    if (higher) return start(draft, higher, plan, false);
    const place = job !== first && placeJob(draft, job, plan.holds, open.get(front.lane));
    if (place) return start(draft, { job, place }, plan, true);
    const opening = plan.reserve(front);
    if (opening && recallOvertakers(draft, job, opening)) return 'done';
  }
  const later = backfill(draft, open, plan.holds);
  return later ? start(draft, later, plan, false) : 'done';
}

/** Whether a job has only joined the back of the queue, which changes nothing for the others. */
function onlyJoined(view: View, job: Job): boolean {
  const { waiting } = view.state;
  const lane = job.version === 1 && waiting.has(job) && waiting.lanes.get(laneKeyOf(job));
  return Boolean(lane && frontOf(view, lane)?.entry.job !== job && !placeJob(view, job));
}

/** Starts what can start, now that these providers may have more room and these jobs have joined or left the queue. */
export function passOverQueue(draft: Draft, freed: readonly Schedule[], changed: readonly Job[]): void {
  if (freed.length === 0 && changed.every((job) => onlyJoined(draft, job))) return;
  const lanes = lanesAround(draft.state, freed, changed);
  const occupied = (): Lane[] => lanes.filter(({ lines }) => lines.size > 0);
  while (step(draft, occupied()) === 'started');
}
