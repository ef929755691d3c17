import type { ComponentProps, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { numberText } from '../format/words.ts';
import { Button } from './button.tsx';
import { Table } from './table.tsx';

interface PagerProps {
  /** How many rows come before this page, how many it has, and how many there are if that is known. */
  readonly before: number;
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

/** A table of rows that are all at hand, drawn a page at a time. */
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
