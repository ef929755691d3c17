// An administrator's urgent booking, which cancels the pending leases that are in its way.
import type { Lease } from '../../../model/lease.ts';
import type { Caller } from '../../../model/people.ts';
import { invalid } from '../../../model/refusal.ts';
import { retryWith } from '../../../model/retry.ts';
import { requireAdmin } from '../../access/rights.ts';
import { NoCapacity } from '../../admission/admit.ts';
import { findDisplaced, mayDisplace, requestDisplacing } from '../../admission/displacement.ts';
import { admit, isBounded, startOver } from '../../admission/planning.ts';
import { type LeaseInput, leaseFromInput } from '../../admission/terms/new-lease.ts';
import type { Draft, View } from '../../state/draft.ts';
import { Budget, quickBudgetOf, type Work } from '../../state/work.ts';
import { releaseLease } from '../../transitions/lease.ts';
import { entryFor } from '../../transitions/waitlist.ts';
import { hypotheticalLease } from './create.ts';
import { settleLease } from './lifecycle.ts';

function checkUrgent(caller: Caller, { start, holdForSeconds }: LeaseInput): void {
  requireAdmin(caller, 'displace leases');
  if (start === 'earliest') throw invalid('start', 'with displace, give the time at which it must start');
  if (holdForSeconds !== undefined)
    throw invalid('holdFor', 'a hold may expire, so it displaces nobody; leave out holdFor or displace');
}

/** Finds the leases that a request with `displace` would cancel. It changes nothing. */
export function displacedBy(view: View, caller: Caller, input: LeaseInput): Work<string[]> {
  checkUrgent(caller, input);
  return findDisplaced(view, hypotheticalLease(view, caller, input));
}

/**
 * Books a lease, cancels those in its way, and gives each of their holders an entry for the same window.
 * `foundEarlier` is what `displacedBy` found outside the lock. It is used if there are too few steps to look again.
 */
export function createUrgentLease(
  draft: Draft,
  caller: Caller,
  input: LeaseInput & { readonly reason?: string | undefined },
  foundEarlier: readonly string[] = [],
): Lease {
  checkUrgent(caller, input);
  if (input.reason === undefined)
    throw invalid('reason', 'it is required with displace; say why, for those who lose their leases');
  const wanted = leaseFromInput(draft, caller, input);
  const budget = new Budget(isBounded(draft) ? quickBudgetOf(draft) : Infinity);
  const found = budget.spendOn(findDisplaced(draft, wanted));
  const displaced = (found ?? foundEarlier)
    .flatMap((id) => draft.state.records.leases.get(id) ?? [])
    .filter((lease) => mayDisplace(draft, wanted, lease));
  let placed: Lease;
  try {
    const ids = displaced.map(({ id }) => id);
    placed = admit(draft, wanted, requestDisplacing(draft, wanted, ids));
  } catch (error) {
    // Another booking has come since the search outside the lock, so that search must be made again.
    if (error instanceof NoCapacity && !found && displaced.length > 0) startOver(draft);
    throw error;
  }
  // Of those who lose a lease, the one who had it longest waits first.
  for (const lease of displaced.toReversed()) {
    releaseLease(draft, lease);
    const retry = retryWith(null, { at: draft.now });
    const entry = { ...entryFor(draft, lease), displaced: lease.id, waivedLimits: lease.waivedLimits, retry };
    draft.put('waitlist', entry, 'waitlist.created');
  }
  return settleLease(draft, draft.put('leases', { ...placed, serial: draft.nextSeq }, 'lease.created'));
}
