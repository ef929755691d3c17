import { formatResources } from '../../model/amounts.ts';
import type { FilterName } from '../../model/filters.ts';
import { formatInstant } from '../../model/instants.ts';
import { endOf, hasStarted, type Lease } from '../../model/lease.ts';
import type { NoCapacity } from '../leasing/admission.ts';
import type { Request } from '../leasing/request.ts';
import type { View } from '../state/draft.ts';
import type { Errand } from './errand.ts';
import { explain, type ReservationForecast } from './forecast.ts';
import { findLatestEnd } from './latest-end.ts';
import { findOffers } from './offers.ts';

/** What a refusal for lack of room tells beyond that. */
export interface Advice {
  readonly detail: string;
  readonly reservations: readonly ReservationForecast[];
  readonly earliestStart: number | null;
  /** Only for an extension. */
  readonly latestEnd?: number | null;
}

const NO_REPLACEMENT = 'No other provider can take its place; widen the selector, or try again later';

const DROPPED: Record<FilterName, string> = {
  selector: 'not matching',
  kind: 'not hosts',
  status: 'not up',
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

function causeOf({ lease, least }: Request, forecasts: readonly ReservationForecast[]): string | null {
  const index = forecasts.findIndex(({ possible }, at) => possible < (least[at] as number));
  const [found, reservation] = [forecasts[index], lease.reservations[index]];
  if (!found || !reservation) return null;
  const what = reservation.resources
    ? `× ${formatResources(reservation.resources)}`
    : `whole host${least[index] === 1 ? '' : 's'}`;
  const dropped = Object.entries(found.rejectedBy).map(
    ([filter, count]) => `${count} ${DROPPED[filter as FilterName]}`,
  );
  return [
    `${forecasts.length > 1 ? `Reservation ${index + 1}` : 'The lease'} needs ${least[index]} ${what}`,
    reservation.standby ? ' with standbys' : '',
    hasStarted(lease) ? ', keeps the providers that it has,' : ',',
    ` and there is room for ${found.possible}`,
    dropped.length > 0 ? ` (providers: ${dropped.join(', ')})` : '',
  ].join('');
}

function remedyOf(
  lease: Lease,
  { earliestStart, latestEnd }: Pick<Advice, 'earliestStart' | 'latestEnd'>,
): string {
  const ways = [
    typeof latestEnd === 'number' ? `it can end at ${formatInstant(latestEnd)} at the latest` : [],
    earliestStart === null ? [] : `the earliest start that fits is ${formatInstant(earliestStart)}`,
  ].flat();
  if (ways.length > 0) return ways.join(', and ');
  return hasStarted(lease) ? 'ask for less, or try again later' : 'ask for less, or widen the selector';
}

/** Looks into a refusal, outside the lock. Null if the lease has changed since. */
export function* adviseOn(first: View, { request, message, preface }: NoCapacity): Errand<Advice | null> {
  const { lease } = request;
  const stored = first.state.records.leases.get(lease.id);
  const isStale = ({ state, now }: View): boolean => {
    const isNew = lease.reservations.every(({ allocations }) => allocations.length === 0);
    return endOf(lease) <= now || (!isNew && state.records.leases.get(lease.id)?.version !== lease.version);
  };
  if (isStale(first)) return null;
  const { reservations } = explain(first, request);
  if (request.isRehousing) return { detail: NO_REPLACEMENT, reservations, earliestStart: null };
  const cause = causeOf(request, reservations);
  const isExtension = stored !== undefined && stored.start === lease.start && endOf(lease) > endOf(stored);
  let view = yield;
  const times: { earliestStart: number | null; latestEnd?: number | null } = { earliestStart: null };
  if (isExtension) times.latestEnd = isStale(view) ? null : yield* findLatestEnd(view, lease);
  view = yield;
  if (!hasStarted(lease)) {
    times.earliestStart = (yield* findOffers(view, { lease, limit: 1, isStale })).starts[0] ?? null;
  }
  return {
    detail: cause ? `${preface}${cause}; ${remedyOf(lease, times)}` : message,
    reservations,
    ...times,
  };
}
