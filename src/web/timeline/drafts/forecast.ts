// Asks the server whether a draft would fit.
import type { Forecast, LeaseRequest, Problem } from '../../../client/index.ts';
import { instantOf, type Period } from '../../format/time.ts';
import { client } from '../../state/client.ts';
import { now } from '../../state/clock.ts';
import { CALENDAR_CHANGES } from '../../state/event-stream.ts';
import { useLoad } from '../../state/load.ts';
import { useSession } from '../../state/session.ts';
import type { Row } from '../geometry/bars.ts';
import { type Draft, isUnchanged } from '../geometry/draft.ts';
import { lengthOf } from '../geometry/viewport.ts';
import type { TimelineState } from '../state.ts';
import { bookingTermsFor, leasePatch, leaseRequest, rowsOf } from './requests.ts';

/** No forecast is requested until the draft has been still for this long. */
const DEBOUNCE_MS = 90;

/** Both fields are undefined while the forecast for the current draft is loading. */
export interface ForecastState {
  readonly forecast?: Forecast | undefined;
  readonly error?: unknown;
}

/**
 * Loads a forecast whenever `question` changes, unless it is undefined. It must hold all that `ask` sends.
 */
export function useForecast(
  question: unknown,
  ask: (signal: AbortSignal) => Promise<Forecast> | undefined,
): ForecastState {
  const { data, error, isLoading } = useLoad(
    async (signal) => {
      if (question === undefined) return undefined;
      await new Promise((rested) => setTimeout(rested, DEBOUNCE_MS));
      return signal.aborted ? undefined : ask(signal);
    },
    [JSON.stringify(question)],
    question === undefined ? [] : CALENDAR_CHANGES,
  );
  return isLoading ? {} : { forecast: error === undefined ? data : undefined, error };
}

export function toneOf({ forecast, error }: ForecastState): 'neutral' | 'good' | 'bad' {
  return forecast?.fits ? 'good' : forecast || error !== undefined ? 'bad' : 'neutral';
}

/** Returns the forecast for the current draft. */
export function useDraftForecast(timeline: TimelineState, draft: Draft | undefined): ForecastState {
  const { project } = useSession();
  const edit = draft?.kind === 'edit' && !draft.move && !isUnchanged(draft) ? draft : undefined;
  const rows = draft?.kind === 'booking' ? rowsOf(draft, timeline) : [];
  const terms = draft && rows.length > 0 ? bookingTermsFor(rows, draft) : undefined;
  return useForecast(edit ?? terms, (signal) => {
    if (edit) return client.leases.forecast(edit.id, leasePatch(edit, now()), { signal });
    return (
      terms && client.forecast({ ...leaseRequest(terms, project, now()), suggestionLimit: 0 }, { signal })
    );
  });
}

type ForecastWithAlternatives = Forecast & Pick<Problem, 'earliestStart' | 'latestEnd'>;

/**
 * Returns a forecast. If the request does not fit, it adds the next possible start, and an end just before
 * the first block in the way.
 */
export async function forecastWithAlternatives(
  request: LeaseRequest,
  period: Period,
  rows: readonly Row[],
  signal: AbortSignal,
): Promise<ForecastWithAlternatives> {
  const ask = (end = request.end): Promise<Forecast> =>
    client.forecast({ ...request, end, suggestionLimit: 0 }, { signal });
  const forecast = await ask();
  if (forecast.fits) return forecast;
  const { project, reservations, start: notBefore } = request;
  const clash = rows
    .flatMap(({ bars }) => bars)
    .reduce(
      (first, { look, start }) => (look !== 'lent' && start > period.start ? Math.min(first, start) : first),
      period.end,
    );
  const [offers, shorter] = await Promise.all([
    client.offers(
      { project, reservations, notBefore, duration: `${lengthOf(period)}s`, limit: 1 },
      { signal },
    ),
    clash < period.end ? ask(instantOf(clash)) : undefined,
  ]);
  return {
    ...forecast,
    earliestStart: offers.items[0]?.start,
    latestEnd: shorter?.fits ? shorter.end : null,
  };
}
