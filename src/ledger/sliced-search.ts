import { Refusal } from '../model/refusal.ts';
import type { ResumableSearch } from '../scheduler/queries/advice/resumable-search.ts';
import type { View } from '../scheduler/state/draft.ts';
import type { Ledger } from './ledger.ts';

const SLICE_MILLISECONDS = 4;
/** On Cloudflare Workers the clock stands still while code runs, so a slice is also bounded by its steps. */
const SLICE_STEPS = 100;

/** The client went away before its search was done, so nothing more is done for it. */
export class SearchAbandoned extends Refusal {
  constructor() {
    super('unavailable', 'The connection closed before the search was done; send the request again');
  }
}

function advance<T>(search: ResumableSearch<T>, view: View): IteratorResult<void, T> {
  const deadline = performance.now() + SLICE_MILLISECONDS;
  for (let steps = 1; ; steps++) {
    const step = search.next(view);
    if (step.done || steps === SLICE_STEPS || performance.now() >= deadline) return step;
  }
}

/**
 * Runs a long search in slices. Each slice is a read of its own, so sockets, timers and writes can run
 * between two slices.
 */
export function runInSlices<T>(
  ledger: Pick<Ledger, 'read' | 'search'>,
  signal: AbortSignal,
  begin: (view: View) => ResumableSearch<T>,
): Promise<T> {
  return ledger.search(async () => {
    let search: ResumableSearch<T> | undefined;
    while (!signal.aborted) {
      const step = await ledger.read((view) => {
        search ??= begin(view);
        return advance(search, view);
      });
      if (step.done) return step.value;
    }
    throw new SearchAbandoned();
  });
}
