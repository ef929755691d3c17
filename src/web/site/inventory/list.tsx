import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Provider, ProviderQuery } from '../../../client/index.ts';
import { amountsText } from '../../format/amounts.ts';
import { StatusBadge } from '../../parts/badge.tsx';
import { Button } from '../../parts/button.tsx';
import { Pager } from '../../parts/pages.tsx';
import { Empty, Loaded } from '../../parts/states.tsx';
import { type Column, Table } from '../../parts/table.tsx';
import { client } from '../../state/client.ts';
import { useLoad } from '../../state/load.ts';
import { href, setQuery } from '../../state/router.ts';
import { Tags } from '../parts/tags.tsx';

const PAGE_SIZE = 25;

const COLUMNS: readonly Column<Provider>[] = [
  { title: 'Name', cell: ({ name }) => <a href={href(['site', 'inventory', name])}>{name}</a> },
  { title: 'Status', cell: ({ status }) => <StatusBadge status={status} /> },
  {
    title: 'Resources',
    cell: ({ kind, resources }) => `${kind === 'pool' ? 'A pool of ' : ''}${amountsText(resources)}`,
  },
];

const LABELS: Column<Provider> = { title: 'Labels', cell: ({ labels }) => <Tags values={labels} most={3} /> };
const OWNER: Column<Provider> = { title: 'Owner', cell: ({ owner }) => owner };

function columnsFor(providers: readonly Provider[]): Column<Provider>[] {
  const hasLabels = providers.some(({ labels }) => Object.keys(labels).length > 0);
  return [
    ...COLUMNS,
    ...(hasLabels ? [LABELS] : []),
    ...(providers.some(({ owned }) => owned) ? [OWNER] : []),
  ];
}

/** Only the page that is shown is fetched, so it is as quick on a large site. */
export function ProviderList({ query, total }: { query: ProviderQuery; total: number | undefined }): VNode {
  const filter = JSON.stringify(query);
  const [trail, setTrail] = useState({ filter, cursors: [] as string[] });
  const cursors = trail.filter === filter ? trail.cursors : [];
  const cursor = cursors.at(-1);
  const page = useLoad(
    (signal) => client.providers.list({ ...query, limit: PAGE_SIZE, cursor }, { signal }),
    [filter, cursor],
    ['provider.*'],
  );
  const turn = (wanted: string[]) => (): void => {
    if (!page.isLoading) setTrail({ filter, cursors: wanted });
  };
  const clear = (
    <Button onClick={() => setQuery({ where: null, search: null, status: null })}>Clear the filters</Button>
  );
  return (
    <Loaded load={page}>
      {({ items, next }) =>
        items.length === 0 && !cursor ? (
          <Empty icon="search" title="Nothing matches" action={clear} />
        ) : (
          <>
            <Table
              label="Hosts and pools"
              columns={columnsFor(items)}
              rows={items}
              keyOf={({ name }) => name}
            />
            <Pager
              before={cursors.length * PAGE_SIZE}
              shown={items.length}
              total={total}
              onPrevious={turn(cursors.slice(0, -1))}
              onNext={next === null ? undefined : turn([...cursors, next])}
            />
          </>
        )
      }
    </Loaded>
  );
}
