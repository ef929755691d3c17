import type { View } from '../../state/draft.ts';

/**
 * A long search that can be paused. It yields after each bounded piece of work, and leaves the state as it
 * found it. It is resumed with the current view, so across a yield it may keep times and counts, but never a
 * schedule.
 */
export type ResumableSearch<T> = Generator<void, T, View>;

/** Runs a search to its end without a pause. */
export function runToEnd<T>(view: View, search: ResumableSearch<T>): T {
  for (;;) {
    const next = search.next(view);
    if (next.done) return next.value;
  }
}
