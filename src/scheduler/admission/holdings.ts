// The checks that a new lease and a new job both pass before they are placed.
import type { Demand } from '../../model/allocation.ts';
import { BOUNDS, pastBound } from '../../model/bounds.ts';
import type { Holding } from '../../model/holding.ts';
import type { Caller } from '../../model/people.ts';
import { GPU } from '../../model/provider.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import { formatAmount, UNIT } from '../../model/values/amounts.ts';
import type { Labels } from '../../model/values/selectors.ts';
import { holderNamed, projectNamedBy } from '../access/holders.ts';
import { projectToActIn } from '../access/rights.ts';
import type { Draft, View } from '../state/draft.ts';

/** What a caller gives for a new lease or a new job. */
export interface HoldingInput {
  readonly project?: string | undefined;
  /** The person in whose name it is made, if that is not the caller. */
  readonly user?: string | undefined;
  readonly name?: string | null | undefined;
  readonly labels?: Labels | undefined;
  readonly renewWithinSeconds?: number | undefined;
}

const NO_LABELS: Labels = {};

/** Refuses if so many more leases or jobs would take the project past its bound. */
export function checkHoldingCount({ state }: View, project: string, holdings: number): void {
  if (state.liveCount(project) + holdings <= BOUNDS.liveObjectsPerProject) return;
  throw invalid(
    'project',
    `it may have ${BOUNDS.liveObjectsPerProject} unfinished leases and jobs (liveObjectsPerProject); release some`,
    pastBound('liveObjectsPerProject'),
  );
}

/**
 * Returns the shared fields of a new lease or job, if the caller may make one. `renewBy` counts from `start`.
 */
export function newHolding(draft: Draft, caller: Caller, input: HoldingInput, start: number): Holding {
  const project = projectToActIn(draft, caller, projectNamedBy(draft, caller, input));
  checkHoldingCount(draft, project, 1);
  return {
    id: draft.newId(),
    version: 1,
    serial: draft.nextSeq,
    name: input.name ?? null,
    labels: input.labels ?? NO_LABELS,
    project,
    ...holderNamed(draft, caller, project, input.user),
    createdAt: draft.now,
    renewWithinSeconds: input.renewWithinSeconds ?? null,
    renewBy: input.renewWithinSeconds === undefined ? null : start + input.renewWithinSeconds,
  };
}

/** Returns `renewBy` after a renewal, for a holding that starts at `start`. */
export function nextRenewBy(view: View, noun: string, holding: Holding, start: number): number {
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
  throw invalid('labels', `there may be at most ${BOUNDS.labels} (labels); remove some`, pastBound('labels'));
}

/** Whether every provider that has the class gives it out as items. */
function comesInItems({ state: { inventory } }: View, className: string): boolean {
  return inventory.memo(`comes in items ${className}`, () => {
    const holders = inventory.matching().filter(({ shape }) => shape.classes.includes(className));
    return (
      className === GPU ||
      (holders.length > 0 && holders.every(({ shape }) => shape.itemClasses.includes(className)))
    );
  });
}

/**
 * Checks a demand, and returns it without the classes whose amount is 0. `path` says where its fields are in
 * the request.
 */
export function checkedDemand<T extends Demand>(view: View, demand: T, path: string): T {
  if (demand.count > BOUNDS.copies)
    throw invalid(`${path}count`, `it may be at most ${BOUNDS.copies} (copies)`, pastBound('copies'));
  if (!demand.resources) {
    if (!demand.proportional) return demand;
    throw invalid(`${path}proportional`, 'it needs resources to be in proportion to, such as {"gpu": 2}');
  }
  const amounts = Object.entries(demand.resources).filter(([, amount]) => amount > 0);
  if (amounts.length === 0) {
    throw invalid(
      `${path}resources`,
      'it asks for nothing; give an amount above 0, or leave it out to take whole hosts',
    );
  }
  for (const [name, amount] of amounts) {
    if (amount <= UNIT || amount % UNIT === 0 || !comesInItems(view, name)) continue;
    throw invalid(
      `${path}resources.${name}`,
      `${formatAmount(name, amount)} would split an item; ask for a whole number, or for less than 1`,
    );
  }
  return { ...demand, resources: Object.fromEntries(amounts) };
}
