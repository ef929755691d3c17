import type { VNode } from 'preact';
import type { Allocation } from '../../client/index.ts';
import { amountsText, classTitle } from '../format/amounts.ts';
import { listed } from '../format/words.ts';
import { Badge } from '../parts/badge.tsx';
import { PagedTable } from '../parts/pages.tsx';
import type { Column } from '../parts/table.tsx';

const ROWS = 8;
const MOST_ITEMS = 32;

type Row = Allocation & { readonly key: string };

/** `0–7` for more than two that are numbered in a row. */
function namesText(names: readonly string[]): string {
  const isRun = names.length > 2 && names.every((name, index) => name === String(Number(names[0]) + index));
  return isRun ? `${names[0]}–${names.at(-1)}` : listed(names, MOST_ITEMS);
}

function itemsText({ items = {}, numa }: Allocation): string {
  const cells = numa?.map(({ cell }) => String(cell));
  return [
    ...Object.entries(items).map(([className, names]) => `${classTitle(className)}: ${namesText(names)}`),
    ...(cells ? [`NUMA cells: ${listed(cells)}`] : []),
  ].join(' · ');
}

const COLUMNS: readonly Column<Row>[] = [
  {
    title: 'Where',
    cell: ({ provider, role, broken }) => (
      <span class="row">
        {provider}
        {role && <Badge>Standby</Badge>}
        {broken && <Badge tone="bad">Out of service</Badge>}
      </span>
    ),
  },
  {
    title: 'What',
    cell: (row) => (
      <>
        {amountsText(row.resources)}
        <p class="muted small">{itemsText(row)}</p>
      </>
    ),
  },
];

const FOR: Column<Row> = { title: 'For', cell: ({ user }) => user };

/** Where each copy was placed, those in trouble first. */
export function Allocations({ allocations }: { allocations: readonly Allocation[] }): VNode {
  const rows = allocations
    .map((allocation, index) => ({ ...allocation, key: String(index) }))
    .sort((a, b) => Number(b.broken ?? false) - Number(a.broken ?? false));
  const columns = rows.some(({ user }) => user) ? [...COLUMNS, FOR] : COLUMNS;
  return (
    <PagedTable label="Allocations" columns={columns} rows={rows} size={ROWS} keyOf={({ key }) => key} />
  );
}
