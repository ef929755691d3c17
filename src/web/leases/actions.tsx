import type { ComponentType, VNode } from 'preact';
import { isOpenLease, isUpcoming } from '../../model/lease-status.ts';
import { roleIn } from '../../model/people.ts';
import { DialogButton } from '../holdings/dialog-button.tsx';
import { mayChange } from '../holdings/holding.ts';
import { Rename } from '../holdings/rename.tsx';
import { client } from '../state/client.ts';
import { useSession } from '../state/session.ts';
import { BookAgain } from './book-again.tsx';
import { ChangeTimes } from './change-times.tsx';
import { Extend } from './extend.tsx';
import { HandOut } from './hand-out.tsx';
import type { LeaseDialogProps, LeaseProps } from './lease.ts';
import { Release } from './release.tsx';
import { Repeat } from './series/repeat.tsx';

interface OpenerProps extends LeaseProps {
  readonly label: string;
  readonly dialog: ComponentType<LeaseDialogProps>;
  readonly kind?: 'primary' | 'plain';
}

/** One with no `kind` is a lesser action. */
function Opener({ label, dialog: Dialog, kind, ...props }: OpenerProps): VNode {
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
      <Opener
        {...props}
        label={isUpcoming(lease) ? 'Cancel lease' : 'Release'}
        dialog={Release}
        kind="plain"
      />
      {lease.end !== null && (
        <Opener
          {...props}
          label="Extend"
          dialog={Extend}
          kind={lease.status === 'held' ? 'plain' : 'primary'}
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
          <Rename
            isSmall
            name={lease.name}
            onRename={(name) => client.leases.update(lease.id, { name }).then(onChange)}
          />
          <Opener {...props} label="Change times" dialog={ChangeTimes} />
          <Opener {...props} label="Hand out" dialog={HandOut} />
        </>
      )}
      <Opener {...props} label="Repeat" dialog={Repeat} />
      <Opener {...props} label="Book again" dialog={BookAgain} />
    </div>
  );
}
