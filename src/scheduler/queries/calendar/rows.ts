import { BOUNDS, pastBound } from '../../../model/bounds.ts';
import type { Holding } from '../../../model/holding.ts';
import type { Caller } from '../../../model/people.ts';
import { providerLookup } from '../../../model/provider.ts';
import { invalid } from '../../../model/refusal.ts';
import { groupBy, naturalSortKey } from '../../../model/values/lists.ts';
import { canSee } from '../../access/rights.ts';
import type { View } from '../../state/draft.ts';
import type { Inventory } from '../../state/inventory.ts';
import type { Schedule } from '../../state/schedule.ts';

interface RowQuery {
  readonly where?: string | undefined;
  readonly groupBy?: string | undefined;
  readonly order?: 'name' | 'natural' | undefined;
  /** Keeps the providers that have this in their name, in any case. */
  readonly search?: string | undefined;
  /** Keeps the providers with these names. */
  readonly only?: ReadonlySet<string> | undefined;
}

interface Row {
  readonly schedule: Schedule;
  /** The provider's value of the `groupBy` label, or null if it has none. */
  readonly group: string | null;
  /** A unique key, by which the rows are sorted. */
  readonly key: string;
}

interface Group {
  readonly value: string | null;
  readonly providers: number;
}

function rowOf(schedule: Schedule, { groupBy: label, order }: RowQuery): Row {
  const { provider } = schedule;
  const within = order === 'natural' ? provider.kind + naturalSortKey(provider.name) : provider.name;
  if (label === undefined) return { schedule, group: null, key: within };
  const group = providerLookup(provider)(label)?.toString() ?? null;
  return { schedule, group, key: group === null ? `1${within}` : `0${naturalSortKey(group)}\0${within}` };
}

/**
 * Returns the calendar's rows: the matching providers, group after group. Those that lack the label come
 * last.
 */
export function rowsOf(inventory: Inventory, query: RowQuery): readonly Row[] {
  const { where = '', groupBy: label = '', order = 'name', only } = query;
  const search = query.search?.toLowerCase() ?? '';
  const rows = inventory.memo(`rows ${order} ${label} ${where}`, () =>
    inventory
      .matching(where)
      .map((schedule) => rowOf(schedule, query))
      .sort((a, b) => (a.key < b.key ? -1 : 1)),
  );
  if (!search && !only) return rows;
  return rows.filter(
    ({ schedule: { name } }) => name.toLowerCase().includes(search) && (only?.has(name) ?? true),
  );
}

/** Returns the providers on which a person has an unfinished lease, an assigned copy or a running job. */
export function providersHeldBy({ state }: View, caller: Caller): string[] {
  const isOwn = (holding: Holding): boolean => holding.user === caller.user && canSee(caller, holding);
  const leased = [...state.records.leases.values()].flatMap((lease) =>
    lease.reservations.flatMap(({ allocations, assignTo }) =>
      allocations.filter(({ copy }) => isOwn(lease) || assignTo?.[copy] === caller.user),
    ),
  );
  const borrowed = [...state.records.jobs.values()]
    .filter(isOwn)
    .flatMap(({ run }) => run?.allocations ?? []);
  return [...leased, ...borrowed].map(({ provider }) => provider);
}

/** Returns how many rows each group has, in the order of the rows. */
export function groupsOf(inventory: Inventory, query: Omit<RowQuery, 'order'>): Group[] {
  const { where = '', groupBy: label = '' } = query;
  const count = (): Group[] =>
    Array.from(
      groupBy(rowsOf(inventory, { ...query, order: 'natural' }), ({ group }) => group),
      ([value, rows]) => ({ value, providers: rows.length }),
    );
  const groups = query.search || query.only ? count() : inventory.memo(`groups ${label} ${where}`, count);
  if (groups.length <= BOUNDS.calendarGroups) return groups;
  throw invalid(
    'groupBy',
    `it makes over ${BOUNDS.calendarGroups} groups (calendarGroups); choose another label, or narrow the selector`,
    pastBound('calendarGroups'),
  );
}
