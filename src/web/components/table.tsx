import type { ComponentChildren, ComponentProps, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { numberText } from '../format/text.ts';
import { Button } from './button.tsx';

export interface Column<Row> {
  readonly title: string;
  readonly cell: (row: Row) => ComponentChildren;
  /** Both kinds are aligned right. The title of an `actions` column is only for screen readers. */
  readonly kind?: 'number' | 'actions';
}

interface TableProps<Row> {
  /** The table's name for screen readers. */
  readonly label: string;
  /** The first column names the row. On a phone each row is a card, and that column is its heading. */
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  readonly keyOf: (row: Row) => string;
}

export function Table<Row>({ label, columns, rows, keyOf }: TableProps<Row>): VNode {
  return (
    <div class="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, kind }) => (
              <th key={title} scope="col" data-kind={kind}>
                {kind === 'actions' ? <span class="visually-hidden">{title}</span> : title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ title, kind, cell }) => (
                <td key={title} data-title={title} data-kind={kind}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface PagerProps {
  /** The number of rows before this page. */
  readonly before: number;
  /** The number of rows on this page. */
  readonly shown: number;
  readonly total?: number | undefined;
  readonly onPrevious: () => void;
  readonly onNext: (() => void) | undefined;
}

export function Pager({ before, shown, total, onPrevious, onNext }: PagerProps): VNode | null {
  if (before === 0 && !onNext) return null;
  return (
    <div class="row spread">
      <p class="muted small" role="status">
        {numberText(before + 1)} to {numberText(before + shown)}
        {total !== undefined && ` of ${numberText(total)}`}
      </p>
      <div class="row">
        <Button isSmall icon="left" disabled={before === 0} onClick={onPrevious}>
          Previous
        </Button>
        <Button isSmall icon="right" disabled={!onNext} onClick={onNext}>
          Next
        </Button>
      </div>
    </div>
  );
}

/** A table that shows rows a page at a time. All of the rows must be loaded already. */
export function PagedTable<Row>({
  rows,
  size = 25,
  ...rest
}: ComponentProps<typeof Table<Row>> & { size?: number }): VNode {
  const [wanted, setPage] = useState(0);
  const page = Math.max(0, Math.min(wanted, Math.ceil(rows.length / size) - 1));
  const shown = rows.slice(page * size, (page + 1) * size);
  return (
    <div class="stack tight">
      <Table {...rest} rows={shown} />
      <Pager
        before={page * size}
        shown={shown.length}
        total={rows.length}
        onPrevious={() => setPage(page - 1)}
        onNext={(page + 1) * size < rows.length ? () => setPage(page + 1) : undefined}
      />
    </div>
  );
}
