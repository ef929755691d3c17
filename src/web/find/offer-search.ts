// Asks the server for the times at which a search request fits.
import { type Forecast, type Labels, LeaseholdError } from '../../client/index.ts';
import { joinSelectors } from '../format/selector.ts';
import { secondsOf, startText } from '../format/time.ts';
import { client } from '../state/client.ts';
import { now } from '../state/clock.ts';
import { type Layout, layoutsOf, type SearchRequest } from './layouts.ts';

const MAX_OFFERS = 4;

export interface Offer extends Layout {
  readonly start: number;
  /** True if the offer uses more hosts than the best layout in order to start sooner. */
  readonly isSpread: boolean;
}

export interface SearchResult {
  readonly request: SearchRequest;
  /** Describes the providers that the request selects. */
  readonly matching: Labels;
  /** The offers, earliest first. */
  readonly offers: readonly Offer[];
  /** Explains why there is no offer at all, or none at the requested start. */
  readonly forecast?: Forecast;
  /** If the soonest start was asked for and is not now: what is in the way now, and just before the offer. */
  readonly obstacles?: readonly Forecast[];
  /** The error from a limit that refuses the request at every start. */
  readonly refusal?: LeaseholdError;
}

/** Returns the best layout's offers, after the first offer of each looser layout that starts sooner. */
async function loadOffers(
  request: SearchRequest,
  layouts: readonly Layout[],
  project: string,
  signal: AbortSignal,
): Promise<Offer[]> {
  const offers: Offer[] = [];
  for (const layout of layouts) {
    const soonest = offers[0]?.start ?? Infinity;
    if (soonest <= Math.max(request.start ?? 0, now() + 1)) break;
    const isSpread = offers.length > 0;
    const { items } = await client.offers(
      {
        project,
        reservations: layout.reservations,
        duration: `${request.seconds}s`,
        notBefore: startText(request.start, now()),
        limit: isSpread ? 1 : MAX_OFFERS,
      },
      { signal },
    );
    offers.unshift(
      ...items
        .map(({ start }) => ({ ...layout, isSpread, start: secondsOf(start) }))
        .filter(({ start }) => start < soonest),
    );
  }
  return offers;
}

export async function searchOffers(
  request: SearchRequest,
  project: string,
  signal: AbortSignal,
): Promise<SearchResult> {
  const where = joinSelectors(request.where, request.kind === 'hosts' ? '' : request.className);
  const matching = await client.labels({ where }, { signal });
  const layouts = layoutsOf(request, matching);
  try {
    const offers = await loadOffers(request, layouts, project, signal);
    const first = offers[0]?.start ?? Infinity;
    if (first <= Math.max(request.start ?? 0, now() + 1)) return { request, matching, offers };
    // The forecast uses the loosest layout, in which one copy is one unit that the user asked for. Its
    // selector leaves out hosts that lack the class, so that they are not reported as a cause.
    const reservations = (layouts.at(-1) as Layout).reservations.map((each) => ({ ...each, where }));
    const forecastAt = (start: number | undefined): Promise<Forecast> =>
      client.forecast(
        { project, reservations, start: startText(start, now()), duration: `${request.seconds}s` },
        { signal },
      );
    if (request.start !== undefined || first === Infinity)
      return { request, matching, offers, forecast: await forecastAt(request.start) };
    const forecasts = await Promise.all([forecastAt(undefined), forecastAt(first - 1)]);
    return { request, matching, offers, obstacles: forecasts.filter(({ fits }) => !fits) };
  } catch (error) {
    if (error instanceof LeaseholdError && error.code === 'limit-exceeded')
      return { request, matching, offers: [], refusal: error };
    throw error;
  }
}
