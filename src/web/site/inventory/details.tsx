import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Maintenance, Provider } from '../../../client/index.ts';
import { amountsText } from '../../format/amounts.ts';
import { isNotFound } from '../../format/errors.ts';
import { durationText } from '../../format/time.ts';
import { listed } from '../../format/words.ts';
import { StatusBadge } from '../../parts/badge.tsx';
import { Button, LinkButton } from '../../parts/button.tsx';
import { type Fact, Facts } from '../../parts/facts.tsx';
import { ErrorNotice } from '../../parts/notice.tsx';
import { Pane } from '../../parts/section.tsx';
import { Empty, Loaded } from '../../parts/states.tsx';
import { toast } from '../../parts/toast.tsx';
import { useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { useLoad } from '../../state/load.ts';
import { href } from '../../state/router.ts';
import { useZone } from '../../state/zone.ts';
import { PlanMaintenance } from '../maintenance/plan.tsx';
import { useWindows } from '../maintenance/windows.ts';
import { Affected } from '../parts/affected.tsx';
import { Tags } from '../parts/tags.tsx';
import { ProviderForm } from './form.tsx';
import { ConfirmLeaving, type Leaving, useImpact } from './leaving.tsx';

type Step = Leaving | 'edit' | 'maintenance';

const MEANINGS = {
  up: '',
  draining: 'It keeps what it has, and takes nothing new.',
  down: 'Nothing can use it.',
  unreachable: 'Its driver does not answer, so it takes nothing new.',
};

function About({ provider, windows }: { provider: Provider; windows: readonly Maintenance[] }): VNode {
  const zone = useZone();
  const closures = windows
    .filter(({ providers }) => providers.includes(provider.name))
    .map(({ start, end }) => zone.window(start, end));
  const { status, labels, downItems, owner, driver, cleaningTime } = provider;
  const broken = Object.entries(downItems).flatMap(([name, items]) => items.map((item) => `${name} ${item}`));
  const facts: Fact[] = [
    [
      'Status',
      <>
        <StatusBadge status={status} /> <span class="muted">{MEANINGS[status]}</span>
      </>,
    ],
    [
      'Maintenance',
      closures.length > 0 && (
        <a key="maintenance" href={href(['site', 'maintenance'])}>
          {listed(closures, 2)}
        </a>
      ),
    ],
    ['Resources', amountsText(provider.resources) || 'None'],
    ['Broken', listed(broken, 10)],
    ['Labels', Object.keys(labels).length > 0 ? <Tags key="labels" values={labels} /> : 'None'],
    ['Owner', owner ?? 'Nobody: all projects share it'],
    [
      'Driver',
      driver === null ? (
        'None: its leases are booked, and not enforced'
      ) : (
        <a key="driver" href={href(['site', 'drivers'])}>
          {driver}
        </a>
      ),
    ],
    ['Cleaning', cleaningTime !== 'PT0S' && `${durationText(cleaningTime)} between leases`],
  ];
  return (
    <div class="card">
      <Facts facts={facts} />
    </div>
  );
}

function Holders({ provider: { name, status } }: { provider: Provider }): VNode {
  return (
    <Pane title="Leases and jobs on it">
      <Loaded load={useImpact(name)}>
        {({ leases, jobs }) =>
          leases.length + jobs.length === 0 ? (
            <p class="muted">Nothing is booked or running here.</p>
          ) : (
            <Affected
              rows={[...jobs, ...leases]}
              title="Status"
              cell={(row) => (
                <StatusBadge status={status === 'down' && 'ifDown' in row ? 'degraded' : row.status} />
              )}
            />
          )
        }
      </Loaded>
    </Pane>
  );
}

function Details({ provider }: { provider: Provider }): VNode {
  const { name, kind, status } = provider;
  const windows = useWindows();
  const [step, setStep] = useState<Step>();
  const close = (): void => setStep(undefined);
  const restore = useAction(async () => {
    await client.providers.update(name, { status: 'up' });
    toast(`${name} is back in service.`);
  });
  const isOut = status === 'draining' || status === 'down';
  const actions = (
    <>
      <Button onClick={() => setStep('edit')}>Edit</Button>
      <Button onClick={() => setStep('maintenance')}>Plan maintenance</Button>
      <Button isBusy={restore.isBusy} onClick={isOut ? () => restore.run() : () => setStep('draining')}>
        {isOut ? 'Put back in service' : 'Drain'}
      </Button>
      {status !== 'down' && <Button onClick={() => setStep('down')}>Take down</Button>}
      <Button kind="danger" onClick={() => setStep('deleted')}>
        Delete
      </Button>
    </>
  );
  return (
    <>
      <Pane
        title={name}
        lead={
          <>
            A {kind} in the <a href={href(['site', 'inventory'])}>inventory</a>
          </>
        }
        action={actions}
      >
        <ErrorNotice error={restore.error} />
        <About provider={provider} windows={windows.data ?? []} />
      </Pane>
      <Holders provider={provider} />
      {step === 'edit' && <ProviderForm provider={provider} onClose={close} />}
      {step === 'maintenance' && <PlanMaintenance name={name} onPlanned={windows.reload} onClose={close} />}
      {step && step !== 'edit' && step !== 'maintenance' && (
        <ConfirmLeaving name={name} how={step} onClose={close} />
      )}
    </>
  );
}

export function ProviderDetails({ name }: { name: string }): VNode {
  const provider = useLoad((signal) => client.providers.get(name, { signal }), [name], ['provider.*']);
  if (isNotFound(provider.error))
    return (
      <Empty
        icon="search"
        title={`${name} is not in the inventory`}
        action={<LinkButton href={href(['site', 'inventory'])}>See all hosts</LinkButton>}
      >
        It may have been deleted, or the address mistyped.
      </Empty>
    );
  return <Loaded load={provider}>{(data) => <Details provider={data} />}</Loaded>;
}
