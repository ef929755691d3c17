/** The pass for borrowers. Heads of the queue start or have an opening kept, and other jobs backfill around them. */

import { byProvider } from '../../../../model/allocation.ts';
import type { Job } from '../../../../model/job.ts';
import type { Draft, View } from '../../../state/draft.ts';
import { groupKeyOf, type QueueGroup } from '../../../state/job-queue.ts';
import type { Load } from '../../../state/load.ts';
import type { Schedule } from '../../../state/schedule.ts';
import { PassClaims, serve } from '../serve.ts';
import { findBackfill, type JobStart, providersWithRoom } from './backfill.ts';
import { competingGroups, headOfGroup, QueueHeads } from './order.ts';
import { overtakersToRecall, runAheadOf } from './overtaking.ts';
import { placeJob } from './place.ts';
import { keepTurn, takeTurn } from './turns.ts';

/** Returns the claims with which every pass begins. They keep the places that running jobs are about to move to. */
function claimsOfMovingJobs({ state: { waiting, inventory }, now }: View): PassClaims {
  const passClaims = new PassClaims();
  for (const job of waiting.moving) {
    const loads = new Map<Schedule, Load>();
    for (const [name, here] of byProvider(job.run.movesTo ?? [])) {
      const schedule = inventory.find(name);
      if (schedule) loads.set(schedule, schedule.shape.sumOf(here));
    }
    passClaims.add(job, { start: now, loads });
  }
  return passClaims;
}

/** Starts the one job that comes first among those that can start, and says whether there was one. */
function startNextJob(draft: Draft, groups: readonly QueueGroup[]): boolean {
  const heads = new QueueHeads(draft, groups);
  const passClaims = claimsOfMovingJobs(draft);
  const start = ({ job, place }: JobStart, isHead: boolean): true => {
    for (const lease of place.moved ?? []) draft.revise('leases', lease, 'lease.moved');
    takeTurn(draft, job, isHead);
    serve(draft, job, { start: runAheadOf(heads.blocked, job, place, draft.now) });
    return true;
  };
  const first = heads.current()?.entry.job;
  if (!first) return false;
  const firstPlace = placeJob(draft, first, passClaims);
  if (firstPlace) return start({ job: first, place: firstPlace }, true);
  const open = new Map(groups.map((group) => [group, providersWithRoom(draft, group)]));
  // Openings are costly to find. They matter only if a job could backfill, or could be recalled.
  if (!draft.state.waiting.isOvertaken && !findBackfill(draft, open, null)) return false;
  for (let head = heads.current(); head; head = heads.current()) {
    const { job } = head.entry;
    const higher = job.priority < first.priority && findBackfill(draft, open, passClaims, job.priority);
    if (higher) return start(higher, false);
    const place = job !== first && placeJob(draft, job, passClaims, open.get(head.group));
    if (place) return start({ job, place }, true);
    const opening = heads.moveBeyond(head, passClaims);
    if (!opening) continue;
    const evict = overtakersToRecall(draft, job, opening);
    const keepsIdleRoom = open.get(head.group)?.some((schedule) => opening.loads.has(schedule));
    if (evict || (job === first && keepsIdleRoom)) keepTurn(draft, job);
    serve(draft, job, { opening, evict }, passClaims);
    // The notices set off another pass, which will see their deadlines.
    if (evict) return false;
  }
  const later = findBackfill(draft, open, passClaims);
  return later ? start(later, false) : false;
}

/** Whether a job has only joined the back of the queue, which changes nothing for the others. */
function hasOnlyJoined(view: View, job: Job): boolean {
  const { waiting } = view.state;
  const group = job.version === 1 && waiting.has(job) && waiting.groups.get(groupKeyOf(job));
  return Boolean(group && headOfGroup(view, group)?.entry.job !== job && !placeJob(view, job));
}

/** Starts every borrower that can start, now that these providers may have more room and these jobs have joined or left. */
export function scheduleQueuedJobs(draft: Draft, freed: readonly Schedule[], changed: readonly Job[]): void {
  if (freed.length === 0 && changed.every((job) => hasOnlyJoined(draft, job))) return;
  const groups = competingGroups(draft.state, freed, changed);
  const occupied = (): QueueGroup[] => groups.filter(({ size }) => size > 0);
  while (startNextJob(draft, occupied()));
}

/** Returns the openings that the queue keeps for the heads that come before a job. */
export function claimsAheadOf(view: View, job: Job): PassClaims {
  const heads = new QueueHeads(view, competingGroups(view.state, [], [job]));
  const passClaims = claimsOfMovingJobs(view);
  for (let head = heads.current(); head && head.entry.job.id !== job.id; head = heads.current()) {
    const opening = heads.moveBeyond(head, passClaims);
    if (opening) passClaims.add(head.entry.job, opening);
  }
  return passClaims;
}
