import type { Job } from '../../model/job.ts';
import type { Draft } from '../state/draft.ts';
import type { Schedule } from '../state/schedule.ts';
import { placeJob, tooShortSeconds } from './gaps.ts';
import { startRun } from './runs.ts';

/** Jobs that agree in this fit in the same places. */
function kindOf(job: Job): string {
  const { demand, durationSeconds, ranSeconds, onReclaim } = job;
  return JSON.stringify([demand, tooShortSeconds(job), durationSeconds, ranSeconds, onReclaim]);
}

/** Starts the waiting jobs that fit, by priority and then by age. With nothing freed, only newcomers can. */
export function passOverQueue(draft: Draft, freed: readonly Schedule[], newcomers: readonly Job[]): void {
  const { waiting } = draft.state;
  const jobs = freed.length > 0 ? [...waiting] : newcomers.filter((job) => waiting.has(job));
  const blocked = new Set<string>();
  for (const job of jobs.sort((a, b) => b.priority - a.priority || a.serial - b.serial)) {
    const kind = kindOf(job);
    if (blocked.has(kind) || (job.renewBy ?? Infinity) <= draft.now) continue;
    const place = placeJob(draft, job);
    if (place) startRun(draft, job, place.allocations, place.expectedUntil);
    else blocked.add(kind);
  }
}
