// The buttons on a lease's page, and the dialog that releases or cancels it.
import type { ComponentType, VNode } from 'preact';
import { isOpenLease, isTentative, isUpcoming } from '../../model/lease-status.ts';
import { roleIn } from '../../model/people.ts';
import { ConfirmDialog, DialogButton } from '../components/dialog.tsx';
import { toast } from '../components/messages.tsx';
import { mayChange, titleOf } from '../holdings/holding.ts';
import { RenameButton } from '../holdings/naming.tsx';
import { client } from '../state/client.ts';
import { LEASE, useEdit } from '../state/edit.ts';
import { useSession } from '../state/session.ts';
import { ExtendDialog } from './extend.tsx';
import { HandOutDialog } from './hand-out.tsx';
import type { LeaseDialogProps, LeaseProps } from './lease.ts';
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

function ReleaseDialog({ lease, onChange, onClose }: LeaseDialogProps): VNode {
  const { ask, verb, effect, done } = isUpcoming(lease) ? CANCEL : RELEASE;
  const edit = useEdit(LEASE, lease);
  async function release(): Promise<void> {
    await edit((match) => client.leases.delete(lease.id, match));
    toast(done);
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
          <LeaseDialogButton {...props} label="Hand out" dialog={HandOutDialog} />
        </>
      )}
      <LeaseDialogButton {...props} label="Repeat" dialog={RepeatDialog} />
      <LeaseDialogButton {...props} label="Book again" dialog={BookAgainDialog} />
    </div>
  );
}
