// Tells an entry's position, and whether the waitlist could help a request that was refused.

import { BOUNDS } from '../../model/bounds.ts';
import { type WaitingFor, type WaitlistEntry, waitingForWith, waiverOf } from '../../model/waitlist.ts';
import { NoCapacity } from '../admission/admit.ts';
import type { LimitExceeded } from '../admission/limits/refusal.ts';
import { couldEverFit, findBreaches, findPlace } from '../admission/prospects.ts';
import type { ResumableSearch } from '../admission/resumable-search.ts';
import type { View } from '../state/draft.ts';
import type { Schedule } from '../state/schedule.ts';
import { type EntryWaiter, rangeOf } from '../state/waiters.ts';

/** Returns a test of whether another entry could use any provider that this one could. It remembers its answers. */
function overlapTest({ state: { inventory } }: View, own: EntryWaiter): (other: EntryWaiter) => boolean {
  const answers = new Map<string, boolean>([[own.selectors, true]]);
  const isWanted = (schedule: Schedule): boolean =>
    own.record.reservations.some(({ where = '' }) => inventory.matchingSet(where).has(schedule));
  return ({ selectors, record }) => {
    const known = answers.get(selectors);
    if (known !== undefined) return known;
    const answer = record.reservations.some(({ where }) => inventory.matching(where).some(isWanted));
    answers.set(selectors, answer);
    return answer;
  };
}

/**
 * Returns a function that gives an entry's position, from 1, among the entries that want some of the same
 * providers at the same time. It gives null for an entry that does not wait.
 */
export function positionsIn(view: View): (entry: WaitlistEntry) => number | null {
  const { waiters } = view.state;
  const tests = new Map<string, ReturnType<typeof overlapTest>>();
  return ({ id }) => {
    const own = waiters.find(id);
    if (own?.kind !== 'waitlist') return null;
    const isShared = tests.get(own.selectors) ?? overlapTest(view, own);
    tests.set(own.selectors, isShared);
    const [{ start, end }, place] = [rangeOf(own), waiters.placeOf(own)];
    let position = 1;
    for (const other of waiters.all()) {
      if (other.kind !== 'waitlist' || other.firstStart >= end || other.lastStart + other.seconds <= start)
        continue;
      const ahead = place - waiters.placeOf(other) || own.serial - other.serial;
      if (ahead > 0 && isShared(other) && ++position === BOUNDS.countedPositions) break;
    }
    return position;
  };
}

/** What an entry for a refused request would wait for, and a sentence that says so. */
export interface WaitlistAdvice {
  readonly waitingFor: WaitingFor;
  readonly sentence: string;
}

/** Finds whether a refused booking or change could be put on the waitlist. The result is null if not. */
export function* adviseOnWaiting(
  view: View,
  refusal: NoCapacity | LimitExceeded,
  fitsLater: boolean,
): ResumableSearch<WaitlistAdvice | null> {
  const lease = refusal instanceof NoCapacity ? refusal.request.lease : refusal.lease;
  const stored = view.state.records.leases.get(lease.id);
  const isNew = lease.reservations.every(({ allocations }) => allocations.length === 0);
  // The waitlist takes no series, no replacement of a provider, and no confirmation of a hold.
  const isRelocation = refusal instanceof NoCapacity && refusal.request.isRelocation;
  if (refusal.preface || isRelocation) return null;
  if (!isNew && (stored?.version !== lease.version || stored.status !== lease.status)) return null;
  const wish = { lease, lastStart: lease.start };
  const isIdleLimit = !(refusal instanceof NoCapacity) && refusal.breach.rule === 'releaseIfIdle';
  const found = refusal instanceof NoCapacity || isIdleLimit ? null : yield* findPlace(view, wish);
  const obstacles = found && !('lease' in found) ? found : { failures: [], exhaustive: true };
  const breaches = isIdleLimit ? [refusal.breach] : yield* findBreaches(view, wish, obstacles);
  const limits = breaches.map(({ allowance }) => allowance.limit);
  if (waiverOf(limits) === 'nobody' || !(fitsLater || (yield* couldEverFit(view, lease)))) return null;
  const waitingFor = waitingForWith(limits);
  const approver = waiverOf(limits) === 'lead' ? `a lead of ${lease.project}` : 'an administrator';
  const what = waitingFor === 'room' ? 'wait for room' : `ask ${approver} to approve it`;
  // An entry lapses once its start has passed.
  const how = isNew && lease.start <= view.now ? ' with the start "earliest"' : '';
  return { waitingFor, sentence: `To ${what}, join the waitlist${how}` };
}
