import { useState } from 'preact/hooks';
import type { CallOptions, Page, PageQuery } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import type { EventPattern } from '../state/live.ts';
import { type Load, useLoad } from '../state/load.ts';
import { usePoll } from '../state/poll.ts';

const ROWS = 25;

type List<Item, Query> = (query?: Query, options?: CallOptions) => Promise<Page<Item>>;

interface Rows<Item> {
  readonly items: readonly Item[];
  readonly hasMore: boolean;
}

export interface Paged<Item> extends Load<Rows<Item>> {
  showMore(): void;
}

interface Source<Item, Query> {
  readonly list: List<Item, Query>;
  /** What they find is joined. */
  readonly queries: readonly NoInfer<Query>[];
  readonly arrange: (items: Item[]) => Item[];
  /** The server's order is not that of `arrange`, so more is fetched than is shown. */
  readonly isReordered?: boolean;
  readonly refreshOn: readonly EventPattern[];
}

async function firstOf<Item, Query extends PageQuery>(
  list: List<Item, Query>,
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

/** A live list that grows on request. A refresh fetches all that is shown again, so no row is stale. */
export function usePaged<Item extends { id: string }, Query extends PageQuery>({
  list,
  queries,
  arrange,
  isReordered,
  refreshOn,
}: Source<Item, Query>): Paged<Item> {
  const [pages, setPages] = useState(1);
  const load = useLoad(
    async (signal) => {
      const count = pages * (isReordered ? BOUNDS.pageSize : ROWS);
      const found = await Promise.all(queries.map((query) => firstOf(list, query, count, signal)));
      const items = arrange([
        ...new Map(found.flatMap((rows) => rows.items).map((item) => [item.id, item])).values(),
      ]);
      const hasMore = items.length > pages * ROWS || found.some((rows) => rows.hasMore);
      return { items: items.slice(0, pages * ROWS), hasMore };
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
