// A review offers room to the waiters in a fair order, until it has tried them all or its steps are spent.
import { SortedList } from '../../../capacity/sorted-list.ts';
import { endOf, type Lease } from '../../../model/lease.ts';
import { isOpenLease } from '../../../model/lease-status.ts';
import { SYSTEM_ACTOR } from '../../../model/people.ts';
import { type Retry, retryWith } from '../../../model/retry.ts';
import { compareScores, groupBy } from '../../../model/values/lists.ts';
import type { Draft, Step, View } from '../../state/draft.ts';
import { providersOf } from '../../state/kinds.ts';
import { recordOf } from '../../state/state.ts';
import type { Waiter } from '../../state/waiters.ts';
import type { Budget } from '../../state/work.ts';
import { tryWaiter } from './attempt.ts';
import { mergeOpenings, type Opening, RoomCounter } from './openings.ts';
import { openingLeftBy, type Trigger, triggersOf } from './triggers.ts';

/** Bookings wait no longer than this for an unfinished review, so that a fault in it cannot stop the site. */
const LONGEST_PRIORITY_SECONDS = 10;

/**
 * Returns the numbers by which waiters are sorted:
 * 1. Entries come before leases that move up.
 * 2. Entries go by their place, which is their age or their holder's last turn. Leases go by their start.
 * 3. The older comes first.
 */
function rankOf({ state }: View, waiter: Waiter): number[] {
  const { start, serial } = waiter.record;
  return waiter.kind === 'waitlist' ? [0, state.waiters.placeOf(waiter), serial] : [1, start, serial];
}

/** The waiters of one holder, last first. A turn changes the rank of them all, so only the first is ranked. */
interface Line {
  readonly rank: readonly number[];
  readonly waiters: Waiter[];
}

/** Gives out waiters in order of rank, although each turn changes the ranks. */
class TurnQueue {
  private readonly view: View;
  private readonly lines = new SortedList<Line>((a, b) => compareScores(a.rank, b.rank));
  /** The line of the waiter that was given out last. It is ranked again once that waiter has been tried. */
  private current: Waiter[] = [];

  constructor(view: View, waiters: Iterable<Waiter>) {
    this.view = view;
    const byHolder = groupBy(waiters, (waiter) => (waiter.kind === 'waitlist' ? waiter.turnTaker : waiter));
    for (const line of byHolder.values()) this.add(line.sort((a, b) => b.record.serial - a.record.serial));
  }

  next(): Waiter | undefined {
    this.add(this.current);
    const line = this.lines.first();
    if (line) this.lines.remove(line);
    this.current = line?.waiters ?? [];
    return this.current.pop();
  }

  private add(waiters: Waiter[]): void {
    const first = waiters.at(-1);
    if (first) this.lines.insert({ rank: rankOf(this.view, first), waiters });
  }
}

function setRetry(draft: Draft, { kind, record }: Waiter, fields: Partial<Retry>): void {
  const retry = retryWith(record.retry, fields);
  // An entry's version stays, so that an approval under If-Match does not fail for what nobody can see.
  if (kind === 'waitlist') draft.put('waitlist', { ...record, retry });
  else draft.revise('leases', { ...record, retry });
}

class Review {
  private readonly draft: Draft;
  private readonly budget: Budget;
  private readonly counter: RoomCounter;
  /** The waiters that are still to be tried, by id. */
  private readonly queued = new Map<string, Waiter>();
  /** The ids of those that are tried whatever the counts say. */
  private readonly named = new Set<string>();
  /** Covers all the room that this review offers. */
  private opening: Opening | null = null;

  constructor(draft: Draft, budget: Budget) {
    this.draft = draft;
    this.budget = budget;
    this.counter = new RoomCounter(draft);
  }

  /** Queues the waiters that some triggers concern. Of those that an opening may help, `passes` chooses. */
  add(triggers: readonly Trigger[], passes: (waiter: Waiter) => boolean = () => true): void {
    const { waiters } = this.draft.state;
    for (const id of triggers.filter((trigger) => typeof trigger === 'string')) {
      const waiter = waiters.find(id);
      if (waiter) this.queued.set(id, waiter);
      this.named.add(id);
    }
    const opening = mergeOpenings(triggers.filter((trigger) => typeof trigger !== 'string'));
    if (!opening) return;
    this.opening = mergeOpenings(this.opening ? [this.opening, opening] : [opening]);
    this.counter.forget();
    const found = [
      this.counter.waitersFor(opening),
      waiters.watching('site', null, opening),
      waiters.watching('project', opening.projects, opening),
      opening.hasLimitsChanged ? waiters.watching('limits', opening.projects, opening) : [],
    ];
    for (const waiter of found.flat())
      if (this.mayFit(waiter) && passes(waiter)) this.queued.set(waiter.record.id, waiter);
  }

