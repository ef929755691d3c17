// The Leases view: the list of leases, the waitlist, or the page of one lease or series.

import type { VNode } from 'preact';
import type { Lease, LeaseQuery } from '../../client/index.ts';
import { FINISHED_LEASE_STATUSES, isUpcoming, UNFINISHED_LEASE_STATUSES } from '../../model/lease-status.ts';
import { LinkButton } from '../components/button.tsx';
import { Page, type View, type ViewProps } from '../components/page.tsx';
import { EmptyState } from '../components/placeholders.tsx';
import type { Column } from '../components/table.tsx';
import { holderText, providersText, titleOf } from '../holdings/holding.ts';
import { LimitsLeft } from '../holdings/limits-left.tsx';
import {
  HoldingTable,
  newestFirst,
  type Scope,
  ScopeChoice,
  ScopeTabs,
  usePagedList,
  useScope,
} from '../holdings/list.tsx';
import { client } from '../state/client.ts';
import { useNow } from '../state/clock.ts';
import { useZone } from '../state/preferences.ts';
import { href } from '../state/router.ts';
import { useSession } from '../state/session.ts';
import { useWaitingEntries, Waitlist, waitlistLabel } from '../waitlist/lists.tsx';
import { LeaseDetail } from './detail.tsx';
import { allocationsOf, reservationsText } from './lease.ts';
import { SeriesDetail } from './series/detail.tsx';
import { LeaseBadges } from './status.tsx';
import { headlineOf } from './status-text.ts';

function useLeaseColumns(): Column<Lease>[] {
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
      {reservationsText(lease)}
      <p class="muted small">{providersText(allocationsOf(lease))}</p>
    </>
  );
  return [
    { title: 'Lease', cell: name },
    { title: 'Status', cell: (lease) => <LeaseBadges lease={lease} /> },
    { title: 'When', cell: when },
    { title: 'What', cell: what },
  ];
}

/** Pending leases have their own query, so that many of them cannot hide a lease that has begun. */
const CURRENT = [UNFINISHED_LEASE_STATUSES.filter((status) => status !== 'pending'), ['pending']] as const;
const PAST = [FINISHED_LEASE_STATUSES] as const;

function queriesFor({ filter, isPast }: Scope): LeaseQuery[] {
  const filters =
    filter.user === undefined || filter.project !== undefined
      ? [filter]
      : [filter, { assignedTo: filter.user }];
  const order = isPast ? 'newest' : 'oldest';
  return (isPast ? PAST : CURRENT).flatMap((status) => filters.map((each) => ({ ...each, status, order })));
}

/** Sorts leases by start. Of each series' upcoming leases it keeps only the next. */
function soonestFirst(leases: Lease[]): Lease[] {
  const seen = new Set<string>();
  return leases
    .sort((a, b) => a.start.localeCompare(b.start))
    .filter(
      (lease) =>
        lease.series === null || !isUpcoming(lease) || (!seen.has(lease.series) && seen.add(lease.series)),
    );
}

function NoLeases({ isPast }: Scope): VNode {
  const { canBook } = useSession();
  if (isPast) {
    return (
      <EmptyState icon="calendar" title="No past leases">
        A lease is listed here once it has ended or been cancelled.
      </EmptyState>
    );
  }
  const find = (
    <LinkButton kind="primary" href={href(['find'])}>
      Find capacity
    </LinkButton>
  );
  return (
    <EmptyState icon="calendar" title="Nothing is booked" action={canBook && find}>
      {canBook
        ? 'Say what you need, and book the earliest time that fits.'
        : 'Members of a project can book. An administrator can make you one.'}
    </EmptyState>
  );
}

function LeaseTable({ scope }: { scope: Scope }): VNode {
  const paged = usePagedList({
    list: client.leases.list,
    queries: queriesFor(scope),
    arrange: scope.isPast ? newestFirst : soonestFirst,
    isReordered: !scope.isPast,
    // A lease that another project handed to the user has no event for them.
    refreshOn: ['lease.*', 'unseen'],
  });
  return (
    <HoldingTable
      label="Leases"
      paged={paged}
      columns={useLeaseColumns()}
      whenEmpty={<NoLeases {...scope} />}
    />
  );
}

function LeaseList({ isWaitlist }: { isWaitlist: boolean }): VNode {
  const scope = useScope();
  const waiting = useWaitingEntries(scope);
  const { project } = useSession();
  return (
    <Page
      title="Leases"
      lead="Capacity that is booked, and kept for its holder."
      actions={<ScopeChoice scope={scope} />}
    >
      <ScopeTabs scope={scope} extra={{ label: waitlistLabel(waiting), name: 'waitlist' }} />
      {isWaitlist ? (
        <Waitlist scope={scope} {...waiting} />
      ) : (
        <LeaseTable key={JSON.stringify(scope)} scope={scope} />
      )}
      {project !== undefined && !scope.isPast && !isWaitlist && <LimitsLeft project={project} />}
    </Page>
  );
}

function Leases({ rest: [id, series] }: ViewProps): VNode {
  if (id === 'series' && series !== undefined) return <SeriesDetail key={series} id={series} />;
  if (id === undefined || id === 'waitlist') return <LeaseList isWaitlist={id === 'waitlist'} />;
  return <LeaseDetail key={id} id={id} />;
}

export const leasesView: View = { name: 'leases', title: 'Leases', icon: 'calendar', component: Leases };
