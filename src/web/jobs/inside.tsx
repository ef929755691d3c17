import type { VNode } from 'preact';
import { newestFirst, usePaged } from '../holdings/paged.ts';
import { Button } from '../parts/button.tsx';
import { Section } from '../parts/section.tsx';
import { Table } from '../parts/table.tsx';
import { client } from '../state/client.ts';
import { BRIEF_COLUMNS } from './columns.tsx';

/** The jobs that run, or ran, inside a lease. Nothing if there are none. */
export function JobsInside({ lease }: { lease: string }): VNode | null {
  const { data, isLoading, showMore } = usePaged({
    list: client.jobs.list,
    queries: [{ lease, order: 'newest' } as const],
    arrange: newestFirst,
    refreshOn: ['job.*'],
  });
  if (!data?.items.length) return null;
  return (
    <Section title="Jobs inside it">
      <Table label="Jobs" columns={BRIEF_COLUMNS} rows={data.items} keyOf={({ id }) => id} />
      {data.hasMore && (
        <div>
          <Button isSmall isBusy={isLoading} onClick={showMore}>
            Show more
          </Button>
        </div>
      )}
    </Section>
  );
}
