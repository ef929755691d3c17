import { Refusal } from '../model/refusal.ts';
import { NeedsPlanning, NO_PLANS, type Plans, plan } from '../scheduler/admission/planning.ts';
import { asWork, cacheSelectors, type ResumableSearch } from '../scheduler/admission/resumable-search.ts';
import type { View } from '../scheduler/state/draft.ts';
import { defined } from '../scheduler/state/invariants.ts';
import type { Work } from '../scheduler/state/work.ts';
import { copyOf, giveUp, mayCopy, quickBudgetOf } from '../scheduler/state/work.ts';
import type { Ledger } from './ledger.ts';

const SLICE_MILLISECONDS = 4;
/** On Cloudflare Workers the clock stands still while code runs, so a slice is also bounded by its pauses. */
const SLICE_PAUSES = 100;
/** Work on a copy looks at the clock after this many steps. */
const STEPS_PER_PAUSE = 500;

/** The client went away before its search was done, so nothing more is done for it. */
export class SearchAbandoned extends Refusal {
  constructor() {
    super('unavailable', 'The connection closed before the search was done; send the request again');
  }
}

/** What the searches need of a ledger. */
type Searcher = Pick<Ledger, 'read' | 'search' | 'withCopy'>;

/** Takes a search to its next pause. It returns null if the search must be given up. */
type Advance<T> = () => IteratorResult<unknown, T> | null;

function runSlice<T>(advance: Advance<T>): ReturnType<Advance<T>> {
  const deadline = performance.now() + SLICE_MILLISECONDS;
  for (let pauses = 1; ; pauses++) {
    const next = advance();
    if (!next || next.done || pauses === SLICE_PAUSES || performance.now() >= deadline) return next;
  }
}

/** Runs slices until the search ends. Each is a read of its own, so sockets, timers and writes run between two. */
async function runSlices<T>(
  ledger: Searcher,
  signal: AbortSignal,
  advance: (view: View) => ReturnType<Advance<T>>,
): Promise<IteratorReturnResult<T> | null> {
  while (!signal.aborted) {
    const next = await ledger.read((view) => runSlice(() => advance(view)));
    if (!next || next.done) return next;
  }
  throw new SearchAbandoned();
}

/** Takes a search to a place where the site may change. It gives the search up if that is too far. */
function advanceOnSite<T>(search: ResumableSearch<T>, view: View): ReturnType<Advance<T>> {
  for (let steps = mayCopy(view) ? quickBudgetOf(view) : Infinity; steps >= 0; ) {
    const next = search.next(view);
    if (next.done || next.value === undefined) return next;
    steps -= next.value;
  }
  giveUp(search);
  return null;
}

function advanceOnCopy<T>(work: Work<T>): IteratorResult<number, T> {
  for (let steps = 0; ; ) {
    const next = work.next();
    if (next.done) return next;
    steps += 1 + next.value;
    if (steps >= STEPS_PER_PAUSE) return next;
  }
}

/** Runs work in slices on a private copy of the site, which it may change. */
export function runOnCopy<T>(
  ledger: Searcher,
  signal: AbortSignal,
  begin: (copy: View) => Work<T>,
): Promise<T> {
  function* copyAndWork(view: View): Work<T> {
    return yield* begin(yield* copyOf(view));
  }
  return ledger.withCopy(async () => {
    let work: Work<T> | undefined;
    const end = await runSlices(ledger, signal, (view) => {
      work ??= copyAndWork(view);
      return advanceOnCopy(work);
    });
    return defined(end, 'the result of work on a copy').value;
  });
}

/** Runs a long search in slices. One that cannot pause often enough on the site is begun again on a copy. */
export function runInSlices<T>(
  ledger: Searcher,
  signal: AbortSignal,
  begin: (view: View) => ResumableSearch<T>,
): Promise<T> {
  return ledger.search(async () => {
    let search: ResumableSearch<T> | undefined;
    const end = await runSlices(ledger, signal, (view) => {
      search ??= begin(view);
      return advanceOnSite(search, view);
    });
    return end ? end.value : runOnCopy(ledger, signal, (copy) => asWork(copy, begin(copy)));
  });
}

/**
 * Calls `write` until its command no longer needs planning, and plans between the calls. The command must run
 * `withinBudget` of the plans that it is given.
 */
export async function writeWithPlans<T>(
  ledger: Searcher,
  request: { readonly signal: AbortSignal },
  write: (plans: Plans) => Promise<T>,
): Promise<T> {
  for (let plans = NO_PLANS; ; ) {
    try {
      return await write(plans);
    } catch (error) {
      if (!(error instanceof NeedsPlanning)) throw error;
      // Node makes a request's signal when it is first read, which is too slow to do for every write.
      const { signal } = request;
      const leases = error.requests.map(({ lease }) => lease);
      await runInSlices(ledger, signal, (view) => cacheSelectors(view, leases));
      plans = await runOnCopy(ledger, signal, (copy) => plan(copy, error));
    }
  }
}
