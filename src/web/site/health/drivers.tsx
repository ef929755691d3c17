import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { collect, type Driver } from '../../../client/index.ts';
import { relativeText, secondsOf } from '../../format/time.ts';
import { Badge } from '../../parts/badge.tsx';
import { Button } from '../../parts/button.tsx';
import { PagedTable } from '../../parts/pages.tsx';
import { Pane } from '../../parts/section.tsx';
import { Empty, Loaded } from '../../parts/states.tsx';
import type { Column } from '../../parts/table.tsx';
import { client } from '../../state/client.ts';
import { useLoad } from '../../state/load.ts';
import { useNow } from '../../state/now.ts';
import { usePoll } from '../../state/poll.ts';
import { href } from '../../state/router.ts';
import { countsText } from '../parts/counts.ts';
import { AddDriver } from './add-driver.tsx';
import { HandOver } from './hand-over.tsx';
import { RevokeDriver } from './revoke.tsx';
import { Troubles } from './troubles.tsx';

const REFRESH_SECONDS = 10;
/** A driver looks every few seconds. */
const SILENT_SECONDS = 120;

type Step = { readonly to: 'add' } | { readonly to: 'give' | 'revoke'; readonly driver: string };

function Health({ driver: { providers, grants, lastHeardAt }, now }: { driver: Driver; now: number }): VNode {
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
  const [step, setStep] = useState<Step>();
  const columns: Column<Driver>[] = [
    { title: 'Name', cell: ({ name }) => name },
    { title: 'Health', cell: (driver) => <Health driver={driver} now={now} /> },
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
            onClick={() => setStep({ to: 'give', driver })}
          >
            Give hosts
          </Button>
          <Button
            isSmall
            aria-label={`Revoke the tokens of ${driver}`}
            onClick={() => setStep({ to: 'revoke', driver })}
          >
            Revoke
          </Button>
        </>
      ),
    },
  ];
  const add = (
    <Button kind="primary" icon="plus" onClick={() => setStep({ to: 'add' })}>
      Add a driver
    </Button>
  );
  const close = (): void => {
    setStep(undefined);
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
              <Empty icon="site" title="Leases are booked, but not enforced">
                Add a driver to get a token, and the command that starts it: <code>leasehold agent</code> on
                Linux servers, or <code>leasehold driver</code> beside Kubernetes or Slurm.
              </Empty>
            )
          }
        </Loaded>
        {step?.to === 'add' && <AddDriver onClose={close} />}
        {step?.to === 'give' && <HandOver driver={step.driver} onClose={close} />}
        {step?.to === 'revoke' && <RevokeDriver driver={step.driver} onClose={close} />}
      </Pane>
      {drivers.data
        ?.filter(({ grants }) => grants.overdue + grants.failed > 0)
        .map((driver) => (
          <Troubles key={driver.name} driver={driver} />
        ))}
    </>
  );
}
