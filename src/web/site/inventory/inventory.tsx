// The Inventory tab: the list of hosts and pools, and its filters.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Labels, Provider, ProviderQuery } from '../../../client/index.ts';
import { PROVIDER_STATUSES } from '../../../model/provider.ts';
import { Button, LinkButton } from '../../components/button.tsx';
import { SelectField, TextField } from '../../components/field.tsx';
import { Badge, StatusBadge, Tags } from '../../components/indicators.tsx';
import { LabelFilter } from '../../components/label-filter.tsx';
import type { ViewProps } from '../../components/page.tsx';
import { EmptyState, Loaded, NoHosts } from '../../components/placeholders.tsx';
import { Pane } from '../../components/section.tsx';
import { type Column, Pager, Table } from '../../components/table.tsx';
import { amountsText, inventoryText } from '../../format/amounts.ts';
import { capitalised } from '../../format/text.ts';
import { client } from '../../state/client.ts';
import { useLoad, useSiteLabels } from '../../state/load.ts';
import { href, setQuery, useRoute } from '../../state/router.ts';
import { ProviderDetails } from './details.tsx';
import { ProviderForm } from './form.tsx';

const PAGE_SIZE = 25;

const COLUMNS: readonly Column<Provider>[] = [
  { title: 'Name', cell: ({ name }) => <a href={href(['site', 'inventory', name])}>{name}</a> },
  {
    title: 'Status',
    cell: ({ status, grace }) => (
      <span class="row">
        <StatusBadge status={status} />
        {grace && <Badge tone="warn">In grace</Badge>}
      </span>
    ),
  },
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

/** Lists providers. It fetches only the page that is shown, so it is just as quick on a large site. */
function ProviderList({ query, total }: { query: ProviderQuery; total: number | undefined }): VNode {
  const filter = JSON.stringify(query);
  const [trail, setTrail] = useState({ filter, cursors: [] as string[] });
  const cursors = trail.filter === filter ? trail.cursors : [];
  const cursor = cursors.at(-1);
  const page = useLoad(
    (signal) => client.providers.list({ ...query, order: 'natural', limit: PAGE_SIZE, cursor }, { signal }),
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
          <EmptyState icon="search" title="Nothing matches" action={clear} />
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

const STATUSES = [
  { value: '', label: 'Any' },
  ...PROVIDER_STATUSES.map((value) => ({ value, label: capitalised(value) })),
];

function summaryOf({ hosts, pools, classes }: Labels): string {
  const resources = Object.fromEntries(classes.map(({ name, total }) => [name, total]));
  return inventoryText({ hosts, pools, resources });
}

function Providers(): VNode {
  const { query } = useRoute();
  const [isAdding, setAdding] = useState(false);
  const [where, search] = [query.get('where') ?? '', query.get('search') ?? ''];
  const status = PROVIDER_STATUSES.find((each) => each === query.get('status'));
  const labels = useSiteLabels();
  const actions = (
    <>
      <Button icon="plus" onClick={() => setAdding(true)}>
        Add a host
      </Button>
      <LinkButton href={href(['site', 'import'])}>Import</LinkButton>
    </>
  );
  return (
    <Pane title="Hosts and pools" lead={labels.data && summaryOf(labels.data)} action={actions}>
      <Loaded load={labels}>
        {({ hosts, pools, labels: known }) =>
          hosts + pools === 0 ? (
            <NoHosts />
          ) : (
            <>
              <div class="site-filters">
                <TextField
                  label="Name"
                  type="search"
                  placeholder="Any part of it"
                  value={search}
                  onChange={(text) => setQuery({ search: text })}
                />
                <SelectField
                  label="Status"
                  options={STATUSES}
                  value={status ?? ''}
                  onChange={(name) => setQuery({ status: name })}
                />
                <LabelFilter
                  labels={known}
                  where={where}
                  onChange={(selector) => setQuery({ where: selector })}
                />
              </div>
              <ProviderList
                query={{ where, search: search.trim(), status }}
                total={where || search || status ? undefined : hosts + pools}
              />
            </>
          )
        }
      </Loaded>
      {isAdding && <ProviderForm onClose={() => setAdding(false)} />}
    </Pane>
  );
}

export function Inventory({ rest: [name] }: ViewProps): VNode {
  return name === undefined ? <Providers /> : <ProviderDetails key={name} name={name} />;
}
