// Shows a lease's status: its section on the lease's page, its badges, and why it is degraded.
import type { VNode } from 'preact';
import type { Lease, Provider } from '../../client/index.ts';
import { isOpenLease, isTentative, isUsable } from '../../model/lease-status.ts';
import { Button } from '../components/button.tsx';
import { ProgressBar, StatusBadge } from '../components/indicators.tsx';
import { Notice, toast } from '../components/messages.tsx';
import { Refusal } from '../components/refusal.tsx';
import { Section } from '../components/section.tsx';
import { secondsOf } from '../format/time.ts';
import { mayChange, providersOf } from '../holdings/holding.ts';
import { useAction } from '../state/action.ts';
import { client, fetchProviders } from '../state/client.ts';
import { useNow } from '../state/clock.ts';
import { editShown, LEASE } from '../state/edit.ts';
import { useLoad } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import { useSession } from '../state/session.ts';
import { OtherActions } from './actions.tsx';
import { ExtendToLatest } from './extend.tsx';
import { allocationsOf, type LeaseProps } from './lease.ts';
import { explanationOf, headlineOf } from './status-text.ts';

/** Confirms a hold, or renews a lease that needs it. */
function ConfirmOrRenewButton({ lease, onChange }: LeaseProps): VNode {
  const isHeld = isTentative(lease);
  const action = useAction(async () => {
    await editShown(LEASE, lease, (match) => client.leases[isHeld ? 'confirm' : 'renew'](lease.id, match));
    toast(isHeld ? 'Confirmed. It is booked.' : 'Renewed.');
    onChange();
  });
  return (
    <>
      <div>
        <Button
          kind={isHeld ? 'primary' : 'plain'}
          icon="check"
          isBusy={action.isBusy}
          onClick={() => action.run()}
        >
          {isHeld ? 'Confirm the hold' : 'Renew now'}
        </Button>
      </div>
      <Refusal error={action.error} />
    </>
  );
}

/** Shows the lease's status, what happens to it next, and what the user can do about that. */
export function StatusSection(props: LeaseProps): VNode {
  const { lease } = props;
  const { start, end, renewBy } = lease;
  const [zone, now, { me }] = [useZone(), useNow(5), useSession()];
  const isMine = isOpenLease(lease) && mayChange(me, lease);
  return (
    <Section title={headlineOf(lease, now)} lead={explanationOf(lease, zone, now)}>
      {isUsable(lease) && end && (
        <div>
          <ProgressBar
            label="Time used"
            max={secondsOf(end) - secondsOf(start)}
            value={now - secondsOf(start)}
          />
          <p class="row spread muted small">
            <span>{zone.dayAndTime(start)}</span>
            <span>{zone.dayAndTime(end)}</span>
          </p>
        </div>
      )}
      {isMine && (isTentative(lease) || renewBy) && <ConfirmOrRenewButton {...props} />}
      {isMine && isUsable(lease) && end && <ExtendToLatest {...props} />}
      <OtherActions {...props} />
    </Section>
  );
}

export function LeaseBadges({ lease }: { lease: Lease }): VNode {
  return (
    <span class="row">
      <StatusBadge status={lease.status} />
      {lease.degraded && isOpenLease(lease) && <StatusBadge status="degraded" />}
    </span>
  );
}

const MAX_CAUSES = 5;

function causeOf(name: string, { failures }: Lease, provider: Provider | undefined): string {
  const failure = failures.findLast((each) => each.provider === name);
  if (failure) return `${name} could not be set up: ${failure.message}`;
  if (!provider) return `${name} is out of service.`;
  if (provider.status === 'down') return `${name} is down.`;
  if (provider.status === 'unreachable') return `${name} does not answer.`;
  const [className, items] = Object.entries(provider.downItems).find(([, down]) => down.length > 0) ?? [];
  return items
    ? `${className} ${items.join(', ')} of ${name} has failed.`
    : `${name} has maintenance during the lease, or has lost capacity.`;
}

function Causes({ lease, names }: { lease: Lease; names: readonly string[] }): VNode {
  const shown = names.slice(0, MAX_CAUSES);
  const { data } = useLoad((signal) => fetchProviders(shown, signal), [shown.join()], ['provider.*']);
  return (
    <Notice tone="bad" title="Part of this lease is out of service">
      {shown.map((name) => (
        <p key={name}>{causeOf(name, lease, data?.get(name))}</p>
      ))}
      {names.length > shown.length && <p>The rest are marked under Capacity.</p>}
      <p>
        Nothing could take its place. The lease keeps the rest, and recovers by itself when capacity returns.
      </p>
    </Notice>
  );
}

export function DegradedNotice({ lease }: { lease: Lease }): VNode | null {
  const names = providersOf(allocationsOf(lease).filter(({ broken }) => broken));
  return isOpenLease(lease) && names.length > 0 ? <Causes lease={lease} names={names} /> : null;
}
