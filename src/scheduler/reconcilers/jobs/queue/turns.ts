import type { Job } from '../../../../model/job.ts';
import { findProject } from '../../../access/rights.ts';
import type { Draft } from '../../../state/draft.ts';
import type { State } from '../../../state/state.ts';
import { laneKeyOf } from '../../../state/waiting.ts';

const LANES_REMEMBERED = 16;

function lastLed({ records }: State, { project }: Job, laneKey: string): number {
  return records.projects.get(project)?.turns?.led.find(({ lane }) => lane === laneKey)?.seq ?? 0;
}

/**
 * The order of jobs that are each first in their project:
 * 1. the highest priority;
 * 2. one that was reclaimed, since its turn had come already;
 * 3. the project whose last turn in this lane is longest ago;
 * 4. the oldest.
 */
export function headRank(state: State, job: Job, laneKey: string): number[] {
  return [-job.priority, job.reclaims > 0 ? -1 : lastLed(state, job, laneKey), job.serial];
}

/** Between lanes: by priority, and then the head that has been first in its project for longest. */
export function laneRank(state: State, job: Job, laneKey: string): number[] {
  return [
    -job.priority,
    Math.max(job.serial, job.reclaims > 0 ? 0 : lastLed(state, job, laneKey)),
    job.serial,
  ];
}

/** Projects backfill in a round of their own, so that the head's project keeps the head meanwhile. */
export function backfillRank({ records }: State, job: Job): number[] {
  return [-job.priority, records.projects.get(job.project)?.turns?.backfilled ?? 0, job.serial];
}

/** Sends the project of a job that is about to start to the back. With nobody behind it, that is rarely a write. */
export function takeTurn(draft: Draft, job: Job, isHead: boolean): void {
  const { waiting } = draft.state;
  const project = findProject(draft, job.project);
  if (!project || (isHead && job.reclaims > 0)) return;
  const lane = laneKeyOf(job);
  const { led = [], backfilled = 0 } = project.turns ?? {};
  const elsewhere = led.filter((turn) => turn.lane !== lane);
  const isAlone = waiting.lanes.size === 1 && waiting.lanes.get(lane)?.lines.size === 1;
  if (isAlone && (isHead ? elsewhere.length < led.length : backfilled > 0)) return;
  const seq = draft.nextSeq;
  const turns = isHead
    ? { led: [{ lane, seq }, ...elsewhere].slice(0, LANES_REMEMBERED), backfilled }
    : { led, backfilled: seq };
  draft.put('projects', { ...project, turns });
}
