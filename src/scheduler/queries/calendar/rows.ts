import { BOUNDS } from '../../../model/bounds.ts';
import { providerLookup } from '../../../model/provider.ts';
import { invalid } from '../../../model/refusal.ts';
import { groupBy, naturalSortKey } from '../../../model/values/lists.ts';
import type { Inventory } from '../../state/inventory.ts';
import type { Schedule } from '../../state/schedule.ts';

interface RowQuery {
  readonly where?: string | undefined;
  readonly groupBy?: string | undefined;
  readonly order?: 'name' | 'natural' | undefined;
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
  const { where = '', groupBy: label = '', order = 'name' } = query;
  return inventory.memo(`rows ${order} ${label} ${where}`, () =>
    inventory
      .matching(where)
      .map((schedule) => rowOf(schedule, query))
      .sort((a, b) => (a.key < b.key ? -1 : 1)),
  );
}

/** Returns how many rows each group has, in the order of the rows. */
export function groupsOf(inventory: Inventory, query: Omit<RowQuery, 'order'>): Group[] {
  const { where = '', groupBy: label = '' } = query;
  const groups = inventory.memo(`groups ${label} ${where}`, () =>
    Array.from(
      groupBy(rowsOf(inventory, { ...query, order: 'natural' }), ({ group }) => group),
      ([value, rows]) => ({ value, providers: rows.length }),
    ),
  );
  if (groups.length <= BOUNDS.calendarGroups) return groups;
  throw invalid(
    'groupBy',
    `it makes over ${BOUNDS.calendarGroups} groups (calendarGroups); choose another label, or narrow the selector`,
  );
}
