import type { Lease, Maintenance } from '../../client/index.ts';
import type { Clock } from '../../terminal/clock.ts';
import { type Column, fields, table } from '../../terminal/output.ts';
import { counted, listed, shortened } from '../../terminal/text.ts';
import { endText } from './lease.ts';
import { shortId } from './title.ts';

const WIDEST_CELL = 40;

export function maintenanceColumns(clock: Clock): Column<Maintenance>[] {
  return [
    { title: 'ID', cell: ({ id }) => shortId(id) },
    { title: 'NAME', cell: ({ name }) => shortened(name ?? '', WIDEST_CELL) },
    { title: clock.titled('START'), cell: ({ start }) => clock.local(start) },
    { title: 'END', cell: ({ end }) => clock.local(end) },
    { title: 'PROVIDERS', cell: ({ providers }) => listed(providers, 2) },
  ];
}

export function maintenanceDetails(
  window: Omit<Maintenance, 'id'> & { readonly id: string | null },
  clock: Clock,
  mostProviders: number,
): string[] {
  return fields([
    ['Maintenance', window.id],
    ['Name', window.name],
    ['Start', clock.described(window.start)],
    ['End', endText(window, clock)],
    ['Where', window.where],
    ['Providers', listed(window.providers, mostProviders)],
  ]);
}

/** `leases` are the first of `count`. */
export function affectedLines(fate: string, count: number, leases: readonly Lease[], clock: Clock): string[] {
  if (count === 0) return [];
  const lines = table(leases, [
    { title: 'ID', cell: ({ id }) => shortId(id) },
    { title: 'NAME', cell: ({ name }) => shortened(name ?? '', WIDEST_CELL) },
    { title: 'PROJECT', cell: ({ project }) => project },
    { title: 'USER', cell: ({ user }) => user ?? '', optional: true },
    { title: 'STATUS', cell: ({ status }) => status },
    { title: clock.titled('START'), cell: ({ start }) => clock.local(start) },
  ]);
  const more = count > leases.length ? [`… and ${count - leases.length} more; --json lists every id`] : [];
  return ['', `${fate} ${counted(count, 'lease')}:`, ...lines, ...more];
}
