// Ends a page of rows early once it is large. A row may have megabytes, so a count alone bounds no memory.

import { type SQL, sql } from 'drizzle-orm';
import { BOUNDS } from '../../model/bounds.ts';
import type { QueryOptions, Session } from '../database.ts';
import { run } from './mapping.ts';

/** Returns SQL for about how many bytes some JSON columns have. Only a compressed value has to be read for it. */
export function bytesOf(...columns: readonly string[]): string {
  const sizeOf = (column: string): string =>
    `coalesce(case when pg_column_compression(${column}) is null then pg_column_size(${column})
      else octet_length(${column}::text) end, 0)`;
  return columns.map(sizeOf).join(' + ');
}

/** Both `key` and `bytes` are SQL over the columns of the query's result. */
interface Paging {
  /** The unique column by which the query is sorted. */
  readonly key: string;
  readonly isDescending?: boolean;
  readonly bytes: string;
}

/**
 * Runs a sorted query, and returns its rows up to the one that brings them to `pageBytes`. `isCut` says that
 * there was such a row, so more may follow.
 */
export async function runUpToPageBytes<Row>(
  session: Session,
  query: SQL,
  { key, isDescending, bytes }: Paging,
  options?: QueryOptions,
): Promise<{ rows: Row[]; isCut: boolean }> {
  const order = `order by ${key} ${isDescending ? 'desc' : 'asc'}`;
  // The `limit` stops the sum at the cut, so the large values after it are never unpacked.
  const rest = `cut as materialized (
      select ${key} from (
        select ${key}, sum(${bytes}) over (${order} rows unbounded preceding) as total from found
      ) as totals where total >= ${BOUNDS.pageBytes} limit 1
    )
    select *, exists (select from cut) as "isCut" from found
    where ${key} ${isDescending ? '>=' : '<='} coalesce((select ${key} from cut), ${key}) ${order}`;
  const statement = sql`with found as materialized (${query}), ${sql.raw(rest)}`;
  const found = await run<{ isCut: boolean }>(session, statement, options);
  return { rows: found.map(({ isCut, ...row }) => row as Row), isCut: found[0]?.isCut ?? false };
}
