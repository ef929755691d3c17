// Steers requests away from providers on which they would count under a limit.

import type { Allocation } from '../../../model/allocation.ts';
import { endOf } from '../../../model/lease.ts';
import { amountHeld } from '../../../model/limit.ts';
import type { View } from '../../state/draft.ts';
import type { TrackedLimit } from '../../state/limits.ts';
import type { Schedule } from '../../state/schedule.ts';
import { Candidates } from '../candidates/candidates.ts';
import { shareOn } from '../candidates/shares.ts';
import type { PlacementRequest } from './request.ts';

/** This penalty outweighs any score from `prefer` and `avoid`. */
const LAST_RESORT = 4;

/** Caches the results of `countingNoMore`, by limit, by candidates and by the amounts involved. */
const narrowings = new WeakMap<TrackedLimit, WeakMap<Candidates, Map<string, Candidates>>>();

/** Whether a request has a candidate to which the limit does not apply. */
export function canAvoidLimit({ mustKeep, candidates }: PlacementRequest, limit: TrackedLimit): boolean {
  return !mustKeep && candidates.all.some(({ provider }) => !limit.appliesTo(provider));
}

/** Returns the request with the providers under a limit tried last, or never. */
export function avoidingLimit(
  request: PlacementRequest,
  limit: TrackedLimit,
  how: 'last' | 'never',
): PlacementRequest {
  if (!canAvoidLimit(request, limit)) return request;
  const free = request.candidates.narrowed(({ provider }) => !limit.appliesTo(provider));
  const bound = how === 'last' ? request.candidates.narrowed((schedule) => !free.has(schedule)).tiers : [];
  const demoted = bound.map(({ scores, schedules }) => ({
    schedules,
    scores: { ...scores, preference: scores.preference + LAST_RESORT },
  }));
  return { ...request, candidates: new Candidates([...free.tiers, ...demoted]) };
}

/** Keeps the candidates on which a copy counts no more under the limit than on any of its homes. */
function countingNoMore(
  request: PlacementRequest,
  candidates: Candidates,
  limit: TrackedLimit,
  homes: readonly Allocation[],
): Candidates {
  const rowOn = (schedule: Schedule): number[] | null => {
    if (!limit.appliesTo(schedule.provider)) return null;
    const share = shareOn(schedule, request.reservation, { copy: 0 });
    return limit.classes.map((name) => amountHeld(share, name));
  };
  const rows = homes.map((home) => limit.rowOf([home]));
  const least = rows.includes(null)
    ? null
    : limit.classes.map((_, column) => Math.min(...rows.map((row) => row?.[column] as number)));
  const byCandidates = narrowings.get(limit) ?? new WeakMap<Candidates, Map<string, Candidates>>();
  const known = byCandidates.get(candidates) ?? new Map<string, Candidates>();
  narrowings.set(limit, byCandidates.set(candidates, known));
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

/** Returns the candidates to which copies can move from their homes without counting more under any limit. */
export function candidatesWithinLimits(
  { state }: View,
  request: PlacementRequest,
  homes: readonly Allocation[],
): Candidates {
  return state.limits
    .of(request.lease.project)
    .filter((limit) => limit.reaches(request.lease.start, endOf(request.lease)))
    .reduce((left, limit) => countingNoMore(request, left, limit, homes), request.candidates);
}
