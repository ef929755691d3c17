// The lists of waitlist entries: what there is to approve, what waits, and what has stopped waiting.
import type { VNode } from 'preact';
import type { Me, WaitlistEntry, WaitlistQuery } from '../../client/index.ts';
import { ENTRY_STATUSES } from '../../model/waitlist.ts';
import { StatusBadge } from '../components/indicators.tsx';
import { EmptyState } from '../components/placeholders.tsx';
import { Pane } from '../components/section.tsx';
import type { Column } from '../components/table.tsx';
import { localSentence } from '../format/errors.ts';
import { limitText } from '../format/limits.ts';
import { holderText, titleOf } from '../holdings/holding.ts';
import { HoldingTable, newestFirst, type PagedList, type Scope, usePagedList } from '../holdings/list.tsx';
import { reservationsText } from '../leases/lease.ts';
import { client } from '../state/client.ts';
import { useZone } from '../state/preferences.ts';
import { href } from '../state/router.ts';
import { useSession } from '../state/session.ts';
import { EntryActions } from './actions.tsx';
import { entryStatusText, entryWindowText, mayApprove } from './entry-text.ts';

type Entries = PagedList<WaitlistEntry>;

function useEntryColumns(): Column<WaitlistEntry>[] {
  const [zone, { me, project }] = [useZone(), useSession()];
  const name = (entry: WaitlistEntry): VNode => (
    <>
      {entry.lease ? (
        <a href={href(['leases', entry.lease])}>{titleOf('Request', entry)}</a>
      ) : (
        titleOf('Request', entry)
      )}
      {(entry.user !== me.user || entry.project !== project) && (
        <p class="muted small">{holderText(entry)}</p>
      )}
      {entry.message && <p class="muted small">“{entry.message}”</p>}
    </>
  );
  const status = (entry: WaitlistEntry): VNode => (
    <>
      {entry.status === 'waiting' ? entryStatusText(entry) : <StatusBadge status={entry.status} />}
      {entry.status === 'waiting' &&
        entry.blockedBy.map((finding, index) => (
          <p key={index} class="muted small">
            {limitText(finding, zone)}
          </p>
        ))}
      {entry.displaced && (
        <p class="muted small">
          An urgent booking cancelled <a href={href(['leases', entry.displaced])}>its lease</a>.
        </p>
      )}
      {entry.decidedBy && (
        <p class="muted small">
          {entry.status === 'declined' ? 'Declined' : 'Approved'} by {entry.decidedBy}.
        </p>
      )}
      {entry.reason && <p class="muted small">{localSentence(entry.reason, zone)}</p>}
    </>
  );
  const wish = (entry: WaitlistEntry): VNode => (
    <>
      {entry.isChange && 'A changed lease: '}
      {reservationsText(entry)}
      <p class="muted small">{entryWindowText(entry, zone)}</p>
      {entry.status === 'waiting' && entry.earliest && entry.lapsesAfter && (
        <p class="muted small">It lapses after {zone.dayAndTime(entry.lapsesAfter)}.</p>
      )}
    </>
  );
  return [
    { title: 'Request', cell: name },
    { title: 'Asks for', cell: wish },
    { title: 'Status', cell: status },
    { title: 'Actions', kind: 'actions', cell: (entry) => <EntryActions entry={entry} /> },
  ];
}

function useEntries(
  queries: readonly WaitlistQuery[],
  arrange: (items: WaitlistEntry[]) => WaitlistEntry[],
): Entries {
  // Another project's entry can change a position, and it has no event for this user.
  return usePagedList({ list: client.waitlist.list, queries, arrange, refreshOn: ['waitlist.*', 'unseen'] });
}

function oldestFirst(entries: WaitlistEntry[]): WaitlistEntry[] {
  return entries.sort((a, b) => a.createdAt.localeCompare(b.createdAt));
}

function approvalQueries({ admin, projects }: Me): WaitlistQuery[] {
  const led = Object.keys(projects).filter((name) => projects[name] === 'lead');
  return (admin ? [undefined] : led).map((project) => ({ project, waitingFor: 'approval' }));
}

/** The entries that wait. Those that the user may approve are found in every project, whatever the scope. */
export interface WaitingEntries {
  readonly toApprove: Entries;
  readonly others: Entries;
}

export function useWaitingEntries({ filter }: Scope): WaitingEntries {
  const { me } = useSession();
  const only = (isToApprove: boolean) => (entries: WaitlistEntry[]) =>
    oldestFirst(entries.filter((entry) => mayApprove(me, entry) === isToApprove));
  return {
    toApprove: useEntries(approvalQueries(me), only(true)),
    others: useEntries([{ ...filter, status: ['waiting'] }], only(false)),
  };
}

/** Returns a label such as `Waitlist (3)`. */
export function waitlistLabel({ toApprove, others }: WaitingEntries): string {
  const count = (toApprove.data?.items.length ?? 0) + (others.data?.items.length ?? 0);
  const more = toApprove.data?.hasMore || others.data?.hasMore ? '+' : '';
  return count > 0 ? `Waitlist (${count}${more})` : 'Waitlist';
}

/** A titled table of entries. Without `whenEmpty`, it renders nothing while there are none. */
function EntryPane(props: { title: string; lead?: string; paged: Entries; whenEmpty?: VNode }): VNode | null {
  const { title, lead, paged, whenEmpty } = props;
  const columns = useEntryColumns();
  if (!whenEmpty && !paged.data?.items.length && !paged.data?.hasMore && paged.error === undefined)
    return null;
  return (
    <Pane title={title} lead={lead}>
      <HoldingTable label={title} paged={paged} columns={columns} whenEmpty={whenEmpty} />
    </Pane>
  );
}

const CLOSED_STATUSES = ENTRY_STATUSES.filter((status) => status !== 'waiting');

export function Waitlist({ scope, toApprove, others }: WaitingEntries & { scope: Scope }): VNode {
  const closed = useEntries([{ ...scope.filter, status: CLOSED_STATUSES, order: 'newest' }], newestFirst);
  const nothing = (
    <EmptyState icon="clock" title="Nothing is waiting">
      When a booking or a change is refused, you can wait for room or ask for approval.
    </EmptyState>
  );
  return (
    <>
      <EntryPane
        title="For you to approve"
        lead="An approval waives these limits for this one lease or change. It is then booked, or waits for room."
        paged={toApprove}
      />
      <EntryPane
        title="Waiting"
        lead="Each is booked as soon as it can be. Its position counts those that want the same hosts at the same time."
        paged={others}
        whenEmpty={toApprove.data?.items.length ? undefined : nothing}
      />
      <EntryPane title="No longer waiting" paged={closed} />
    </>
  );
}

/** Lists the changes to a lease that are on the waitlist. */
export function WaitingChanges({ lease }: { lease: string }): VNode {
  return (
    <EntryPane title="Changes that wait" paged={useEntries([{ lease, status: ['waiting'] }], oldestFirst)} />
  );
}
