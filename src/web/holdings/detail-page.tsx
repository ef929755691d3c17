// What the detail pages of leases, series and jobs share: the layout, and the table of allocations.
import type { ComponentChildren, VNode } from 'preact';
import type { Allocation } from '../../client/index.ts';
import { LinkButton } from '../components/button.tsx';
import { Icon } from '../components/icon.tsx';
import { Badge } from '../components/indicators.tsx';
import { Page } from '../components/page.tsx';
import { EmptyState, Loaded } from '../components/placeholders.tsx';
import { type Column, PagedTable } from '../components/table.tsx';
import { amountsText, classTitle } from '../format/amounts.ts';
import { isNotFound } from '../format/errors.ts';
import { listText } from '../format/text.ts';
import type { Load } from '../state/load.ts';
import { href } from '../state/router.ts';
import type { HoldingKind } from './holding.ts';

type List = 'leases' | 'jobs';

interface DetailPageProps<T> {
  readonly noun: HoldingKind;
  readonly list: List;
  readonly load: Load<T>;
  readonly children: (data: T) => VNode;
}

/** Renders the page of one lease, series or job, or a placeholder if it is loading or missing. */
export function DetailPage<T>({ noun, list, load, children }: DetailPageProps<T>): VNode {
  const isMissing = isNotFound(load.error);
  const missing = (
    <EmptyState
      icon="search"
      title={`There is no such ${noun.toLowerCase()}`}
      action={<LinkButton href={href([list])}>See your {list}</LinkButton>}
    >
      The address may be cut short, or it may belong to a project that you are not in.
    </EmptyState>
  );
  return (
    <div class="holding">
      <a class="holding-back" href={href([list])}>
        <Icon name="left" size={16} />
        All {list}
      </a>
      {load.data === undefined || isMissing ? (
        <Page title={noun}>{isMissing ? missing : <Loaded load={load}>{children}</Loaded>}</Page>
      ) : (
        <Loaded load={load}>{children}</Loaded>
      )}
    </div>
  );
}

/** Lays out the main content on the left, and `side` on the right. */
export function TwoColumns(props: { side: ComponentChildren; children: ComponentChildren }): VNode {
  const { side, children } = props;
  return (
    <div class="holding-sides">
      <div class="stack">{children}</div>
      <div class="stack">{side}</div>
    </div>
  );
}

const ALLOCATIONS_PER_PAGE = 8;
const MAX_ITEMS = 32;

type Row = Allocation & { readonly key: string };

/** Lists the names of items. Three or more consecutive numbers become a range, such as `0–7`. */
function namesText(names: readonly string[]): string {
  const isRun = names.length > 2 && names.every((name, index) => name === String(Number(names[0]) + index));
  return isRun ? `${names[0]}–${names.at(-1)}` : listText(names, MAX_ITEMS);
}

function itemsText({ items = {}, numa }: Allocation): string {
  const cells = numa?.map(({ cell }) => String(cell));
  return [
    ...Object.entries(items).map(([className, names]) => `${classTitle(className)}: ${namesText(names)}`),
    ...(cells ? [`NUMA cells: ${listText(cells)}`] : []),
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

const USER_COLUMN: Column<Row> = { title: 'For', cell: ({ user }) => user };

/** Shows where each copy was placed. Broken allocations come first. */
export function Allocations({ allocations }: { allocations: readonly Allocation[] }): VNode {
  const rows = allocations
    .map((allocation, index) => ({ ...allocation, key: String(index) }))
    .sort((a, b) => Number(b.broken ?? false) - Number(a.broken ?? false));
  const columns = rows.some(({ user }) => user) ? [...COLUMNS, USER_COLUMN] : COLUMNS;
  return (
    <PagedTable
      label="Allocations"
      columns={columns}
      rows={rows}
      size={ALLOCATIONS_PER_PAGE}
      keyOf={({ key }) => key}
    />
  );
}
