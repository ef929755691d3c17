import { type Forecast, type Labels, LeaseholdError } from '../../client/index.ts';
import { joinSelectors } from '../format/selector.ts';
import { secondsOf, startText } from '../format/time.ts';
import { client } from '../state/client.ts';
import { now } from '../state/clock.ts';
import { type Layout, layoutsOf, type SearchRequest } from './layouts.ts';

const MAX_OFFERS = 4;

export interface Offer extends Layout {
  readonly start: number;
  /** It starts sooner than the best layout can, by using more hosts. */
  readonly isSpread: boolean;
}

export interface SearchResult {
  readonly request: SearchRequest;
  /** The providers that the need selects. */
  readonly matching: Labels;
  /** Earliest first. */
  readonly offers: readonly Offer[];
  /** Why there is none, or none at the start that was asked for. */
  readonly forecast?: Forecast;
  /** A limit's refusal of every start. */
  readonly refusal?: LeaseholdError;
}

/** The best layout's offers, and before them the first of each looser layout that starts sooner. */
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
    const latest = request.start === undefined ? Infinity : Math.max(request.start, now() + 1);
    if (offers[0] && offers[0].start <= latest) return { request, matching, offers };
    // In the loosest layout a copy is one of what the person counts. Hosts that lack the class are no part of the cause.
    const reservations = (layouts.at(-1) as Layout).reservations.map((each) => ({ ...each, where }));
    const forecast = await client.forecast(
      { project, reservations, start: startText(request.start, now()), duration: `${request.seconds}s` },
      { signal },
    );
    return { request, matching, offers, forecast };
  } catch (error) {
    if (error instanceof LeaseholdError && error.code === 'limit-exceeded')
      return { request, matching, offers: [], refusal: error };
    throw error;
  }
}
