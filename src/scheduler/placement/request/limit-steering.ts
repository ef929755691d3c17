import type { Allocation } from '../../../model/allocation.ts';
import { amountHeld } from '../../../model/limit.ts';
import type { View } from '../../state/draft.ts';
import type { TrackedLimit } from '../../state/limits.ts';
import type { Schedule } from '../../state/schedule.ts';
import { Candidates } from '../candidates/candidates.ts';
import { shareOn } from '../candidates/shares.ts';
import type { PlacementRequest } from './request.ts';

/** Outweighs anything that `prefer` and `avoid` can say. */
const LAST_RESORT = 4;

const narrowings = new WeakMap<TrackedLimit, WeakMap<Candidates, Map<string, Candidates>>>();

/** Whether a request could go somewhere that the limit does not bind. */
export function canAvoidLimit({ mustKeep, candidates }: PlacementRequest, allowance: TrackedLimit): boolean {
  return !mustKeep && candidates.all.some(({ provider }) => !allowance.appliesTo(provider));
}

/** The request with the providers that a limit binds tried last, or not at all. */
export function avoidingLimit(
  request: PlacementRequest,
  allowance: TrackedLimit,
  how: 'last' | 'never',
): PlacementRequest {
  if (!canAvoidLimit(request, allowance)) return request;
  const free = request.candidates.narrowed(({ provider }) => !allowance.appliesTo(provider));
  const bound = how === 'last' ? request.candidates.narrowed((schedule) => !free.has(schedule)).tiers : [];
  const demoted = bound.map(({ scores, schedules }) => ({
    schedules,
    scores: { ...scores, preference: scores.preference + LAST_RESORT },
  }));
  return { ...request, candidates: new Candidates([...free.tiers, ...demoted]) };
}

function countingNoMore(
  request: PlacementRequest,
  candidates: Candidates,
  allowance: TrackedLimit,
  homes: readonly Allocation[],
): Candidates {
  const rowOn = (schedule: Schedule): number[] | null => {
    if (!allowance.appliesTo(schedule.provider)) return null;
    const share = shareOn(schedule, request.reservation, { copy: 0 });
    return allowance.classes.map((name) => amountHeld(share, name));
  };
  const rows = homes.map((home) => allowance.useOf([home], 0, 0)?.row ?? null);
  const least = rows.includes(null)
    ? null
    : allowance.classes.map((_, column) => Math.min(...rows.map((row) => row?.[column] as number)));
  const byCandidates = narrowings.get(allowance) ?? new WeakMap<Candidates, Map<string, Candidates>>();
  const known = byCandidates.get(candidates) ?? new Map<string, Candidates>();
  narrowings.set(allowance, byCandidates.set(candidates, known));
  const key = JSON.stringify([least, request.reservation.resources, request.reservation.proportional]);
  const isNoDearer = (schedule: Schedule): boolean => {
    const row = rowOn(schedule);
    return (
      row === null || (least !== null && row.every((amount, column) => amount <= (least[column] as number)))
    );
  };
  const narrowed = known.get(key) ?? candidates.narrowed(isNoDearer);
  known.set(key, narrowed);
  return narrowed;
}

/** The candidates to which copies can be moved from their homes without counting for more under any limit. */
export function candidatesWithinLimits(
  { state }: View,
  request: PlacementRequest,
  homes: readonly Allocation[],
): Candidates {
  return state.limits
    .of(request.lease.project)
    .reduce((left, allowance) => countingNoMore(request, left, allowance, homes), request.candidates);
}
