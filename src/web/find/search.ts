import { type Forecast, type Labels, LeaseholdError } from '../../client/index.ts';
import { secondsOf, startText } from '../format/time.ts';
import { client } from '../state/client.ts';
import { now } from '../state/now.ts';
import { type Layout, layoutsOf, type Need } from './layouts.ts';
import { allOf } from './stock.ts';

const MOST_OFFERS = 4;

export interface Offer extends Layout {
  readonly start: number;
  /** It starts sooner than the best layout can, by using more hosts. */
  readonly isSpread: boolean;
}

export interface Findings {
  readonly need: Need;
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
async function offersOf(
  need: Need,
  layouts: readonly Layout[],
  project: string,
  signal: AbortSignal,
): Promise<Offer[]> {
  const offers: Offer[] = [];
  for (const layout of layouts) {
    const soonest = offers[0]?.start ?? Infinity;
    if (soonest <= Math.max(need.start ?? 0, now() + 1)) break;
    const isSpread = offers.length > 0;
    const { items } = await client.offers(
      {
        project,
        reservations: layout.reservations,
        duration: `${need.seconds}s`,
        notBefore: startText(need.start, now()),
        limit: isSpread ? 1 : MOST_OFFERS,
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

export async function search(need: Need, project: string, signal: AbortSignal): Promise<Findings> {
  const where = allOf(need.where, need.kind === 'hosts' ? '' : need.className);
  const matching = await client.labels({ where }, { signal });
  const layouts = layoutsOf(need, matching);
  try {
    const offers = await offersOf(need, layouts, project, signal);
    const latest = need.start === undefined ? Infinity : Math.max(need.start, now() + 1);
    if (offers[0] && offers[0].start <= latest) return { need, matching, offers };
    // In the loosest layout a copy is one of what the person counts. Hosts that lack the class are no part of the cause.
    const reservations = (layouts.at(-1) as Layout).reservations.map((each) => ({ ...each, where }));
    const forecast = await client.forecast(
      { project, reservations, start: startText(need.start, now()), duration: `${need.seconds}s` },
      { signal },
    );
    return { need, matching, offers, forecast };
  } catch (error) {
    if (error instanceof LeaseholdError && error.code === 'limit-exceeded')
      return { need, matching, offers: [], refusal: error };
    throw error;
  }
}
