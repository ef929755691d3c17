// The page of one provider, and the dialog that drains it, takes it down or deletes it.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Maintenance, Provider } from '../../../client/index.ts';
import type { MatchOptions } from '../../../client/transport.ts';
import { Button, LinkButton } from '../../components/button.tsx';
import { StatusBadge, Tags } from '../../components/indicators.tsx';
import { ErrorNotice, toast } from '../../components/messages.tsx';
import { EmptyState, Loaded } from '../../components/placeholders.tsx';
import { type Fact, Facts, Pane } from '../../components/section.tsx';
import { amountsText } from '../../format/amounts.ts';
import { isNotFound } from '../../format/errors.ts';
import { capitalised, countText, listText } from '../../format/text.ts';
import { durationText } from '../../format/time.ts';
import { useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { editShown, PROVIDER } from '../../state/edit.ts';
import { useLoad } from '../../state/load.ts';
import { useZone } from '../../state/preferences.ts';
import { href, navigate } from '../../state/router.ts';
import { AffectedTable, type Effects } from '../components/affected.tsx';
import { ConfirmAffectedDialog } from '../components/preview-dialog.tsx';
import { PlanMaintenanceDialog, useMaintenanceWindows } from '../maintenance.tsx';
import { ProviderForm } from './form.tsx';

/** The ways to take a provider out of service. */
export type Withdrawal = 'draining' | 'down' | 'deleted';

const WORDS = {
  draining: ['Drain', 'It keeps the leases and jobs that it has, and takes nothing new.'],
  down: [
    'Take down',
    'Its leases move if there is room, and are degraded if not. Its jobs are reclaimed at once.',
  ],
  deleted: ['Delete', 'It leaves the inventory for good, and its jobs are reclaimed at once.'],
} as const;

async function effectsOfWithdrawal(name: string, how: Withdrawal): Promise<Effects> {
  if (how === 'down') return client.preview({ operation: 'updateProvider', name, body: { status: how } });
  const { leases, jobs } = await client.providers.impact(name);
  const effect = 'stays' as const;
  if (how === 'draining')
    return {
      leases: leases.map((row) => ({ ...row, effect })),
      jobs: jobs.map((row) => ({ ...row, effect })),
    };
  if (leases.length === 0) return client.preview({ operation: 'deleteProvider', name });
  throw new Error(
    `It holds ${countText(leases.length, 'unfinished lease')}. Drain it, and delete it once it holds none`,
  );
}

async function withdraw(name: string, how: Withdrawal, match: MatchOptions): Promise<void> {
  await (how === 'deleted'
    ? client.providers.delete(name, match)
    : client.providers.update(name, { status: how }, match));
  toast(`${name} is ${how}.`);
  if (how === 'deleted') navigate(href(['site', 'inventory']), 'replace');
}

/** Shows who would be affected, and asks for confirmation. */
function WithdrawDialog(props: { provider: Provider; how: Withdrawal; onClose: () => void }): VNode {
  const { provider, how, onClose } = props;
  const { name } = provider;
  const [verb, effect] = WORDS[how];
  return (
    <ConfirmAffectedDialog
      title={`${verb} ${name}?`}
      verb={verb}
      kind={PROVIDER}
      record={provider}
      loadPreview={() => effectsOfWithdrawal(name, how)}
      onConfirm={(match) => withdraw(name, how, match)}
      onClose={onClose}
    >
      <p>{effect}</p>
    </ConfirmAffectedDialog>
  );
}

type OpenDialog = Withdrawal | 'edit' | 'maintenance';

const MEANINGS = {
  up: '',
  draining: 'It keeps what it has, and takes nothing new.',
  down: 'Nothing can use it.',
  unreachable: 'Its driver does not answer, so it takes nothing new.',
  quarantined: 'It keeps what it has, and takes nothing new.',
};

function About({ provider, windows }: { provider: Provider; windows: readonly Maintenance[] }): VNode {
  const zone = useZone();
  const closures = windows
    .filter(({ providers }) => providers.includes(provider.name))
    .map(({ start, end }) => zone.window(start, end));
  const { status, labels, downItems, owner, driver, cleaningTime, grace, quarantine } = provider;
  const broken = Object.entries(downItems).flatMap(([name, items]) => items.map((item) => `${name} ${item}`));
  const facts: Fact[] = [
    [
      'Status',
      <>
        <StatusBadge status={status} /> <span class="muted">{!grace && MEANINGS[status]}</span>
      </>,
    ],
    [
      'In grace',
      grace &&
        `${capitalised(grace.reason)}. It takes nothing new, and running work stays until ${zone.dayAndTime(grace.until)}.`,
    ],
    [
      'Quarantine',
      quarantine &&
        `${capitalised(quarantine.reason)}. One job may try it ${quarantine.retryAt ? `from ${zone.dayAndTime(quarantine.retryAt)}` : 'now'}.`,
    ],
    [
      'Maintenance',
      closures.length > 0 && (
        <a key="maintenance" href={href(['site', 'maintenance'])}>
          {listText(closures, 2)}
        </a>
      ),
    ],
    ['Resources', amountsText(provider.resources) || 'None'],
    ['Broken', listText(broken, 10)],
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

function Holders({ provider: { name } }: { provider: Provider }): VNode {
  const impact = useLoad((signal) => client.providers.impact(name, { signal }), [name], ['lease.*', 'job.*']);
  return (
    <Pane title="Leases and jobs on it">
      <Loaded load={impact}>
        {({ leases, jobs }) =>
          leases.length + jobs.length === 0 ? (
            <p class="muted">Nothing is booked or running here.</p>
          ) : (
            <AffectedTable
              rows={[...jobs, ...leases]}
              title="Status"
              cell={(row) => (
                <StatusBadge status={'degraded' in row && row.degraded ? 'degraded' : row.status} />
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
  const windows = useMaintenanceWindows();
  const [dialog, setDialog] = useState<OpenDialog>();
  const close = (): void => setDialog(undefined);
  const restore = useAction(async () => {
    await editShown(PROVIDER, provider, (match) => client.providers.update(name, { status: 'up' }, match));
    toast(`${name} is back in service.`);
  });
  const isOut = status === 'draining' || status === 'down' || status === 'quarantined';
  const actions = (
    <>
      <Button onClick={() => setDialog('edit')}>Edit</Button>
      <Button onClick={() => setDialog('maintenance')}>Plan maintenance</Button>
      <Button isBusy={restore.isBusy} onClick={isOut ? () => restore.run() : () => setDialog('draining')}>
        {isOut ? 'Put back in service' : 'Drain'}
      </Button>
      {(status !== 'down' || provider.grace) && <Button onClick={() => setDialog('down')}>Take down</Button>}
      <Button kind="danger" onClick={() => setDialog('deleted')}>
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
      {dialog === 'edit' && <ProviderForm provider={provider} onClose={close} />}
      {dialog === 'maintenance' && (
        <PlanMaintenanceDialog name={name} onPlanned={windows.reload} onClose={close} />
      )}
      {dialog && dialog !== 'edit' && dialog !== 'maintenance' && (
        <WithdrawDialog provider={provider} how={dialog} onClose={close} />
      )}
    </>
  );
}

export function ProviderDetails({ name }: { name: string }): VNode {
  const provider = useLoad((signal) => client.providers.get(name, { signal }), [name], ['provider.*']);
  if (isNotFound(provider.error))
    return (
      <EmptyState
        icon="search"
        title={`${name} is not in the inventory`}
        action={<LinkButton href={href(['site', 'inventory'])}>See all hosts</LinkButton>}
      >
        It may have been deleted, or the address mistyped.
      </EmptyState>
    );
  return <Loaded load={provider}>{(data) => <Details provider={data} />}</Loaded>;
}
