import type { ComponentChildren, VNode } from 'preact';
import { Button } from '../parts/button.tsx';
import { Loaded } from '../parts/states.tsx';
import { type Column, Table } from '../parts/table.tsx';
import type { Paged } from './paged.ts';

interface HoldingTableProps<Item> {
  readonly label: string;
  readonly paged: Paged<Item>;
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
