import type { Window } from '../../../capacity/interval-tree.ts';
import { endOf } from '../../../model/lease.ts';
import { sumBy } from '../../../model/values/lists.ts';
import type { Ask } from '../ask.ts';
import type { Candidates } from '../candidates.ts';
import { copiesWhenEmpty } from '../shares.ts';
import type { Trial } from '../trial.ts';
import { type Measure, measuresFor } from './measures.ts';
import { changesOf, type Tenant, tenantsOf } from './usage.ts';

/** Proof, by counting, that no moves can make room for an ask. */
export interface Shortage {
  readonly ask: Ask;
  /** How many of its copies must go without, at the least. */
  readonly missing: number;
  /** The first instant with too little. */
  readonly from: number;
  /** No earlier start fits either. */
  readonly retryAt: number;
  /** It counts other copies of the same lease, which a later start takes along. */
  readonly countsOwn: boolean;
}

/** How many of the ask's copies an empty site would hold. */
function roomWhenEmpty({ reservation, seats, candidates }: Ask): number {
  const { together, apart, standby } = reservation;
  const mostEach = standby ? Math.ceil(seats.length / 2) : Infinity;
  const labelled = (label: string, among: Candidates): Candidates[] =>
    [...among.by(label)].flatMap(([value, alike]) => (value === undefined ? [] : alike));
  const roomIn = (domain: Candidates): number =>
    apart === undefined
      ? sumBy(domain.all, (schedule) => Math.min(mostEach, copiesWhenEmpty(schedule, reservation)))
      : labelled(apart, domain).length;
  const domains = together === undefined ? [candidates] : labelled(together, candidates);
  return domains.reduce((most, domain) => Math.max(most, roomIn(domain)), 0);
}

/** The stretches of a window in which a measure leaves room for fewer copies than are wanted. */
function lacksOf(
  measure: Measure,
  tenants: readonly Tenant[],
  { start, end }: Window,
  wanted: number,
): (Window & { missing: number })[] {
  const changes = changesOf(measure, tenants, start);
  const times = Float64Array.from(changes.keys()).sort();
  const lacks: { start: number; end: number; missing: number }[] = [];
  let spare = measure.supply;
  times.forEach((time, index) => {
    spare -= changes.get(time) as number;
    const missing = wanted - measure.copiesIn(spare);
    if (missing > 0 && time < end)
      lacks.push({ start: time, end: Math.min(end, times[index + 1] ?? end), missing });
  });
  return lacks;
}

/** Looks for an instant at which the scope, which holds every place that the ask could take, is too small. */
export function findShortage(trial: Trial, ask: Ask, scope = ask.candidates): Shortage | null {
  if (trial.ignores('size')) return null;
  const wanted = ask.seats.length;
  const never = wanted - roomWhenEmpty(ask);
  if (never > 0) return { ask, missing: never, from: ask.start, retryAt: Infinity, countsOwn: false };
  const cleaning = scope.all.reduce(
    (least, { provider }) => Math.min(least, provider.cleaningSeconds),
    Infinity,
  );
  const seconds = endOf(ask.lease) + cleaning - ask.start;
  const end = ask.start + seconds + trial.lookAheadSeconds;
  const tenants = tenantsOf(trial, ask, scope, end, cleaning);
  const lacks = measuresFor(
    ask,
    scope.all,
    tenants.some(({ booking }) => !booking.allocation.whole),
  )
    .flatMap((measure) => lacksOf(measure, tenants, { start: ask.start, end }, wanted))
    .sort((a, b) => a.start - b.start);
  let [missing, retryAt] = [0, ask.start];
  for (const lack of lacks) {
    if (lack.start >= retryAt + seconds) break;
    if (lack.start < ask.start + seconds) missing = Math.max(missing, lack.missing);
    retryAt = Math.max(retryAt, lack.end);
  }
  const countsOwn = tenants.some(({ booking }) => booking.owner === trial.subject.id);
  return lacks[0] && missing > 0 ? { ask, missing, from: lacks[0].start, retryAt, countsOwn } : null;
}
