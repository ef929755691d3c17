import type { VNode } from 'preact';
import { isOpenLease } from '../../model/lease-status.ts';
import { secondsOf } from '../format/time.ts';
import { mayChange } from '../holdings/holding.ts';
import { Bar } from '../parts/bar.tsx';
import { Button } from '../parts/button.tsx';
import { Refusal } from '../parts/refusal.tsx';
import { Section } from '../parts/section.tsx';
import { toast } from '../parts/toast.tsx';
import { useAction } from '../state/action.ts';
import { client } from '../state/client.ts';
import { useNow } from '../state/now.ts';
import { useSession } from '../state/session.ts';
import { useZone } from '../state/zone.ts';
import { OtherActions } from './actions.tsx';
import { ExtendToLatest } from './extend.tsx';
import type { LeaseProps } from './lease.ts';
import { explanationOf, headlineOf } from './outlook.ts';

/** Confirms a hold, or renews a lease that needs it. */
function Keep({ lease: { id, status }, onChange }: LeaseProps): VNode {
  const isHeld = status === 'held';
  const action = useAction(async () => {
    await (isHeld ? client.leases.confirm(id) : client.leases.renew(id));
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

/** Where the lease stands, what happens to it next, and what can be done about that. */
export function Status(props: LeaseProps): VNode {
  const { lease } = props;
  const { status, start, end, renewBy } = lease;
  const [zone, now, { me }] = [useZone(), useNow(5), useSession()];
  const isMine = isOpenLease(lease) && mayChange(me, lease);
  return (
    <Section title={headlineOf(lease, now)} lead={explanationOf(lease, zone, now)}>
      {status === 'active' && end && (
        <div>
          <Bar label="Time used" max={secondsOf(end) - secondsOf(start)} value={now - secondsOf(start)} />
          <p class="row spread muted small">
            <span>{zone.dayAndTime(start)}</span>
            <span>{zone.dayAndTime(end)}</span>
          </p>
        </div>
      )}
      {isMine && (status === 'held' || renewBy) && <Keep {...props} />}
      {isMine && status === 'active' && end && <ExtendToLatest {...props} />}
      <OtherActions {...props} />
    </Section>
  );
}
