import type { Forecast, LeaseRequest, Problem } from '../../../client/index.ts';
import { instantOf } from '../../format/time.ts';
import { client } from '../../state/client.ts';
import { lengthOf, type Period } from '../geometry/period.ts';
import type { Row } from '../geometry/pieces.ts';

type Advised = Forecast & Pick<Problem, 'earliestStart' | 'latestEnd'>;

/** A forecast with what would work instead: the next start, and an end just before the first block in the way. */
export async function advisedForecast(
  request: LeaseRequest,
  period: Period,
  rows: readonly Row[],
  signal: AbortSignal,
): Promise<Advised> {
  const ask = (end = request.end): Promise<Forecast> =>
    client.forecast({ ...request, end, suggestionLimit: 0 }, { signal });
  const forecast = await ask();
  if (forecast.fits) return forecast;
  const { project, reservations, start: notBefore } = request;
  const clash = rows
    .flatMap(({ pieces }) => pieces)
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
