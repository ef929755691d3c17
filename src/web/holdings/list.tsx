// What the lists of leases and jobs share: the choice of whose to show, and loading more on request.

import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { CallOptions, Page, PageQuery } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { Button } from '../components/button.tsx';
import { type Option, SegmentedControl } from '../components/field.tsx';
import { type Tab, Tabs } from '../components/page.tsx';
import { Loaded } from '../components/placeholders.tsx';
import { type Column, Table } from '../components/table.tsx';
import type { EventPattern } from '../state/event-stream.ts';
import { type Load, useLoad, usePoll } from '../state/load.ts';
import { href, setQuery, useRoute } from '../state/router.ts';
import { type Session, useSession } from '../state/session.ts';
import { PersonField } from './people.tsx';

type HolderFilter = 'mine' | 'project' | 'all';

/** Which leases or jobs a list shows. It is kept in the URL. */
export interface Scope {
  readonly whose: HolderFilter;
  readonly isPast: boolean;
  readonly filter: { readonly user?: string; readonly project?: string };
}

function optionsFor({ me, project }: Session): Option<HolderFilter>[] {
  return [
    me.user === null ? [] : ({ value: 'mine', label: 'Mine' } as const),
    project === undefined ? [] : ({ value: 'project', label: `All of ${project}` } as const),
    me.admin ? ({ value: 'all', label: 'Every project' } as const) : [],
  ].flat();
}

function defaultHolderFilter({ me, role }: Session): HolderFilter {
  if (me.admin) return 'all';
  return me.user === null || role === 'reader' ? 'project' : 'mine';
}

export function useScope(): Scope {
  const session = useSession();
  const { query } = useRoute();
  const whose =
    optionsFor(session).find(({ value }) => value === query.get('whose'))?.value ??
    defaultHolderFilter(session);
  const filters = {
    mine: { user: session.me.user ?? undefined },
    project: { project: session.project, user: query.get('user') ?? undefined },
    all: {},
  };
  return { whose, isPast: query.get('show') === 'past', filter: filters[whose] };
}

export function ScopeChoice({ scope }: { scope: Scope }): VNode | null {
  const options = optionsFor(useSession());
  const { project, user = '' } = scope.filter;
  return (
    <div class="row holding-scope">
      {project !== undefined && (
        <PersonField
          label="Person"
          nobody="Everyone"
          project={project}
          value={user}
          onChange={(name) => setQuery({ user: name })}
        />
      )}
      {options.length > 1 && (
        <SegmentedControl
          label="Whose"
          isLabelHidden
          value={scope.whose}
          options={options}
          onChange={(whose) => setQuery({ whose, user: '' })}
        />
      )}
    </div>
  );
}

/** `extra` is a further tab, at a path below the list's. */
export function ScopeTabs({
  scope: { isPast },
  extra,
}: {
  scope: Scope;
  extra?: { label: string; name: string };
}): VNode {
  const {
    path: [view = '', part],
    query,
  } = useRoute();
  const [whose, user] = [query.get('whose'), query.get('user')];
  const tabs: Tab[] = [
    { label: 'Current', href: href([view], { whose, user }), isCurrent: !part && !isPast },
    { label: 'Past', href: href([view], { whose, user, show: 'past' }), isCurrent: !part && isPast },
  ];
  if (extra)
    tabs.push({
      label: extra.label,
      href: href([view, extra.name], { whose, user }),
      isCurrent: part === extra.name,
    });
  return <Tabs label="Current or past" tabs={tabs} />;
}

const PAGE_ROWS = 25;

type ListCall<Item, Query> = (query?: Query, options?: CallOptions) => Promise<Page<Item>>;

interface Rows<Item> {
  readonly items: readonly Item[];
  readonly hasMore: boolean;
}

export interface PagedList<Item> extends Load<Rows<Item>> {
  showMore(): void;
}

interface PagedListOptions<Item, Query> {
  readonly list: ListCall<Item, Query>;
  /** The results of these queries are joined into one list. */
  readonly queries: readonly NoInfer<Query>[];
  readonly arrange: (items: Item[]) => Item[];
  /** Set this if `arrange` changes the server's order. More rows are then fetched than are shown. */
  readonly isReordered?: boolean;
  readonly refreshOn: readonly EventPattern[];
}

async function fetchFirstRows<Item, Query extends PageQuery>(
  list: ListCall<Item, Query>,
  query: Query,
  count: number,
  signal: AbortSignal,
): Promise<Rows<Item>> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const limit = Math.min(count - items.length, BOUNDS.pageSize);
    const page = await list({ ...query, limit, cursor }, { signal });
    items.push(...page.items);
    cursor = page.next ?? undefined;
  } while (cursor !== undefined && items.length < count);
  return { items, hasMore: cursor !== undefined };
}

/** Loads a list that grows on request. A refresh fetches every shown row again, so that none is stale. */
export function usePagedList<Item extends { id: string }, Query extends PageQuery>({
  list,
  queries,
  arrange,
  isReordered,
  refreshOn,
}: PagedListOptions<Item, Query>): PagedList<Item> {
  const [pages, setPages] = useState(1);
  const load = useLoad(
    async (signal) => {
      const count = pages * (isReordered ? BOUNDS.pageSize : PAGE_ROWS);
      const found = await Promise.all(queries.map((query) => fetchFirstRows(list, query, count, signal)));
      const items = arrange([
        ...new Map(found.flatMap((rows) => rows.items).map((item) => [item.id, item])).values(),
      ]);
      const hasMore = items.length > pages * PAGE_ROWS || found.some((rows) => rows.hasMore);
      return { items: items.slice(0, pages * PAGE_ROWS), hasMore };
    },
    [JSON.stringify(queries), pages],
    refreshOn,
  );
  usePoll(load.reload);
  return { ...load, showMore: () => setPages(pages + 1) };
}

export function newestFirst<Item extends { createdAt: string }>(items: Item[]): Item[] {
  return items.sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}

interface HoldingTableProps<Item> {
  readonly label: string;
  readonly paged: PagedList<Item>;
  readonly columns: readonly Column<Item>[];
  readonly whenEmpty: ComponentChildren;
}

export function HoldingTable<Item extends { id: string }>(props: HoldingTableProps<Item>): VNode {
  const { label, paged, columns, whenEmpty } = props;
  return (
    <Loaded load={paged}>
      {({ items, hasMore }) =>
        items.length === 0 && !hasMore ? (
          <div class="card">{whenEmpty}</div>
        ) : (
          <div class="stack holding-list">
            <Table label={label} columns={columns} rows={items} keyOf={({ id }) => id} />
            {hasMore && (
              <div>
                <Button isBusy={paged.isLoading} onClick={paged.showMore}>
                  Show more
                </Button>
              </div>
            )}
          </div>
        )
      }
    </Loaded>
  );
}
