import { BOUNDS } from '../../model/bounds.ts';
import type { Holding } from '../../model/holding.ts';
import type { Caller } from '../../model/people.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import type { Labels } from '../../model/values/selectors.ts';
import { projectToActIn } from '../access/projects.ts';
import type { Draft, View } from '../state/draft.ts';

/** What a caller gives for a new lease or job alike. */
export interface HoldingInput {
  readonly project?: string | undefined;
  readonly name?: string | null | undefined;
  readonly labels?: Labels | undefined;
  readonly renewWithinSeconds?: number | undefined;
}

const NO_LABELS: Labels = {};

export function requireRoomFor({ state }: View, project: string, holdings: number): void {
  if (state.liveCount(project) + holdings <= BOUNDS.liveObjectsPerProject) return;
  throw invalid(
    'project',
    `it may have ${BOUNDS.liveObjectsPerProject} unfinished leases and jobs (liveObjectsPerProject); release some`,
  );
}

/** The common fields of a new lease or job, if the caller may make one. `renewBy` counts from `start`. */
export function newHolding(draft: Draft, caller: Caller, input: HoldingInput, start: number): Holding {
  const project = projectToActIn(draft, caller, input.project);
  requireRoomFor(draft, project, 1);
  return {
    id: draft.newId(),
    version: 1,
    serial: draft.nextSeq,
    name: input.name ?? null,
    labels: input.labels ?? NO_LABELS,
    project,
    user: caller.user,
    byProgram: caller.user === null && !caller.admin,
    createdAt: draft.now,
    renewWithinSeconds: input.renewWithinSeconds ?? null,
    renewBy: input.renewWithinSeconds === undefined ? null : start + input.renewWithinSeconds,
  };
}

/** A renewal's new deadline, for a holding that starts at `start`. */
export function renewedBy(view: View, noun: string, holding: Holding, start: number): number {
  if (holding.renewWithinSeconds === null) {
    throw new Refusal('conflict', `This ${noun} was made without renewWithin, so it needs no renewing`);
  }
  if ((holding.renewBy ?? Infinity) <= view.now) {
    throw new Refusal('conflict', `This ${noun} was not renewed in time and is ending; make a new one`);
  }
  return Math.max(start, view.now) + holding.renewWithinSeconds;
}

export function checkLabelCount(labels: Labels): Labels {
  if (Object.keys(labels).length <= BOUNDS.labels) return labels;
  throw invalid('labels', `there may be at most ${BOUNDS.labels} (labels); remove some`);
}
