// Chooses the leases that an administrator's urgent booking cancels.
import { endOf, type Lease } from '../../model/lease.ts';
import { isUpcoming } from '../../model/lease-status.ts';
import { requestCopies } from '../placement/request/request.ts';
import { Trial } from '../placement/request/trial.ts';
import type { View } from '../state/draft.ts';
import type { Work } from '../state/work.ts';
import { matchSelectors, placeCounts } from './admit.ts';
import { type AdmissionRequest, admissionRequestFor } from './request.ts';

/** The sets that are tried in the search for fewer leases, and the steps that those tries may take together. */
const MAX_SMALLER_SETS = 500;
const SMALLER_SETS_BUDGET = 1_000_000;

/** Returns the request for a lease that may use all that some other leases have. */
export function requestDisplacing(view: View, lease: Lease, ids: readonly string[]): AdmissionRequest {
  const request = admissionRequestFor(view, lease);
  const strategies = request.strategies.map((strategy): typeof strategy => (trial, counts) => {
    for (const id of ids) for (const booking of trial.bookingsOf(id)) trial.unbook(booking);
    return strategy(trial, counts);
  });
  return { ...request, strategies };
}

/** Whether a lease has not started, and is held by someone other than the urgent booking's holder. */
export function mayDisplace({ now }: View, urgent: Lease, other: Lease): boolean {
  // With no user, a project's programs are still not the administrator who books in that project.
  const isSameProject = other.project === urgent.project && other.byProgram === urgent.byProgram;
  const isOwn = other.user === urgent.user && (urgent.user !== null || isSameProject);
  return isUpcoming(other) && other.start > now && !isOwn;
}

/** Returns the ids of the leases that may be displaced from a lease's candidates in its window, newest first. */
function inTheWay(view: View, lease: Lease): string[] {
  const found = new Set<Lease>();
  for (const index of lease.reservations.keys()) {
    const { candidates } = requestCopies({ view, subject: lease, ignored: [] }, lease, index, []);
    for (const { bookings, provider } of candidates.all) {
      for (const { owner } of bookings.overlapping(lease.start, endOf(lease) + provider.cleaningSeconds)) {
        const other = view.state.records.leases.get(owner);
        if (other && mayDisplace(view, lease, other)) found.add(other);
      }
    }
  }
  return [...found].sort((a, b) => b.serial - a.serial).map(({ id }) => id);
}

type Test = (ids: readonly string[]) => Work<boolean>;

/**
 * Returns a part of `ids` that is enough together with `taken`, and of which none can be spared. It spares the
 * last ones first. All of `ids` must be enough, and `taken` alone must not be. Halving the list needs far fewer
 * tries than sparing one at a time.
 */
function* neededOf(isEnough: Test, taken: readonly string[], ids: readonly string[]): Work<string[]> {
  if (ids.length === 1) return [...ids];
  const [newer, older] = [ids.slice(0, ids.length >> 1), ids.slice(ids.length >> 1)];
  if (yield* isEnough([...taken, ...newer])) return yield* neededOf(isEnough, taken, newer);
  const ofOlder = yield* neededOf(isEnough, [...taken, ...newer], older);
  if (yield* isEnough([...taken, ...ofOlder])) return ofOlder;
  return [...(yield* neededOf(isEnough, [...taken, ...ofOlder], newer)), ...ofOlder];
}

/** Yields the sets of `size` among the first `length` ids. A set whose oldest member is newer comes first. */
function* setsOf(ids: readonly string[], size: number, length = ids.length): Generator<string[]> {
  if (size === 0) return yield [];
  for (const [last, id] of ids.slice(0, length).entries())
    for (const rest of last < size - 1 ? [] : setsOf(ids, size - 1, last)) yield [...rest, id];
}

/**
 * Returns the ids of the leases that must be cancelled for a lease to fit, newest first. It returns none if
 * moves are enough, or if cancelling them all would not be. It changes nothing.
 */
export function* findDisplaced(view: View, lease: Lease): Work<string[]> {
  let steps = 0;
  const isEnough: Test = (ids) =>
    Trial.runInSteps(view, lease, function* (trial) {
      const request = requestDisplacing(view, lease, ids);
      const failure = yield* placeCounts(trial, request, request.least);
      steps += trial.steps;
      return !failure;
    });
  yield* matchSelectors(view, lease);
  if (yield* isEnough([])) return [];
  const all = inTheWay(view, lease);
  if (all.length === 0 || !(yield* isEnough(all))) return [];
  const needed = yield* neededOf(isEnough, [], all);
  // One large lease may do in place of several small ones.
  const lastStep = steps + SMALLER_SETS_BUDGET;
  for (let size = 1, tries = 0; size < needed.length; size++) {
    for (const ids of setsOf(all, size)) {
      if (++tries > MAX_SMALLER_SETS || steps > lastStep) return needed;
      if (yield* isEnough(ids)) return ids;
    }
  }
  return needed;
}
