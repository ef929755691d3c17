import { BOUNDS } from '../../../model/bounds.ts';
import { FILTER_NAMES, type FilterName, providerLookup } from '../../../model/provider.ts';
import { formatInstant } from '../../../model/time/instants.ts';
import { groupBy, sortedBy, sumBy } from '../../../model/values/lists.ts';
import { matches, parseSelector } from '../../../model/values/selectors.ts';
import { missingItem, PROVIDER_FILTERS } from '../../placement/candidates/filters.ts';
import { needOf } from '../../placement/candidates/need.ts';
import { endOn, onlyCopyOf, type PlacementRequest } from '../../placement/request/request.ts';
import type { Trial } from '../../placement/request/trial.ts';
import { firstShortage, freeShares, readyAtOn } from '../../placement/search/fits.ts';
import { Relations, type Violation } from '../../placement/search/relations.ts';
import { slotOf } from '../../state/booking.ts';
import { defined } from '../../state/invariants.ts';
import type { Inventory } from '../../state/inventory.ts';
import type { Schedule } from '../../state/schedule.ts';

/** Why one provider cannot take a copy. The reason never says who holds anything. */
interface Rejection {
  readonly provider: string;
  readonly filter: FilterName;
  readonly reason: string;
  /** For `busy` and `maintenance`: the first time at which the provider has no room. */
  readonly at?: string;
}

export interface Rejections {
  /** A bounded sample of the rejected providers, those that came nearest first. */
  readonly rejected: readonly Rejection[];
  readonly rejectedBy: Readonly<Partial<Record<FilterName, number>>>;
}

type Objection = readonly [FilterName, reason: () => string, at?: number];

function rejectionOf({ name }: Schedule, [filter, reason, at]: Objection): Rejection {
  return { provider: name, filter, reason: reason(), ...(at !== undefined && { at: formatInstant(at) }) };
}

const RULED_OUT: Objection = ['selector', () => 'this request rules it out'];

const VIOLATION_REASONS: Record<Violation, (placement: PlacementRequest) => string> = {
  reach: () => 'every host of a lease must reach every pool of it',
  together: ({ reservation }) => `it does not share the other copies' ${reservation.together ?? 'place'}`,
  apart: ({ reservation }) =>
    `it is not apart from the other copies by ${reservation.apart ?? "their group's label"}`,
  standby: () => 'a standby must be on another provider than its copy',
};

function relationObjection(placement: PlacementRequest, violation: Violation | undefined): Objection | null {
  return violation ? [violation, () => VIOLATION_REASONS[violation](placement)] : null;
}

/** Says why a provider is no candidate, or returns null if it is one. */
function providerObjection(trial: Trial, placement: PlacementRequest, schedule: Schedule): Objection | null {
  if (placement.candidates.has(schedule)) return null;
  const need = needOf(trial.view, placement.lease, placement.reservation);
  for (const [name, filter] of Object.entries(PROVIDER_FILTERS)) {
    const reason = trial.ignores(name as FilterName) ? null : filter(schedule, need);
    if (reason) return [name as FilterName, reason];
  }
  const item = missingItem(schedule, placement.items);
  return item === undefined ? RULED_OUT : ['items', () => `it has no working ${item}`];
}

function calendarObjection(
  trial: Trial,
  placement: PlacementRequest,
  schedule: Schedule,
  hasMaintenance: boolean,
): Objection | null {
  const time = firstShortage(trial, placement, schedule);
  if (time < Infinity) {
    const overlapping = hasMaintenance
      ? schedule.bookings.overlapping(placement.start, endOn(placement, schedule))
      : [];
    const window = overlapping.find(({ kind }) => kind === 'maintenance');
    return window
      ? [
          'maintenance',
          () => `it is under maintenance from ${formatInstant(window.start)} to ${formatInstant(window.end)}`,
          Math.max(window.start, placement.start),
        ]
      : ['busy', () => `it has no room at ${formatInstant(time)}`, time];
  }
  const [share] = freeShares(trial, placement, schedule, { copy: 0 });
  if (!share) return ['busy', () => 'the items or NUMA cells that a copy needs are not free throughout'];
  const readyAt = readyAtOn(trial, placement, share);
  return readyAt > placement.readyBy
    ? ['jobs', () => `jobs cannot be gone from it before ${formatInstant(readyAt)}`]
    : null;
}

/**
 * Returns the providers that a selector drops, the nearest first: they fail few requirements, and only ones
 * that few others fail.
 */
