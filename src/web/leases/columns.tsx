import type { VNode } from 'preact';
import type { Lease } from '../../client/index.ts';
import { isOpenLease } from '../../model/lease-status.ts';
import { holderText, placesText, titleOf } from '../holdings/holding.ts';
import { StatusBadge } from '../parts/badge.tsx';
import type { Column } from '../parts/table.tsx';
import { useNow } from '../state/now.ts';
import { href } from '../state/router.ts';
import { useSession } from '../state/session.ts';
import { useZone } from '../state/zone.ts';
import { allocationsOf, bagText } from './lease.ts';
import { headlineOf } from './outlook.ts';

export function LeaseBadges({ lease }: { lease: Lease }): VNode {
  return (
    <span class="row">
      <StatusBadge status={lease.status} />
      {lease.degraded && isOpenLease(lease) && <StatusBadge status="degraded" />}
    </span>
  );
}

export function useLeaseColumns(): Column<Lease>[] {
  const [zone, now, { me, project }] = [useZone(), useNow(), useSession()];
  const name = (lease: Lease): VNode => (
    <>
      <a href={href(['leases', lease.id])}>{titleOf('Lease', lease)}</a>
      {(lease.user !== me.user || lease.project !== project) && (
        <p class="muted small">{holderText(lease)}</p>
      )}
    </>
  );
  const when = (lease: Lease): VNode => (
    <>
      {zone.window(lease.start, lease.end)}
      <p class="muted small">
        {headlineOf(lease, now)}
        {lease.series && (
          <>
            {' · '}
            <a href={href(['leases', 'series', lease.series])}>Repeats</a>
          </>
        )}
      </p>
    </>
  );
  const what = (lease: Lease): VNode => (
    <>
      {bagText(lease)}
      <p class="muted small">{placesText(allocationsOf(lease))}</p>
    </>
  );
  return [
    { title: 'Lease', cell: name },
    { title: 'Status', cell: (lease) => <LeaseBadges lease={lease} /> },
    { title: 'When', cell: when },
    { title: 'What', cell: what },
  ];
}
