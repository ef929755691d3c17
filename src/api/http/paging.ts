import type { Page } from '../../ledger/queries.ts';
import { invalid, type Refusal } from '../../model/refusal.ts';
import type { PageReply } from '../../model/wire/paging.ts';
import type { View } from '../../scheduler/state/draft.ts';

interface Paging {
  readonly limit: number;
  readonly cursor?: string | undefined;
}

export function badCursor(): Refusal {
  return invalid('cursor', 'it is not from this list; pass the "next" of the page before, unchanged');
}

/**
 * Makes a cursor from the list's name and the last position shown, so that pages do not shift while items
 * come and go.
 */
export function cursorAt(list: string, position: string | number): string {
  const base64 = btoa(encodeURIComponent(`${list}/${position}`));
  return base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

export function positionOf(list: string, cursor: string): string {
  let text: string;
  try {
    text = decodeURIComponent(atob(cursor.replaceAll('-', '+').replaceAll('_', '/')));
  } catch {
    throw badCursor();
  }
  if (!text.startsWith(`${list}/`)) throw badCursor();
  return text.slice(list.length + 1);
}

/** Returns the position at which a cursor of one of the ledger's lists stopped. */
export function serialOf(list: string, cursor: string | undefined): number | undefined {
  if (cursor === undefined) return undefined;
  const position = positionOf(list, cursor);
  if (!/^\d{1,15}$/.test(position)) throw badCursor();
  return Number(position);
}

export function ledgerPage<T, R>(list: string, page: Page<T>, reply: (item: T) => R): PageReply<R> {
  const next = page.next === null ? null : cursorAt(list, page.next);
  return { items: page.items.map(reply), next, seq: page.seq };
}

export interface MemoryList<T, R> {
  readonly name: string;
  readonly items: Iterable<T>;
  /** Returns an item's key. Keys must be unique, and they give the order of the list. */
  readonly keyOf: (item: T) => string;
  readonly reply: (item: T) => R;
  /**
   * Returns the fraction of a page that a reply fills. The page ends early once the fractions add up to 1.
   */
  readonly weigh?: (reply: R) => number;
}

export function memoryPage<T, R>(
  view: View,
  { limit, cursor }: Paging,
  list: MemoryList<T, R>,
): PageReply<R> {
  const after = cursor === undefined ? '' : positionOf(list.name, cursor);
  const remaining = Array.from(list.items, (item) => ({ item, key: list.keyOf(item) }))
    .filter(({ key }) => key > after)
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  const items: R[] = [];
  let weight = 0;
  for (const { item, key } of remaining) {
    const reply = list.reply(item);
    items.push(reply);
    weight += list.weigh?.(reply) ?? 0;
    if (items.length < remaining.length && (items.length === limit || weight >= 1)) {
      return { items, next: cursorAt(list.name, key), seq: view.state.seq };
    }
  }
  return { items, next: null, seq: view.state.seq };
}

export function nameOf({ name }: { readonly name: string }): string {
  return name;
}

const ENCODER = new TextEncoder();

/** Returns how many bytes a value adds to a page. */
export function jsonBytes(value: object): number {
  return ENCODER.encode(JSON.stringify(value)).length;
}
