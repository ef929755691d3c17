import { BOUNDS } from '../../model/bounds.ts';
import type { FilterName } from '../../model/filters.ts';
import { FILTER_NAMES } from '../../model/filters.ts';
import { formatInstant } from '../../model/instants.ts';
import { sortedBy } from '../../model/lists.ts';
import { providerLookup } from '../../model/provider.ts';
import { matches, parseSelector } from '../../model/selectors.ts';
import { type Ask, endOn } from '../placement/ask.ts';
import { missingItem, PROVIDER_FILTERS } from '../placement/filters.ts';
import { firstShortage, freeShares, readyAtOn } from '../placement/fits.ts';
import type { Fault, Relations } from '../placement/relations.ts';
import type { Trial } from '../placement/trial.ts';
import type { Inventory } from '../state/inventory.ts';
import type { Schedule } from '../state/schedule.ts';

/** No reason tells who holds anything. */
export interface Rejection {
  readonly provider: string;
  readonly filter: FilterName;
  readonly reason: string;
}

export interface Rejections {
  /** Those that came nearest, up to a bound. */
  readonly rejected: readonly Rejection[];
  readonly rejectedBy: Readonly<Partial<Record<FilterName, number>>>;
}

type Verdict = readonly [FilterName, reason: () => string];

const FAULTS: Record<Fault, (ask: Ask) => string> = {
  reach: () => 'every host of a lease must reach every pool of it',
  together: ({ reservation }) => `it does not share the other copies' ${reservation.together ?? 'place'}`,
  apart: ({ reservation }) =>
    `it is not apart from the other copies by ${reservation.apart ?? "their group's label"}`,
  standby: () => 'a standby must be on another provider than its copy',
};

function providerVerdict(trial: Trial, ask: Ask, schedule: Schedule): Verdict | null {
  for (const [name, filter] of Object.entries(PROVIDER_FILTERS)) {
    const reason = trial.ignores(name as FilterName) ? null : filter(schedule, ask.reservation);
    if (reason) return [name as FilterName, reason];
  }
  const item = missingItem(schedule, ask.items);
  return item === undefined ? null : ['items', () => `it has no working ${item}`];
}

function calendarVerdict(
  trial: Trial,
  ask: Ask,
  schedule: Schedule,
  hasMaintenance: boolean,
): Verdict | null {
  const time = firstShortage(trial, ask, schedule);
  if (time < Infinity) {
    const overlapping = hasMaintenance ? schedule.bookings.overlapping(ask.start, endOn(ask, schedule)) : [];
    const window = overlapping.find(({ kind }) => kind === 'maintenance');
    return window
      ? [
          'maintenance',
          () => `it is under maintenance from ${formatInstant(window.start)} to ${formatInstant(window.end)}`,
        ]
      : ['busy', () => `it has no room at ${formatInstant(time)}`];
  }
  const [share] = freeShares(trial, ask, schedule, { copy: 0 });
  if (!share) return ['busy', () => 'the items or NUMA cells that a copy needs are not free throughout'];
  const readyAt = readyAtOn(trial, ask, share);
  return readyAt > ask.readyBy
    ? ['jobs', () => `jobs cannot be gone from it before ${formatInstant(readyAt)}`]
    : null;
}

/** The providers that a selector drops, those that meet most of it first. */
function nearMisses(inventory: Inventory, where: string): Rejection[] {
  return inventory.memo(`near misses ${where}`, () => {
    const selector = parseSelector(where);
    const misses = inventory.matching().flatMap(({ provider }) => {
      const lookup = providerLookup(provider);
      const unmet = selector.filter((requirement) => !matches([requirement], lookup));
      return unmet[0]
        ? { provider, unmet: unmet.length, key: unmet[0].key, value: lookup(unmet[0].key) }
        : [];
    });
    return sortedBy(misses, ({ unmet, value }) => [unmet, Number(value === undefined)])
      .slice(0, BOUNDS.forecastProviders)
      .map(({ provider, key, value }) => ({
        provider: provider.name,
        filter: 'selector',
        reason: value === undefined ? `it has no ${key}` : `its ${key} is ${JSON.stringify(value)}`,
      }));
  });
}

/** Each provider that took no copy and could take none, under the first filter that drops it. */
export function rejectionsOf(
  trial: Trial,
  ask: Ask,
  relations: Relations,
  used: ReadonlySet<string>,
): Rejections {
  const { inventory, records } = trial.view.state;
  const { where = '' } = ask.reservation;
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
    const verdict =
      (ask.candidates.has(schedule) ? null : providerVerdict(trial, ask, schedule)) ??
      calendarVerdict(trial, ask, schedule, records.maintenance.size > 0);
    const fault = verdict ? undefined : relations.fault(schedule, { copy: -1 });
    const [filter, reason] = verdict ?? [fault, () => FAULTS[fault as Fault](ask)];
    if (filter === undefined) continue;
    const count = (rejectedBy[filter] ?? 0) + 1;
    rejectedBy[filter] = count;
    if (count <= BOUNDS.forecastProviders)
      examples.get(filter)?.push({ provider: schedule.name, filter, reason: reason() });
  }
  return { rejected: [...examples.values()].reverse().flat().slice(0, BOUNDS.forecastProviders), rejectedBy };
}
