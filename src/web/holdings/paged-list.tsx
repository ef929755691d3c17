// Loads and shows a list of leases or jobs that has a "Show more" button.

import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { CallOptions, Page, PageQuery } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { Button } from '../components/button.tsx';
import { Loaded } from '../components/placeholders.tsx';
import { type Column, Table } from '../components/table.tsx';
import type { EventPattern } from '../state/event-stream.ts';
import { type Load, useLoad, usePoll } from '../state/load.ts';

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
        items.length === 0 ? (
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