  /** Tries the queued waiters. If the steps run out, it leaves the rest to the tick. */
  run(since: number): void {
    const { draft, budget, counter, queued } = this;
    let queue = new TurnQueue(draft, queued.values());
    let hasGranted = false;
    for (let next = queue.next(); next; next = queue.next()) {
      const waiter = draft.state.waiters.find(next.record.id);
      counter.steps = 0;
      queued.delete(next.record.id);
      if (waiter && this.mayFit(waiter)) {
        if (budget.steps <= 0) {
          this.putOff(waiter, since);
          return;
        }
        const savepoint = draft.savepoint();
        const isGranted = tryWaiter(draft, waiter, budget) === 'granted';
        // Counting again after each booking would cost more than one try that fails.
        if (hasGranted && !isGranted) counter.forget();
        hasGranted = isGranted;
        if (isGranted && this.offerWhatWasLeft(draft.stepsSince(savepoint)))
          queue = new TurnQueue(draft, queued.values());
      }
      budget.steps -= counter.steps;
    }
  }

  /** Queues the waiters for what a lease has left by moving in time, so that entries get it before other leases. */
  private offerWhatWasLeft(steps: readonly Step[]): boolean {
    const { draft } = this;
    const openings = steps.flatMap((step) => {
      const [lease, earlier] = [recordOf(step.change, 'leases'), recordOf(step.undo, 'leases')];
      if (!lease || !earlier || (lease.start === earlier.start && lease.end === earlier.end)) return [];
      const left = providersOf(step.undo).map((name) => draft.state.inventory.get(name));
      return triggersOf(draft, step, left).filter((trigger) => typeof trigger !== 'string');
    });
    if (openings.length === 0) return false;
    this.add(openings);
    this.budget.steps -= this.queued.size;
    return true;
  }

  private mayFit(waiter: Waiter): boolean {
    const { id, retry } = waiter.record;
    // The counts are taken only around the opening, and a watch is for what happens elsewhere.
    const isWatching = retry?.watch && waiter.lastStart > waiter.firstStart;
    if (!this.opening || isWatching || this.named.has(id)) return true;
    return this.counter.mayFit(waiter, this.opening);
  }

  private putOff(next: Waiter, since: number): void {
    const { draft, opening } = this;
    const { waiters } = draft.state;
    if (opening) {
      const { hasLimitsChanged } = opening;
      const window = {
        start: Math.max(opening.start, draft.now),
        end: opening.end === Infinity ? null : opening.end,
      };
      setRetry(draft, next, { resume: { ...window, since, hasLimitsChanged } });
    }
    for (const id of this.named) {
      const waiter = id === next.record.id || this.queued.has(id) ? waiters.find(id) : undefined;
      if (waiter && (waiter.record.retry?.at ?? Infinity) > draft.now)
        setRetry(draft, waiter, { at: draft.now });
    }
  }
}

/** Offers new room to the waiters, tries those that are due, and goes on with a review that was put off. */
export function reviewWaitlist(draft: Draft, triggers: readonly Trigger[], budget: Budget): void {
  const { waiters } = draft.state;
  const review = new Review(draft, budget);
  const stopped = [...waiters.resuming];
  const left = stopped.flatMap(({ record }) => record.retry?.resume ?? []);
  for (const waiter of stopped) setRetry(draft, waiter, { resume: null });
  const due = waiters.dueBy(draft.now).map(({ record }) => record.id);
  // Those before the place where the review stopped were tried, unless more room has turned up since.
  const [stop] =
    stopped.length === 1 && triggers.every((trigger) => typeof trigger === 'string') ? stopped : [];
  const firstRank = stop && rankOf(draft, stop);
  review.add(
    [...triggers, ...due, ...left.map(openingLeftBy)],
    (waiter) => !firstRank || compareScores(rankOf(draft, waiter), firstRank) >= 0,
  );
  review.run(Math.min(draft.now, ...left.map(({ since }) => since)));
}

/** A command would take room that the waitlist has not been offered yet. Run it again after the due work. */
export class WaitlistGoesFirst extends Error {}

function gainsCapacity(lease: Lease, earlier: Lease | undefined): boolean {
  if (!isOpenLease(lease)) return false;
  if (!earlier) return true;
  return (
    lease.start < earlier.start ||
    endOf(lease) > endOf(earlier) ||
    lease.reservations !== earlier.reservations
  );
}

/** Runs a caller's command. It throws `WaitlistGoesFirst` if the command books what an entry may be about to get. */
export function behindWaitlist<T>(draft: Draft, command: (draft: Draft) => T): T {
  const [stopped] = draft.state.waiters.resuming;
  const resume = stopped?.kind === 'waitlist' ? stopped.record.retry?.resume : undefined;
  if (!resume || resume.since + LONGEST_PRIORITY_SECONDS < draft.now) return command(draft);
  const savepoint = draft.savepoint();
  const reply = command(draft);
  for (const { change, undo } of draft.stepsSince(savepoint)) {
    const lease = change.actor === SYSTEM_ACTOR ? undefined : recordOf(change, 'leases');
    if (!lease || lease.start >= endOf(resume) || endOf(lease) <= resume.start) continue;
    if (gainsCapacity(lease, recordOf(undo, 'leases'))) throw new WaitlistGoesFirst();
  }
  return reply;
}
