import type { Forecast, Offer, ReservationForecast } from '../../client/index.ts';
import { FILTER_NAMES } from '../../model/provider.ts';
import { costText } from '../../model/statement.ts';
import { groupBy, sortedBy } from '../../model/values/lists.ts';
import type { Clock } from '../../terminal/clock.ts';
import { aligned, fields, table } from '../../terminal/output.ts';
import { counted, listed } from '../../terminal/text.ts';
import { copyLines } from './reservation.ts';
import { placesText } from './values.ts';

export const SEARCH_GAVE_UP = 'The search ran out of budget, so it may have missed a way to fit.';

export const SEE_LIMITS = '"leasehold limits" shows the limits, and what is left under them.';

const MOST_REASONS = 3;
const MOST_PLACES = 4;

export function offerLines(offers: readonly Offer[], clock: Clock): string[] {
  return table(offers, [
    { title: '#', cell: (offer) => String(offers.indexOf(offer) + 1) },
    { title: clock.columnTitle('START'), cell: ({ start }) => clock.local(start) },
    { title: 'END', cell: ({ end }) => clock.local(end) },
    { title: 'STARTS', cell: ({ start }) => clock.distance(start) },
  ]);
}

/**
 * Returns a table of how many providers each filter rejected, with its most common reasons. The last filter
 * comes first, since its providers came nearest to fitting.
 */
export function rejectionLines(
  { rejected, rejectedBy }: ReservationForecast,
  clock: Clock,
  isFull = false,
): string[] {
  const rows = FILTER_NAMES.toReversed().flatMap((filter) => {
    const count = rejectedBy[filter];
    if (!count) return [];
    const own = rejected.filter((rejection) => rejection.filter === filter);
    const groups = isFull
      ? own.map((rejection) => [rejection])
      : sortedBy(groupBy(own, ({ reason }) => reason).values(), ({ length }) => [-length]).slice(
          0,
          MOST_REASONS,
        );
    const reasons = groups.map(
      ([first]) => `${first?.provider}: ${clock.localiseTimes(first?.reason ?? '')}`,
    );
    const [first = '', ...rest] = reasons;
    return [[filter, count.toLocaleString('en-US'), first], ...rest.map((reason) => ['', '', reason])];
  });
  if (rows.length === 0) return [];
  return ['', ...aligned([['REJECTED BY', 'PROVIDERS', 'FOR EXAMPLE'], ...rows], ['left', 'right'])];
}

export function fitText(
  { possible, requested, allocations }: ReservationForecast,
  index: number,
  most = MOST_PLACES,
): string {
  const places = possible > 0 ? `, on ${placesText(allocations, most)}` : '';
  return `Reservation ${index + 1}: room for ${possible} of ${requested}${places}`;
}

function candidateLines({ candidates }: ReservationForecast, start: string, clock: Clock): string[] {
  if (candidates.length === 0) return [];
  const ranked = candidates.map((candidate, index) => ({ ...candidate, rank: index + 1 }));
  return [
    '',
    ...table(ranked, [
      { title: 'RANK', cell: ({ rank }) => String(rank), align: 'right' },
      { title: 'CANDIDATE', cell: ({ provider }) => provider },
      {
        title: 'CLEAR OF JOBS',
        cell: ({ readyAt }) => (readyAt > start ? clock.local(readyAt) : ''),
        optional: true,
      },
    ]),
  ];
}

function limitLines({ limit }: Forecast, clock: Clock): string[] {
  if (!limit) return [];
  const later = limit.passesAt ? [`The same request passes from ${clock.withDistance(limit.passesAt)}.`] : [];
  return [`${clock.localiseTimes(limit.detail)}.`, ...later, SEE_LIMITS];
}

export function forecastLines(
  forecast: Forecast,
  ignored: readonly string[],
  clock: Clock,
  isFull = false,
): string[] {
  const { fits, exhaustive, start, end, readyAt, moves, reservations } = forecast;
  const most = isFull ? Infinity : MOST_PLACES;
  const verdict =
    (fits ? 'It fits' : 'It does not fit') + (ignored.length > 0 ? `, ignoring ${listed(ignored)}` : '');
  const sections = reservations.flatMap((found, index) => [
    '',
    fitText(found, index, most),
    ...candidateLines(found, start, clock),
    ...rejectionLines(found, clock, isFull),
  ]);
  return [
    `${verdict}. Nothing was booked.`,
    ...limitLines(forecast, clock),
    ...(fits || exhaustive ? [] : [SEARCH_GAVE_UP]),
    '',
    ...fields([
      ['Start', clock.withDistance(start)],
      [
        'Ready',
        readyAt !== null &&
          readyAt > start &&
          `${clock.withDistance(readyAt)}, once jobs have had their notice`,
      ],
      ['End', end === null ? 'until released' : clock.withZone(end)],
      ['Cost', costText(forecast)],
      ['Moves', moves > 0 && `${counted(moves, 'pending lease')}, to make room`],
    ]),
    ...(fits
      ? copyLines(
          reservations.map(({ allocations }) => allocations),
          most,
        )
      : []),
    ...sections,
  ];
}
