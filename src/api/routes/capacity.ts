import type { Window } from '../../capacity/interval-tree.ts';
import type { SplitQuery } from '../../ledger/queries.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { invalid } from '../../model/refusal.ts';
import { formatInstant, resolveMoment } from '../../model/time/instants.ts';
import { capacityQuery, capacitySchema, splitReply } from '../../model/wire/usage.ts';
import { requireAdmin } from '../../scheduler/access/rights.ts';
import { checkRange } from '../../scheduler/queries/calendar/availability.ts';
import { currentSplits, sizeOf } from '../../scheduler/queries/utilization.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { type Route, read } from '../http/route.ts';

const DEFAULT_RANGE_SECONDS = 7 * 86_400;
const DEFAULT_BUCKETS = 100;

/** Now is an edge too, so that no bucket mixes what happened with what is booked. */
function edgesOf({ start, end }: Window, now: number, stepSeconds: number | undefined): number[] {
  const step = stepSeconds ?? Math.ceil((end - start) / DEFAULT_BUCKETS);
  const count = Math.ceil((end - start) / step);
  if (count > BOUNDS.calendarSlots)
    throw invalid('step', `there may be ${BOUNDS.calendarSlots} buckets (calendarSlots); use a longer step`);
  const edges = new Set([...Array.from({ length: count }, (_, index) => start + index * step), end]);
  if (start < now && now < end) edges.add(now);
  return [...edges].sort((a, b) => a - b);
}

function providersWith({ state }: View, className: string): SplitQuery['providers'] {
  return state.inventory.matching().flatMap((schedule) => {
    const { name, createdAt, status } = schedule.provider;
    const size = sizeOf(schedule, className);
    return size > 0 ? { name, size, since: createdAt, down: status === 'down' } : [];
  });
}

export const capacityRoute: Route = read({
  id: 'getCapacity',
  at: 'GET /usage/capacity',
  summary: 'See how much capacity is leased, lent and idle over time',
  description:
    "For administrators. It covers today's providers at today's size, each from when it was added; one that is down counts only in the past. As `hosts`, a host is leased if any of it is, and otherwise lent if any of it is.",
  query: capacityQuery,
  reply: capacitySchema,
  async look({ view, caller, query, ledger }) {
    requireAdmin(caller, "see the site's capacity");
    const { now } = view;
    const end = resolveMoment(query.to ?? 'now', now);
    const start = resolveMoment(query.from ?? end - DEFAULT_RANGE_SECONDS, now);
    checkRange({ start, end });
    const edges = edgesOf({ start, end }, now, query.step);
    const present = [...currentSplits(view)].map(([name, split]) => [name, splitReply(name, split)]);
    const providers = providersWith(view, query.class);
    const splits = await ledger.splits({ className: query.class, edges, now, providers });
    return {
      class: query.class,
      now: formatInstant(now),
      present: Object.fromEntries(present),
      buckets: splits.map((split, index) => ({
        start: formatInstant(edges[index] as number),
        end: formatInstant(edges[index + 1] as number),
        ...splitReply(query.class, split),
      })),
    };
  },
});
