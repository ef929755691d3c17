import type { VNode } from 'preact';
import type { Lease, LeaseQuery } from '../../client/index.ts';
import { FINISHED_LEASE_STATUSES, isUpcoming, UNFINISHED_LEASE_STATUSES } from '../../model/lease-status.ts';
import { HoldingTable } from '../holdings/holding-table.tsx';
import { LimitsLeft } from '../holdings/limits-left.tsx';
import { newestFirst, usePaged } from '../holdings/paged.ts';
import { type Scope, ScopeChoice, ScopeTabs, useScope } from '../holdings/scope.tsx';
import { LinkButton } from '../parts/button.tsx';
import { Page } from '../parts/page.tsx';
import { Empty } from '../parts/states.tsx';
import { client } from '../state/client.ts';
import { href } from '../state/router.ts';
import { useSession } from '../state/session.ts';
import { useLeaseColumns } from './columns.tsx';

/** Asked for apart, so that no number of bookings hides one that has begun. */
const CURRENT = [UNFINISHED_LEASE_STATUSES.filter((status) => status !== 'pending'), ['pending']] as const;
const PAST = [FINISHED_LEASE_STATUSES] as const;

function queriesFor({ filter, isPast }: Scope): LeaseQuery[] {
  const filters = filter.user === undefined ? [filter] : [filter, { assignedTo: filter.user }];
  const order = isPast ? 'newest' : 'oldest';
  return (isPast ? PAST : CURRENT).flatMap((status) => filters.map((each) => ({ ...each, status, order })));
}

/** By start, with only the next of each series' waiting leases. */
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
      <Empty icon="calendar" title="No past leases">
        A lease is listed here once it has ended or been cancelled.
      </Empty>
    );
  }
  const find = (
    <LinkButton kind="primary" href={href(['find'])}>
      Find capacity
    </LinkButton>
  );
  return (
    <Empty icon="calendar" title="Nothing is booked" action={canBook && find}>
      {canBook
        ? 'Say what you need, and book the earliest time that fits.'
        : 'Members of a project can book. An administrator can make you one.'}
    </Empty>
  );
}

function Leases({ scope }: { scope: Scope }): VNode {
  const paged = usePaged({
    list: client.leases.list,
    queries: queriesFor(scope),
    arrange: scope.isPast ? newestFirst : soonestFirst,
    isReordered: !scope.isPast,
    refreshOn: ['lease.*'],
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

export function LeaseList(): VNode {
  const scope = useScope();
  const { project } = useSession();
  return (
    <Page
      title="Leases"
      lead="Capacity that is booked, and kept for its holder."
      actions={<ScopeChoice scope={scope} />}
    >
      <ScopeTabs scope={scope} />
      <Leases key={JSON.stringify(scope)} scope={scope} />
      {project !== undefined && !scope.isPast && <LimitsLeft project={project} />}
    </Page>
  );
}
