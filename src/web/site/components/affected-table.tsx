// The table of leases and jobs that a change to a provider affects.
import type { ComponentChildren, VNode } from 'preact';
import type { Impact } from '../../../client/index.ts';
import { Badge } from '../../components/indicators.tsx';
import { type Column, PagedTable } from '../../components/table.tsx';
import { holderText } from '../../holdings/holding.ts';
import { useZone } from '../../state/preferences.ts';
import { href } from '../../state/router.ts';

type AffectedHolding = Pick<Impact['leases'][number], 'id' | 'name' | 'project' | 'user'> &
  ({ readonly start: string; readonly end: string | null } | { readonly start?: undefined });

export function MoveOutcomeBadge({ isMoved }: { isMoved: boolean }): VNode {
  return isMoved ? <Badge tone="info">Moves</Badge> : <Badge tone="bad">Degraded</Badge>;
}

interface AffectedTableProps<Row> {
  /** The leases and jobs. A job is recognised by having no `start`. */
  readonly rows: readonly Row[];
  /** The title of the last column, which `cell` renders. */
  readonly title: string;
  readonly cell: (row: Row) => ComponentChildren;
}

export function AffectedTable<Row extends AffectedHolding>({
  rows,
  title,
  cell,
}: AffectedTableProps<Row>): VNode {
  const zone = useZone();
  const columns: Column<Row>[] = [
    {
      title: 'Name',
      cell: ({ id, name, start }) => (
        <a href={href([start ? 'leases' : 'jobs', id])}>
          {name ?? (start ? 'Unnamed lease' : 'Unnamed job')}
        </a>
      ),
    },
    { title: 'Holder', cell: holderText },
    {
      title: 'When',
      cell: (row: AffectedHolding) =>
        row.start === undefined ? 'A job, running now' : zone.window(row.start, row.end),
    },
    { title, cell },
  ];
  return (
    <PagedTable label="Who is affected" columns={columns} rows={rows} keyOf={({ id }) => id} size={10} />
  );
}
