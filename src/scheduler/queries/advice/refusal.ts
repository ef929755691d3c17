import { endOf, type Lease } from '../../../model/lease.ts';
import { hasStarted } from '../../../model/lease-status.ts';
import type { FilterName } from '../../../model/provider.ts';
import type { Reservation } from '../../../model/reservation.ts';
import { formatInstant } from '../../../model/time/instants.ts';
import { formatResources } from '../../../model/values/amounts.ts';
import { sumBy } from '../../../model/values/lists.ts';
import type { NoCapacity } from '../../admission/admit.ts';
import { describeBreach, type LimitExceeded } from '../../admission/limits/refusal.ts';
import { findOffers } from '../../admission/offers.ts';
import type { AdmissionRequest } from '../../admission/request.ts';
import type { ResumableSearch } from '../../admission/resumable-search.ts';
import type { View } from '../../state/draft.ts';
import { explain, type ReservationForecast } from './forecast.ts';
import { findLatestEnd } from './latest-end.ts';

/** The explanation and the alternatives that are added to a refusal. */
export interface Advice {
  readonly detail: string;
  readonly reservations: readonly ReservationForecast[];
  readonly earliestStart: number | null;
  /** The latest end that fits. It is present only for an extension. */
  readonly latestEnd?: number | null;
}

const DROPPED: Record<FilterName, string> = {
  selector: 'not matching',
  kind: 'not hosts',
  status: 'not up',
  owner: 'owned by another project',
  size: 'too small',
  numa: 'without fitting NUMA cells',
  items: 'without the named items',
  maintenance: 'under maintenance',
  busy: 'busy',
  jobs: 'lent for too long',
  reach: 'out of reach',
  together: 'not together',
  apart: 'not apart',
  standby: 'holding the other of a pair',
};

function describeRejections({ rejectedBy }: ReservationForecast): string {
  const dropped = Object.entries(rejectedBy).map(
    ([filter, count]) => `${count} ${DROPPED[filter as FilterName]}`,
  );
  return dropped.length > 0 ? ` (providers: ${dropped.join(', ')})` : '';
}

function noReplacement(forecasts: readonly ReservationForecast[]): string {
  const short = forecasts.find(({ possible, requested }) => possible < requested);
  return `No other provider can take its place${short ? describeRejections(short) : ''}; widen the selector, or try again later`;
}

/** Names a provider that a started lease cannot leave, if one is in the way. */
function obstacleIn(
  { allocations }: Reservation,
  { rejected, rejectedBy }: ReservationForecast,
): string | null {
  const homes = new Set(allocations.map(({ provider }) => provider));
  const first = rejected.find(({ provider }) => homes.has(provider));
  if (!first) return null;
  const others = sumBy(Object.values(rejectedBy), (count) => count) - 1;
  const more =
    others > 0 ? `, and ${others} more of its providers ${others === 1 ? 'is' : 'are'} in the way` : '';
  return `The lease has started, so it cannot leave ${first.provider}: ${first.reason}${more}`;
}

function describeShortage(
  { lease, least }: AdmissionRequest,
  forecasts: readonly ReservationForecast[],
): string | null {
  const index = forecasts.findIndex(({ possible }, at) => possible < (least[at] as number));
  const [found, reservation] = [forecasts[index], lease.reservations[index]];
  if (!found || !reservation) return null;
  const obstacle = hasStarted(lease) && obstacleIn(reservation, found);
  if (obstacle) return obstacle;
  const what = reservation.resources
    ? `× ${formatResources(reservation.resources)}`
    : `whole host${least[index] === 1 ? '' : 's'}`;
  return [
    `${forecasts.length > 1 ? `Reservation ${index + 1}` : 'The lease'} needs ${least[index]} ${what}`,
    reservation.standby ? ' with standbys' : '',
    `, and there is room for ${found.possible}${describeRejections(found)}`,
  ].join('');
}

type Times = Pick<Advice, 'earliestStart' | 'latestEnd'>;

function describeAlternatives({ earliestStart, latestEnd }: Times): string[] {
  return [
    typeof latestEnd === 'number' ? `it can end at ${formatInstant(latestEnd)} at the latest` : [],
    earliestStart === null ? [] : `the earliest start that fits is ${formatInstant(earliestStart)}`,
  ].flat();
}

function remedyOf(lease: Lease, times: Times): string {
  const otherwise = hasStarted(lease)
    ? 'ask for less, or try again later'
    : 'ask for less, or widen the selector';
  return describeAlternatives(times).join(', and ') || otherwise;
}

/** Whether a refused lease has ended or been changed since it was refused. */
function hasChangedSince({ state, now }: View, lease: Lease): boolean {
  const isNew = lease.reservations.every(({ allocations }) => allocations.length === 0);
  return endOf(lease) <= now || (!isNew && state.records.leases.get(lease.id)?.version !== lease.version);
}

/**
 * Finds the earliest start at which a refused lease would be granted, and for an extension the latest end.
 */
function* findTimes(first: View, lease: Lease): ResumableSearch<Times> {
  const stored = first.state.records.leases.get(lease.id);
  const isExtension = stored !== undefined && stored.start === lease.start && endOf(lease) > endOf(stored);
  const isStale = (view: View): boolean => hasChangedSince(view, lease);
  let view = yield;
  const latestEnd = isExtension && !isStale(view) ? yield* findLatestEnd(view, lease) : null;
  view = yield;
  const offers = hasStarted(lease) ? null : yield* findOffers(view, { lease, limit: 1, isStale });
  return { earliestStart: offers?.starts[0] ?? null, ...(isExtension && { latestEnd }) };
}

/**
 * Explains a refusal for lack of capacity, outside the lock. The result is null if the lease has changed
 * since.
 */
export function* adviseOn(
  view: View,
  { request, message, preface }: NoCapacity,
): ResumableSearch<Advice | null> {
  const { lease } = request;
  if (hasChangedSince(view, lease)) return null;
  const { reservations } = yield* explain(view, request);
  if (request.isRelocation) return { detail: noReplacement(reservations), reservations, earliestStart: null };
  const cause = describeShortage(request, reservations);
  const times = yield* findTimes(view, lease);
  return {
    detail: cause ? `${preface}${cause}; ${remedyOf(lease, times)}` : message,
    reservations,
    ...times,
  };
}

/**
 * Finds when a request that a limit refused would pass, outside the lock. The result is null if the lease has
 * changed since.
 */
export function* adviseOnLimit(
  view: View,
  { lease, breach, preface }: LimitExceeded,
): ResumableSearch<Omit<Advice, 'reservations'> | null> {
  if (hasChangedSince(view, lease) || breach.rule === 'releaseIfIdle') return null;
  const times = yield* findTimes(view, lease);
  const cause = preface + describeBreach(lease, breach);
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
  const ways = [...describeAlternatives(times), ...later].join(', and ');
  const otherwise = `no ${hasStarted(lease) ? 'end' : 'later start'} passes, so ask for less, or ask an administrator`;
  return { detail: `${cause}; ${ways || otherwise}`, ...times };
}
