import { runInSlices } from '../../ledger/sliced-search.ts';
import { type Lease, leaseCost } from '../../model/lease.ts';
import type { Caller } from '../../model/people.ts';
import { invalid } from '../../model/refusal.ts';
import { formatInstant } from '../../model/time/instants.ts';
import { instantOrNull } from '../../model/wire/fields.ts';
import {
  type ForecastReply,
  forecastRequest,
  forecastSchema,
  latestEndSchema,
  type OffersReply,
  offersRequest,
  offersSchema,
  reservationForecastReply,
} from '../../model/wire/forecasts.ts';
import { priceReply } from '../../model/wire/holdings.ts';
import { leasePatch } from '../../model/wire/leases.ts';
import { describeBreach, limitFindingOf } from '../../scheduler/admission/limits/refusal.ts';
import { shiftedTo } from '../../scheduler/admission/offers.ts';
import type { ResumableSearch } from '../../scheduler/admission/resumable-search.ts';
import { hypotheticalLease, type LeaseInput, offersFor } from '../../scheduler/commands/leases/create.ts';
import { displacedBy } from '../../scheduler/commands/leases/displace.ts';
import { hypotheticalEdit, type LeasePatch, offersForEdit } from '../../scheduler/commands/leases/edit.ts';
import { type ForecastOptions, forecast } from '../../scheduler/queries/advice/forecast.ts';
import { latestEndOf } from '../../scheduler/queries/advice/latest-end.ts';
import type { View } from '../../scheduler/state/draft.ts';
import type { Work } from '../../scheduler/state/work.ts';
import { readUrl } from '../http/request.ts';
import { keyIn, NO_FIELDS, type Route, type RouteGroup, replyWith } from '../http/route.ts';
import { question } from '../http/write.ts';

const latestEndRoute: Route = {
  id: 'getLatestEnd',
  at: 'GET /leases/{id}/latest-end',
  summary: 'Ask how far a lease could be extended',
  description: "For whoever may change the lease, while it is unfinished. It respects the project's limits.",
  reply: latestEndSchema,
  async handle(c, { callerIn }, { ledger }) {
    readUrl(c.req.url, NO_FIELDS);
    const end = await runInSlices(ledger, c.req.raw.signal, (view) =>
      latestEndOf(view, hypotheticalEdit(view, callerIn(view), keyIn(c), {})),
    );
    return replyWith(c, { latestEnd: instantOrNull(end === Infinity ? null : end) });
  },
};

function* forecastReply(view: View, lease: Lease, options?: ForecastOptions): Work<ForecastReply> {
  const { fits, exhaustive, readyAt, placed, moves, reservations, breach } = yield* forecast(
    view,
    lease,
    options,
  );
  return {
    fits,
    exhaustive,
    start: formatInstant(lease.start),
    end: instantOrNull(lease.end),
    readyAt: instantOrNull(readyAt),
    limit: breach && { ...limitFindingOf(breach), detail: describeBreach(lease, breach) },
    ...priceReply(placed?.price ?? null, placed && leaseCost(placed)),
    moves,
    reservations: reservations.map(reservationForecastReply),
    displaces: options?.displaces ?? [],
  };
}

function* forecastLease(
  first: View,
  caller: Caller,
  { lease: input, displace, options }: { lease: LeaseInput; displace?: boolean; options: ForecastOptions },
): ResumableSearch<ForecastReply> {
  const displaces = displace ? yield* displacedBy(first, caller, input) : [];
  const asked = hypotheticalLease(first, caller, input);
  const offers = input.start === 'earliest' ? yield* offersFor(first, caller, input, 1) : null;
  const view = offers ? yield : first;
  const lease = shiftedTo(asked, Math.max(offers?.starts[0] ?? asked.start, view.now));
  const reply = yield* forecastReply(view, lease, { ...options, displaces });
  return { ...reply, exhaustive: reply.exhaustive && (offers?.exhaustive ?? true) };
}

function* forecastEdit(
  first: View,
  caller: Caller,
  patch: LeasePatch,
  id: string,
): ResumableSearch<ForecastReply> {
  const offers = patch.start === 'earliest' ? yield* offersForEdit(first, caller, id, patch) : null;
  const view = yield;
  const asked = hypotheticalEdit(view, caller, id, patch);
  const lease = offers ? shiftedTo(asked, Math.max(asked.start, offers.starts[0] ?? 0)) : asked;
  if (lease.end === view.now) throw invalid('end', 'a lease can always end now; forecast a later end');
  return yield* forecastReply(view, lease);
}

function* findOffers(
  view: View,
  caller: Caller,
  { lease, seconds, limit }: { lease: LeaseInput; seconds: number; limit: number },
): ResumableSearch<OffersReply> {
  const { starts, exhaustive } = yield* offersFor(view, caller, lease, limit);
  const items = starts.map((start) => ({ start: formatInstant(start), end: formatInstant(start + seconds) }));
  return { items, exhaustive };
}

export const forecastRoutes: RouteGroup = {
  name: 'Forecasts and offers',
  description:
    'These run the same admission as a booking, moves included. They hold nothing, and readers may ask about a new lease.',
  routes: [
    question({
      id: 'forecast',
      at: 'POST /forecast',
      summary: 'Ask whether a lease would fit',
      description:
        'Tells where each copy would go, what else could take one, and why each other provider could not.',
      body: forecastRequest,
      example: { start: 'now', duration: '3d', reservations: [{ count: 2, where: 'model=H100' }] },
      reply: forecastSchema,
      search: forecastLease,
    }),
    question({
      id: 'forecastEdit',
      at: 'POST /leases/{id}/forecast',
      summary: 'Ask whether a change to a lease would fit',
      description:
        'For whoever may change the lease, while it is unfinished. What it holds now is not in its way.',
      body: leasePatch,
      example: { duration: '4d' },
      reply: forecastSchema,
      search: forecastEdit,
    }),
    latestEndRoute,
    question({
      id: 'offers',
      at: 'POST /offers',
      summary: 'Find the starts that fit',
      description:
        'The earliest start of each separate stretch in which the reservations fit, earliest first.',
      body: offersRequest,
      example: { duration: '3d', reservations: [{ resources: { gpu: 8 }, proportional: true }] },
      reply: offersSchema,
      search: findOffers,
    }),
  ],
};