function nearMisses(inventory: Inventory, where: string): Rejection[] {
  return inventory.memo(`near misses ${where}`, () => {
    const selector = parseSelector(where);
    inventory.countSelectorWork(inventory.size, selector);
    const misses = inventory.matching().flatMap(({ provider }) => {
      const lookup = providerLookup(provider);
      const unmet = selector.filter((requirement) => !matches([requirement], lookup));
      return unmet[0] ? { provider, unmet, key: unmet[0].key, value: lookup(unmet[0].key) } : [];
    });
    const failures = groupBy(
      misses.flatMap(({ unmet }) => unmet),
      (requirement) => requirement,
    );
    return sortedBy(misses, ({ unmet, value }) => [
      unmet.length,
      Number(value === undefined),
      sumBy(unmet, (requirement) => failures.get(requirement)?.length ?? 0),
    ])
      .slice(0, BOUNDS.forecastProviders)
      .map(({ provider, key, value }) => ({
        provider: provider.name,
        filter: 'selector',
        reason: value === undefined ? `it has no ${key}` : `its ${key} is ${JSON.stringify(value)}`,
      }));
  });
}

/**
 * Samples the lists evenly, so that a filter that drops many providers leaves space for examples of the
 * others.
 */
function evenSample(lists: readonly (readonly Rejection[])[]): Rejection[] {
  const shares = new Map<readonly Rejection[], number>();
  let left: number = BOUNDS.forecastProviders;
  for (const list of sortedBy(lists, ({ length }) => [length])) {
    const share = Math.min(list.length, Math.floor(left / (lists.length - shares.size)));
    shares.set(list, share);
    left -= share;
  }
  return lists.flatMap((list) => list.slice(0, shares.get(list)));
}

/** Lists each provider that took no copy and could take none, under the first filter that drops it. */
export function rejectionsOf(
  trial: Trial,
  placement: PlacementRequest,
  relations: Relations,
  used: ReadonlySet<string>,
): Rejections {
  const { inventory, records } = trial.view.state;
  const { where = '' } = placement.reservation;
  const matching = inventory.matching(where);
  const rejectedBy: Partial<Record<FilterName, number>> = {};
  const examples = new Map(FILTER_NAMES.map((name) => [name, [] as Rejection[]]));
  const outsiders = [...used].filter((name) => !inventory.matchingSet(where).has(inventory.get(name))).length;
  if (matching.length + outsiders < inventory.size) {
    rejectedBy.selector = inventory.size - matching.length - outsiders;
    examples.set(
      'selector',
      nearMisses(inventory, where).filter(({ provider }) => !used.has(provider)),
    );
  }
  for (const schedule of matching) {
    if (used.has(schedule.name)) continue;
    const objection =
      providerObjection(trial, placement, schedule) ??
      calendarObjection(trial, placement, schedule, records.maintenance.size > 0) ??
      relationObjection(placement, relations.violation(schedule, { copy: -1 }));
    if (!objection) continue;
    const [filter] = objection;
    const count = (rejectedBy[filter] ?? 0) + 1;
    rejectedBy[filter] = count;
    if (count <= BOUNDS.forecastProviders) examples.get(filter)?.push(rejectionOf(schedule, objection));
  }
  return { rejected: evenSample([...examples.values()].reverse()), rejectedBy };
}

function homeObjection(trial: Trial, placement: PlacementRequest, schedule: Schedule): Objection {
  const objection =
    providerObjection(trial, placement, schedule) ?? calendarObjection(trial, placement, schedule, true);
  if (objection) return objection;
  const violation = new Relations(trial, placement).violation(schedule, onlyCopyOf(placement));
  return (
    relationObjection(placement, violation) ?? [
      'busy',
      () => 'what the copy has there is not free throughout',
    ]
  );
}

/**
 * Lists the providers that block copies which are tied to them. Other providers do not matter to such copies.
 */
export function rejectionsOfHomes(
  trial: Trial,
  index: number,
  tied: readonly PlacementRequest[],
): Rejections {
  const allocations = trial.subject.reservations[index]?.allocations ?? [];
  const homes = new Map(allocations.map((home) => [slotOf(index, home), home]));
  const byHome = groupBy(tied, (placement) =>
    trial.scheduleOf(defined(homes.get(slotOf(index, onlyCopyOf(placement))), 'the home of a tied copy')),
  );
  const all = Array.from(byHome, ([schedule, placements]) =>
    rejectionOf(schedule, homeObjection(trial, defined(placements[0], 'a tied copy'), schedule)),
  );
  const byFilter = groupBy(all, ({ filter }) => filter);
  return {
    rejected: evenSample([...byFilter.values()]),
    rejectedBy: Object.fromEntries(Array.from(byFilter, ([filter, { length }]) => [filter, length])),
  };
}
