import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { collect, type Invite } from '../../../client/index.ts';
import { Button } from '../../parts/button.tsx';
import { Confirm } from '../../parts/confirm.tsx';
import { PagedTable } from '../../parts/pages.tsx';
import { Pane } from '../../parts/section.tsx';
import { Empty, Loaded } from '../../parts/states.tsx';
import type { Column } from '../../parts/table.tsx';
import { client } from '../../state/client.ts';
import { useLoad } from '../../state/load.ts';
import { usePoll } from '../../state/poll.ts';
import { useZone } from '../../state/zone.ts';
import { InviteForm } from './invite-form.tsx';
import { Roles } from './roles.tsx';

export function Invites(): VNode {
  const zone = useZone();
  const invites = useLoad((signal) => collect(client.invites.all({}, { signal })), []);
  usePoll(invites.reload);
  const [step, setStep] = useState<'new' | Invite>();
  const close = (): void => {
    setStep(undefined);
    invites.reload();
  };
  const columns: Column<Invite>[] = [
    { title: 'For', cell: ({ user }) => user },
    {
      title: 'Roles',
      cell: (invite) =>
        invite.newUser || invite.admin || Object.keys(invite.projects).length > 0 ? (
          <Roles {...invite} />
        ) : (
          'Those that they have'
        ),
    },
    { title: 'Invited by', cell: ({ invitedBy }) => invitedBy.replace(/^token:/, '') },
    { title: 'Expires', cell: ({ expires }) => zone.dayAndTime(expires) },
    {
      title: 'Actions',
      kind: 'actions',
      cell: (invite) => (
        <Button isSmall aria-label={`Revoke the invite of ${invite.user}`} onClick={() => setStep(invite)}>
          Revoke
        </Button>
      ),
    },
  ];
  return (
    <Pane
      title="Invites"
      lead="Links that let one person in, once."
      action={
        <Button kind="primary" icon="plus" onClick={() => setStep('new')}>
          Invite someone
        </Button>
      }
    >
      <Loaded load={invites}>
        {(rows) =>
          rows.length > 0 ? (
            <PagedTable label="Open invites" columns={columns} rows={rows} keyOf={({ id }) => id} />
          ) : (
            <Empty icon="account" title="No invite is open">
              Invite someone, and send them the link. It is listed here until it is used or expires.
            </Empty>
          )
        }
      </Loaded>
      {step === 'new' && <InviteForm onClose={close} />}
      {typeof step === 'object' && (
        <Confirm
          title={`Revoke the invite of ${step.user}?`}
          verb="Revoke"
          onConfirm={() => client.invites.delete(step.id)}
          onClose={close}
        >
          <p>Its link stops working.</p>
        </Confirm>
      )}
    </Pane>
  );
}
