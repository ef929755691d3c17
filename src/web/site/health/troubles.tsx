import type { VNode } from 'preact';
import { collect, type Driver, type Grant } from '../../../client/index.ts';
import { PagedTable } from '../../parts/pages.tsx';
import { Pane } from '../../parts/section.tsx';
import { Loaded } from '../../parts/states.tsx';
import type { Column } from '../../parts/table.tsx';
import { client } from '../../state/client.ts';
import { useLoad } from '../../state/load.ts';
import { href } from '../../state/router.ts';
import { holderText } from '../parts/affected.tsx';

function troubleOf({ want, state, message }: Grant): string | undefined {
  if (want === 'absent') return 'It has not said that the host is clear.';
  if (state === 'failed') return `It failed: ${message ?? 'the driver gave no reason'}`;
  return want !== 'upcoming' && state === null ? 'It has not said that the host is ready.' : undefined;
}

const COLUMNS: readonly Column<Grant>[] = [
  { title: 'Host', cell: ({ provider }) => <a href={href(['site', 'inventory', provider])}>{provider}</a> },
  {
    title: 'For',
    cell: (grant) => (
      <a href={href(grant.lease ? ['leases', grant.lease] : ['jobs', grant.job ?? ''])}>
        A {grant.lease ? 'lease' : 'job'} of {holderText(grant)}
      </a>
    ),
  },
  { title: 'Trouble', cell: troubleOf },
];

/** The grants that a driver has failed, or owes a report on. */
export function Troubles({ driver: { name, grants } }: { driver: Driver }): VNode {
  const listed = useLoad(
    (signal) => collect(client.grants(name).all({}, { signal })),
    [name, JSON.stringify(grants)],
  );
  return (
    <Pane
      title={`Trouble at ${name}`}
      lead="Check that the driver runs and reaches this server, and read its log."
    >
      <Loaded load={listed}>
        {(all) => (
          <PagedTable
            label={`Troubled grants of ${name}`}
            columns={COLUMNS}
            rows={all.filter(troubleOf)}
            keyOf={({ id }) => id}
            size={10}
          />
        )}
      </Loaded>
    </Pane>
  );
}
