import { KINDS, type Kind, type Write } from '../../model/change.ts';
import type { View } from './draft.ts';
import { providersOf } from './kinds.ts';
import { State } from './state.ts';

// The scheduler measures its work in steps, and never in time. A step is about one look at one provider.

/**
 * A computation that can be paused. After each small piece it yields the steps that the piece took.
 *
 * At a pause it may be in the middle of a what-if, so nobody else may use its state until it has ended. Work
 * on the site's own state is therefore finished or given up at once. Only work on a copy waits for long.
 */
export type Work<T> = Generator<number, T, unknown>;

/** Runs work to its end without a pause. */
export function finish<T>(work: Work<T>): T {
  for (;;) {
    const next = work.next();
    if (next.done) return next.value;
  }
}

/**
 * Returns the steps that one request may take while everyone else waits. It grows with the site, so that a
 * request can always look at each provider a few times.
 */
export function quickBudgetOf({ state }: View): number {
  return 15_000 + 8 * state.inventory.size;
}

/** The steps that one request has left. */
export class Budget {
  steps: number;

  constructor(steps: number) {
    this.steps = steps;
  }

  /** Runs work to its end. If the steps run out first, it undoes the work and returns null. */
  spendOn<T extends object>(work: Work<T>): T | null {
    for (let next = work.next(); ; next = work.next()) {
      if (next.done) return next.value;
      this.steps -= next.value;
      if (this.steps < 0) break;
    }
    this.steps = 0;
    giveUp(work);
    return null;
  }
}

/** Ends paused work early, which undoes its what-ifs. */
export function giveUp(work: Generator<unknown, unknown, never>): void {
  work.return(undefined);
}

/** These kinds of record have no bearing on placement or on who may ask, and a site may have many of them. */
const NOT_COPIED: readonly Kind[] = ['invites', 'feeds', 'subscriptions', 'waitlist'];
const STEPS_PER_COPIED_BOOKING = 8;

function* rebuild(
  view: View,
  seq: number,
  tables: readonly (readonly [Kind, readonly unknown[]])[],
): Work<View> {
  const state = new State();
  for (const [kind, records] of tables) {
    for (const record of records) {
      const write = { kind, record, removed: false } as Write;
      state.apply(write);
      yield STEPS_PER_COPIED_BOOKING * (1 + providersOf(write).length);
    }
  }
  state.seq = seq;
  return { ...view, state };
}

/**
 * Returns work that builds a private copy of the site as it is at this call. That work reads the site no
 * more. Records never change, so the copy shares them, and only the indexes take new memory.
 */
export function copyOf({ state, now, policy }: View): Work<View> {
  const kinds = KINDS.filter((kind) => !NOT_COPIED.includes(kind));
  const tables = kinds.map((kind) => [kind, [...state.records[kind].values()]] as const);
  return rebuild({ state, now, policy }, state.seq, tables);
}

/** Whether a site has memory for a copy. One whose memory is fixed, as a Worker's is, has none. */
export function mayCopy({ policy }: View): boolean {
  return !policy.isMemoryFixed;
}
