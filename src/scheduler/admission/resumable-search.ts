import type { Lease } from '../../model/lease.ts';
import type { View } from '../state/draft.ts';
import { finish, giveUp, type Work } from '../state/work.ts';
import { matchSelectors } from './admit.ts';

/**
 * A long search that leaves the state as it found it. It yields in two ways:
 * - A bare `yield` is a place where the site may change. The search is resumed with the current view, so
 *   across it the search may keep times and counts, but never a schedule.
 * - A number is the steps of a piece of `Work`, which may be in the middle of a what-if. If too many of those
 *   come in a row, the search is given up, and begun again on a private copy of the site.
 */
export type ResumableSearch<T> = Generator<number | undefined, T, View>;

/** Returns a search as work on a site that does not change. */
export function* asWork<T>(view: View, search: ResumableSearch<T>): Work<T> {
  try {
    for (;;) {
      const next = search.next(view);
      if (next.done) return next.value;
      yield next.value ?? 0;
    }
  } finally {
    giveUp(search);
  }
}

/** Runs a search to its end without a pause. */
export function runToEnd<T>(view: View, search: ResumableSearch<T>): T {
  return finish(asWork(view, search));
}

/** Fills the site's cache of selectors for some leases, so that a command finds them there under the lock. */
export function* cacheSelectors(view: View, leases: readonly Lease[]): ResumableSearch<void> {
  for (const lease of leases) for (const _ of matchSelectors(view, lease)) yield;
}
