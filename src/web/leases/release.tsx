import type { VNode } from 'preact';
import { isUpcoming } from '../../model/lease-status.ts';
import { titleOf } from '../holdings/holding.ts';
import { Confirm } from '../parts/confirm.tsx';
import { toast } from '../parts/toast.tsx';
import { client } from '../state/client.ts';
import type { LeaseDialogProps } from './lease.ts';

const CANCEL = {
  ask: 'Cancel',
  verb: 'Cancel lease',
  effect: 'Its time goes back to the calendar, where anyone can book it.',
  done: 'Cancelled.',
};

const RELEASE = {
  ask: 'Release',
  verb: 'Release now',
  effect:
    'It ends now, and anyone can book its capacity. Work that still runs in it may be stopped, so save it first.',
  done: 'Released.',
};

export function Release({ lease, onChange, onClose }: LeaseDialogProps): VNode {
  const { ask, verb, effect, done } = isUpcoming(lease) ? CANCEL : RELEASE;
  async function release(): Promise<void> {
    await client.leases.delete(lease.id);
    toast(done);
    onChange();
  }
  return (
    <Confirm title={`${ask} ${titleOf('Lease', lease)}?`} verb={verb} onConfirm={release} onClose={onClose}>
      <p>{effect}</p>
      {lease.series && <p>The other leases of its series stay booked.</p>}
    </Confirm>
  );
}
