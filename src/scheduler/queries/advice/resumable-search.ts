import type { View } from '../../state/draft.ts';

/**
 * A long search. It yields after each bounded piece of work, with the state as it found it, and is resumed
 * with the site as it is then. So it keeps times and counts across a yield, and never a schedule.
 */
export type ResumableSearch<T> = Generator<void, T, View>;

/** Runs an errand without a pause. */
export function runToEnd<T>(view: View, errand: ResumableSearch<T>): T {
  for (;;) {
    const next = errand.next(view);
    if (next.done) return next.value;
  }
}
