import { collect } from '../../client/index.ts';
import { type Column, type Printer, table } from '../../terminal/output.ts';

/** Prints every page as one table, or `whenEmpty` as a hint. */
export async function printList<Item>(
  printer: Printer,
  listing: AsyncIterable<Item>,
  columnsFor: (items: readonly Item[]) => readonly Column<Item>[],
  whenEmpty: string,
): Promise<void> {
  const items = await collect(listing);
  if (items.length === 0 && !printer.json) printer.hint(whenEmpty);
  else printer.print({ items }, () => table(items, columnsFor(items)));
}
