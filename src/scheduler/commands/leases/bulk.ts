import { BOUNDS, pastBound } from '../../../model/bounds.ts';
import type { Lease } from '../../../model/lease.ts';
import type { Caller } from '../../../model/people.ts';
import { invalid, Refusal } from '../../../model/refusal.ts';
import { sumBy } from '../../../model/values/lists.ts';
import { NeedsPlanning, requirePlanned } from '../../admission/planning.ts';
import type { Draft } from '../../state/draft.ts';
import { createLease, type LeaseInput } from './create.ts';

interface BulkInput {
  readonly items: readonly LeaseInput[];
  readonly skipConflicts?: boolean | undefined;
  readonly dryRun?: boolean | undefined;
}

/** With `skipConflicts`, only these refusals leave an item out. A mistake in any item refuses the whole request. */
function isConflict({ code }: Refusal): boolean {
  return code === 'no-capacity' || code === 'limit-exceeded';
}

/** Returns a refusal of one item as a refusal of the request, which says which item it is about. */
function aboutItem(index: number, refusal: Refusal): Refusal {
  const { code, message, extras } = refusal;
  const [fault] = (extras.errors ?? []) as { path: string; message: string }[];
  if (fault) return invalid(`items.${index}.${fault.path}`, fault.message);
  const whole = new Refusal(code, `items.${index}: ${message}`, { ...extras, item: index });
  return Object.assign(whole, { cause: refusal });
}

/** Books leases in the order given. Returns each lease, or with `skipConflicts` the reason why it was left out. */
export function createLeases(
  draft: Draft,
  caller: Caller,
  { items, skipConflicts, dryRun }: BulkInput,
): (Lease | Refusal)[] {
  const copies = sumBy(items, ({ reservations }) => sumBy(reservations, ({ count }) => count));
  if (copies > BOUNDS.copies)
    throw invalid(
      'items',
      `they may have at most ${BOUNDS.copies} copies in all (copies); split the request`,
      pastBound('copies'),
    );
  const before = draft.savepoint();
  const outcomes = items.flatMap((input, index) => {
    if (input.start === 'earliest')
      throw invalid(`items.${index}.start`, 'give a time, or book this lease by itself');
    const savepoint = draft.savepoint();
    try {
      return createLease(draft, caller, input);
    } catch (error) {
      // The later items name their admissions too, so that one round plans them all. There are few rounds.
      if (error instanceof NeedsPlanning) return [];
      if (!(error instanceof Refusal)) throw error;
      if (!skipConflicts || !isConflict(error)) throw aboutItem(index, error);
      draft.rollBack(savepoint);
      return error;
    }
  });
  requirePlanned(draft);
  // A later lease may have moved an earlier one.
  const latest = outcomes.map((outcome) =>
    outcome instanceof Refusal ? outcome : draft.latest('leases', outcome),
  );
  if (dryRun) draft.rollBack(before);
  return latest;
}
