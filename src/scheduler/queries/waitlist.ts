// Tells an entry's position, and whether the waitlist could help a request that was refused.

import type { Window } from '../../capacity/interval-tree.ts';
import { type WaitingFor, type WaitlistEntry, waitingForWith, waiverOf } from '../../model/waitlist.ts';
import { NoCapacity } from '../admission/admit.ts';
import type { LimitExceeded } from '../admission/limits/refusal.ts';
import { couldEverFit, findBreaches, findPlace } from '../admission/prospects.ts';
import type { ResumableSearch } from '../admission/resumable-search.ts';
import type { View } from '../state/draft.ts';
import { defined } from '../state/invariants.ts';
import { rangeOf } from '../state/waiters.ts';

/** A waiting entry, with the times that it could use and the numbers by which it is sorted. */
interface Rival extends Window {
  readonly place: number;
  readonly serial: number;
  readonly entry: WaitlistEntry;
}

/** Returns a test of whether two selectors match a provider in common. It remembers its answers. */
function overlapTest({ state: { inventory } }: View): (a?: string, b?: string) => boolean {
  const known = new Map<string, Map<string, boolean>>();
  return (a = '', b = '') => {
    if (a === b) return true;
    const answers = known.get(a) ?? new Map<string, boolean>();
    if (!answers.has(b)) {
      const theirs = inventory.matchingSet(b);
      known.set(
        a,
        answers.set(
          b,
          inventory.matching(a).some((schedule) => theirs.has(schedule)),
        ),
      );
    }
    return answers.get(b) === true;
  };
}

/**
 * Returns a function that gives an entry's position, from 1, among the entries that want some of the same
 * providers at the same time. It gives null for an entry that does not wait.
 */
export function positionsIn(view: View): (entry: WaitlistEntry) => number | null {
  const { waiters, records } = view.state;
  const shareProviders = overlapTest(view);
  const rivalOf = (entry: WaitlistEntry): Rival => {
    const { start, end } = rangeOf(defined(waiters.find(entry.id), 'a waiting entry'));
    return { start, end, place: waiters.placeOf(entry), serial: entry.serial, entry };
  };
  let all: Rival[] | undefined;
  return ({ id, status }) => {
    const entry = status === 'waiting' ? records.waitlist.get(id) : undefined;
    if (!entry) return null;
    all ??= Array.from(records.waitlist.values(), rivalOf);
    const { start, end, place, serial } = rivalOf(entry);
    let position = 1;
    for (const other of all) {
      const isAhead = other.place < place || (other.place === place && other.serial < serial);
      if (!isAhead || other.start >= end || other.end <= start) continue;
      const theirs = other.entry.reservations;
      if (entry.reservations.some((own) => theirs.some(({ where }) => shareProviders(own.where, where))))
        position++;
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
  if (waiverOf(limits) === 'nobody' || !(yield* couldEverFit(view, lease))) return null;
  const waitingFor = waitingForWith(limits);
  const approver = waiverOf(limits) === 'lead' ? `a lead of ${lease.project}` : 'an administrator';
  const what = waitingFor === 'room' ? 'wait for room' : `ask ${approver} to approve it`;
  // An entry lapses once its start has passed.
  const how = isNew && lease.start <= view.now ? ' with the start "earliest"' : '';
  return { waitingFor, sentence: `To ${what}, join the waitlist${how}` };
}
