import type { ComponentChildren, VNode } from 'preact';
import type { Impact } from '../../../client/index.ts';
import { Badge } from '../../parts/badge.tsx';
import { PagedTable } from '../../parts/pages.tsx';
import type { Column } from '../../parts/table.tsx';
import { href } from '../../state/router.ts';
import { useZone } from '../../state/zone.ts';

type Held = Pick<Impact['leases'][number], 'id' | 'name' | 'project' | 'user'> &
  ({ readonly start: string; readonly end: string | null } | { readonly start?: undefined });

export function holderText({ user, project }: Pick<Held, 'user' | 'project'>): string {
  return user === null ? project : `${user} in ${project}`;
}

export function Fate({ isMoved }: { isMoved: boolean }): VNode {
  return isMoved ? <Badge tone="info">Moves</Badge> : <Badge tone="bad">Degraded</Badge>;
}

interface AffectedProps<Row> {
  /** Leases, and jobs, which have no window. */
  readonly rows: readonly Row[];
  /** The last column. */
  readonly title: string;
  readonly cell: (row: Row) => ComponentChildren;
}

export function Affected<Row extends Held>({ rows, title, cell }: AffectedProps<Row>): VNode {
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
      cell: (row: Held) => (row.start === undefined ? 'A job, running now' : zone.window(row.start, row.end)),
    },
    { title, cell },
  ];
  return (
    <PagedTable label="Who is affected" columns={columns} rows={rows} keyOf={({ id }) => id} size={10} />
  );
}
