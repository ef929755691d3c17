// The buttons on a lease's page, and the dialog that releases or cancels it.

import type { ComponentType, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { isOpenLease, isTentative, isUpcoming, isUsable } from '../../model/lease-status.ts';
import { roleIn } from '../../model/people.ts';
import { ConfirmDialog, DialogButton } from '../components/dialog.tsx';
import { SelectField } from '../components/field.tsx';
import { toast } from '../components/messages.tsx';
import { mayChange, titleOf } from '../holdings/holding.ts';
import { RenameButton } from '../holdings/naming.tsx';
import { TransferButton, useReason } from '../holdings/people.tsx';
import { client } from '../state/client.ts';
import { LEASE, useEdit } from '../state/edit.ts';
import { useZone } from '../state/preferences.ts';
import { useSession } from '../state/session.ts';
import { ExtendDialog } from './extend.tsx';
import { HandOutDialog } from './hand-out.tsx';
import type { LeaseDialogProps, LeaseProps } from './lease.ts';
import { MoveUpDialog } from './move-up.tsx';
import { BookAgainDialog, ChangeTimesDialog } from './period-dialogs.tsx';
import { RepeatDialog } from './series/dialogs.tsx';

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

const RELEASE_LATER = {
  ...RELEASE,
  verb: 'Release later',
  effect: 'It goes on for that long, unless it ends sooner. Its jobs get their notice before it ends.',
};

const GRACES = [
  { value: '', label: 'Now' },
  { value: '10m', label: 'In 10 minutes' },
  { value: '30m', label: 'In 30 minutes' },
  { value: '1h', label: 'In 1 hour' },
  { value: '4h', label: 'In 4 hours' },
  { value: '1d', label: 'In 1 day' },
];

function ReleaseDialog({ lease, onChange, onClose }: LeaseDialogProps): VNode {
  const zone = useZone();
  const [grace, setGrace] = useState('');
  const [reason, reasonField] = useReason(lease);
  const { ask, verb, effect, done } = isUpcoming(lease) ? CANCEL : grace ? RELEASE_LATER : RELEASE;
  const edit = useEdit(LEASE, lease);
  async function release(): Promise<void> {
    const after = await edit((match) =>
      client.leases.delete(lease.id, { ...match, reason, grace: grace || undefined }),
    );
    toast(isOpenLease(after) && after.end ? `It ends on ${zone.dayAndTime(after.end)}.` : done);
    onChange();
  }
  return (
    <ConfirmDialog
      title={`${ask} ${titleOf('Lease', lease)}?`}
      verb={verb}
      onConfirm={release}
      onClose={onClose}
    >
      <p>{effect}</p>
      {lease.series && <p>The other leases of its series stay booked.</p>}
      {isUsable(lease) && <SelectField label="When" options={GRACES} value={grace} onChange={setGrace} />}
      {reasonField}
    </ConfirmDialog>
  );
}

interface LeaseDialogButtonProps extends LeaseProps {
  readonly label: string;
  readonly dialog: ComponentType<LeaseDialogProps>;
  readonly kind?: 'primary' | 'plain';
}

/** A button that opens a dialog about the lease. Without a `kind` it is a small, secondary button. */
function LeaseDialogButton({ label, dialog: Dialog, kind, ...props }: LeaseDialogButtonProps): VNode {
  return (
    <DialogButton kind={kind} isSmall={!kind} dialog={(close) => <Dialog {...props} onClose={close} />}>
      {label}
    </DialogButton>
  );
}

export function MainActions(props: LeaseProps): VNode | null {
  const { lease } = props;
  const { me } = useSession();
  if (!isOpenLease(lease) || !mayChange(me, lease)) return null;
  return (
    <>
      <LeaseDialogButton
        {...props}
        label={isUpcoming(lease) ? 'Cancel lease' : 'Release'}
        dialog={ReleaseDialog}
        kind="plain"
      />
      {lease.end !== null && (
        <LeaseDialogButton
          {...props}
          label="Extend"
          dialog={ExtendDialog}
          kind={isTentative(lease) ? 'plain' : 'primary'}
        />
      )}
    </>
  );
}

export function OtherActions(props: LeaseProps): VNode | null {
  const { lease, onChange } = props;
  const { me } = useSession();
  const role = roleIn(me, lease.project);
  if (role === undefined || role === 'reader') return null;
  return (
    <div class="row holding-actions">
      {isOpenLease(lease) && mayChange(me, lease) && (
        <>
          <RenameButton
            isSmall
            kind={LEASE}
            record={lease}
            update={client.leases.update}
            onChange={onChange}
          />
          <LeaseDialogButton {...props} label="Change times" dialog={ChangeTimesDialog} />
          {isUpcoming(lease) && lease.series === null && (
            <LeaseDialogButton {...props} label="Move up" dialog={MoveUpDialog} />
          )}
          <LeaseDialogButton {...props} label="Hand out" dialog={HandOutDialog} />
          <TransferButton
            isSmall
            kind={LEASE}
            record={lease}
            update={client.leases.update}
            effect="The new holder gets its hosts, and it counts against their limits from now on. The present holder loses access at once."
            onChange={onChange}
          />
        </>
      )}
      <LeaseDialogButton {...props} label="Repeat" dialog={RepeatDialog} />
      <LeaseDialogButton {...props} label="Book again" dialog={BookAgainDialog} />
    </div>
  );
}
