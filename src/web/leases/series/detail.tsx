import type { VNode } from 'preact';
import type { Lease } from '../../../client/index.ts';
import { isOpenLease } from '../../../model/lease-status.ts';
import { counted } from '../../format/words.ts';
import { Detail } from '../../holdings/detail.tsx';
import { holderText, placesText, titleOf } from '../../holdings/holding.ts';
import { StatusBadge } from '../../parts/badge.tsx';
import { Notice } from '../../parts/notice.tsx';
import { Page } from '../../parts/page.tsx';
import { PagedTable } from '../../parts/pages.tsx';
import type { Column } from '../../parts/table.tsx';
import { client } from '../../state/client.ts';
import { useLoad } from '../../state/load.ts';
import { href } from '../../state/router.ts';
import { useZone } from '../../state/zone.ts';
import { LeaseBadges } from '../columns.tsx';
import { allocationsOf, bagText } from '../lease.ts';
import { HeldSeries, SeriesActions, type SeriesProps } from './actions.tsx';
import { Occurrences } from './conflicts.tsx';
import { ruleText } from './rule.ts';

/** What is still to come, and then what is over. */
function Leases({ leases }: { leases: readonly Lease[] }): VNode {
  const zone = useZone();
  const rows = leases.toSorted((a, b) => Number(isOpenLease(b)) - Number(isOpenLease(a)));
  const columns: Column<Lease>[] = [
    {
      title: 'When',
      cell: ({ id, start, end }) => <a href={href(['leases', id])}>{zone.window(start, end)}</a>,
    },
    { title: 'Status', cell: (lease) => <LeaseBadges lease={lease} /> },
    { title: 'What', cell: bagText },
    { title: 'Where', cell: (lease) => placesText(allocationsOf(lease)) },
  ];
  return <PagedTable label="Leases of the series" columns={columns} rows={rows} keyOf={({ id }) => id} />;
}

function SeriesPage(props: SeriesProps): VNode {
  const { series } = props;
  const { status, repeat, booked, skipped, leases } = series;
  const lead = (
    <span class="row">
      <StatusBadge status={status} />
      {ruleText(repeat)} · {counted(booked, 'lease')} · {holderText(series)}
    </span>
  );
  return (
    <Page title={titleOf('Series', series)} lead={lead} actions={<SeriesActions {...props} />}>
      <HeldSeries {...props} />
      {skipped.length > 0 && (
        <Notice tone="neutral" title="Left out, for lack of room">
          <Occurrences occurrences={skipped} />
        </Notice>
      )}
      <Leases leases={leases} />
    </Page>
  );
}

export function SeriesDetail({ id }: { id: string }): VNode {
  const load = useLoad((signal) => client.series.get(id, { signal }), [id], ['lease.*']);
  return (
    <Detail noun="Series" list="leases" load={load}>
      {(series) => <SeriesPage series={series} onChange={load.reload} />}
    </Detail>
  );
}
