// The Drivers tab: each driver's health, and the grants that it has problems with.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { collect, type Driver, type Grant } from '../../../client/index.ts';
import { Button } from '../../components/button.tsx';
import { Badge } from '../../components/indicators.tsx';
import { EmptyState, Loaded } from '../../components/placeholders.tsx';
import { Pane } from '../../components/section.tsx';
import { type Column, PagedTable } from '../../components/table.tsx';
import { countsText } from '../../format/text.ts';
import { relativeText, secondsOf } from '../../format/time.ts';
import { holderText } from '../../holdings/holding.ts';
import { client } from '../../state/client.ts';
import { useNow } from '../../state/clock.ts';
import { useLoad, usePoll } from '../../state/load.ts';
import { href } from '../../state/router.ts';
import { AssignHostsDialog } from './assign-hosts.tsx';
import { AddDriverDialog, RevokeDriverDialog } from './token-dialogs.tsx';

function grantProblem({ want, state, message }: Grant): string | undefined {
  if (want === 'absent') return 'It has not said that the host is clear.';
  if (state === 'failed') return `It failed: ${message ?? 'the driver gave no reason'}`;
  return want !== 'upcoming' && state === null ? 'It has not said that the host is ready.' : undefined;
}

const GRANT_COLUMNS: readonly Column<Grant>[] = [
  { title: 'Host', cell: ({ provider }) => <a href={href(['site', 'inventory', provider])}>{provider}</a> },
  {
    title: 'For',
    cell: (grant) => (
      <a href={href(grant.lease ? ['leases', grant.lease] : ['jobs', grant.job ?? ''])}>
        A {grant.lease ? 'lease' : 'job'} of {holderText(grant)}
      </a>
    ),
  },
  { title: 'Trouble', cell: grantProblem },
];

/** Lists the grants that a driver has failed, or has not yet reported on. */
function GrantProblems({ driver: { name, grants } }: { driver: Driver }): VNode {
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
            columns={GRANT_COLUMNS}
            rows={all.filter(grantProblem)}
            keyOf={({ id }) => id}
            size={10}
          />
        )}
      </Loaded>
    </Pane>
  );
}

const REFRESH_SECONDS = 10;
/** A healthy driver polls every few seconds. After this long without a call it is shown as silent. */
const SILENT_SECONDS = 120;

type OpenDialog = { readonly to: 'add' } | { readonly to: 'give' | 'revoke'; readonly driver: string };

function HealthBadge({
  driver: { tokens, providers, grants, lastHeardAt },
  now,
}: {
  driver: Driver;
  now: number;
}): VNode {
  if (tokens === 0) return <Badge tone="bad">No token</Badge>;
  if (providers.unreachable + grants.overdue > 0) return <Badge tone="bad">Not answering</Badge>;
  if (grants.failed > 0) return <Badge tone="bad">Failing</Badge>;
  if (lastHeardAt === null) return <Badge>Not heard from</Badge>;
  return now - secondsOf(lastHeardAt) > SILENT_SECONDS ? (
    <Badge tone="warn">Silent</Badge>
  ) : (
    <Badge tone="good">Healthy</Badge>
  );
}

export function Drivers(): VNode {
  const now = useNow(REFRESH_SECONDS);
  const drivers = useLoad(
    (signal) => collect(client.drivers.all({}, { signal })),
    [],
    ['grant.*', 'provider.*', 'lease.*'],
  );
  usePoll(drivers.reload, REFRESH_SECONDS);
  const [dialog, setDialog] = useState<OpenDialog>();
  const columns: Column<Driver>[] = [
    { title: 'Name', cell: ({ name }) => name },
    { title: 'Health', cell: (driver) => <HealthBadge driver={driver} now={now} /> },
    {
      title: 'Hosts',
      cell: ({ providers }) =>
        providers.unreachable > 0 ? (
          <a href={href(['site', 'inventory'], { status: 'unreachable' })}>{countsText(providers)}</a>
        ) : (
          countsText(providers)
        ),
    },
    {
      title: 'Grants',
      cell: ({ grants: { listed, ...troubled } }) =>
        countsText({
          'in order': listed - troubled.waiting - troubled.overdue - troubled.failed,
          ...troubled,
        }),
    },
    {
      title: 'Last heard',
      cell: ({ lastHeardAt }) =>
        lastHeardAt === null ? 'Not since this server started' : relativeText(lastHeardAt, now),
    },
    {
      title: 'Actions',
      kind: 'actions',
      cell: ({ name: driver }) => (
        <>
          <Button
            isSmall
            aria-label={`Give hosts to ${driver}`}
            onClick={() => setDialog({ to: 'give', driver })}
          >
            Give hosts
          </Button>
          <Button
            isSmall
            aria-label={`Revoke the tokens of ${driver}`}
            onClick={() => setDialog({ to: 'revoke', driver })}
          >
            Revoke
          </Button>
        </>
      ),
    },
  ];
  const add = (
    <Button kind="primary" icon="plus" onClick={() => setDialog({ to: 'add' })}>
      Add a driver
    </Button>
  );
  const close = (): void => {
    setDialog(undefined);
    drivers.reload();
  };
  return (
    <>
      <Pane
        title="Drivers"
        lead="A driver runs beside your machines, and enforces each grant: one lease or job on one host."
        action={add}
      >
        <Loaded load={drivers}>
          {(rows) =>
            rows.length > 0 ? (
              <PagedTable label="Drivers" columns={columns} rows={rows} keyOf={({ name }) => name} />
            ) : (
              <EmptyState icon="site" title="Leases are booked, but not enforced">
                Add a driver to get a token, and the command that starts it: <code>leasehold agent</code> on
                Linux servers, or <code>leasehold driver</code> beside Kubernetes or Slurm.
              </EmptyState>
            )
          }
        </Loaded>
        {dialog?.to === 'add' && <AddDriverDialog onClose={close} />}
        {dialog?.to === 'give' && <AssignHostsDialog driver={dialog.driver} onClose={close} />}
        {dialog?.to === 'revoke' && <RevokeDriverDialog driver={dialog.driver} onClose={close} />}
      </Pane>
      {drivers.data
        ?.filter(({ grants }) => grants.overdue + grants.failed > 0)
        .map((driver) => (
          <GrantProblems key={driver.name} driver={driver} />
        ))}
    </>
  );
}
