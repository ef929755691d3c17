import { endOf } from '../../../model/lease.ts';
import { hasStarted } from '../../../model/lease-status.ts';
import { formatInstant } from '../../../model/time/instants.ts';
import { causeOf, type LimitExceeded } from '../../admission/limits/refusal.ts';
import type { View } from '../../state/draft.ts';
import type { Errand } from './errand.ts';
import { type Advice, findTimes, isStaleIn, waysOut } from './refusal.ts';

/** Finds when a request that a limit refused would pass, outside the lock. Null if the lease has changed since. */
export function* adviseOnLimit(
  view: View,
  { lease, breach, preface }: LimitExceeded,
): Errand<Omit<Advice, 'reservations'> | null> {
  if (isStaleIn(view, lease) || breach.rule === 'releaseIfIdle') return null;
  const times = yield* findTimes(view, lease);
  const cause = preface + causeOf(lease, breach);
  // The search does not see the other occurrences of a series, which were refused with this one.
  if (preface && times.earliestStart === lease.start) {
    const detail = `${cause}; the other occurrences count against it, so ask for fewer or shorter ones`;
    return { detail, earliestStart: null };
  }
  const { passesAt = Infinity } = breach;
  const later =
    passesAt < endOf(lease)
      ? [`the same request passes if it is sent from ${formatInstant(passesAt)} on`]
      : [];
  const ways = [...waysOut(times), ...later].join(', and ');
  const otherwise = `no ${hasStarted(lease) ? 'end' : 'later start'} passes, so ask for less, or ask an administrator`;
  return { detail: `${cause}; ${ways || otherwise}`, ...times };
}
