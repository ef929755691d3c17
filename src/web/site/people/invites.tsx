// The Invites tab: the invites that are still open.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { collect, type Invite } from '../../../client/index.ts';
import { Button } from '../../components/button.tsx';
import { ConfirmDialog } from '../../components/dialog.tsx';
import { EmptyState, Loaded } from '../../components/placeholders.tsx';
import { Pane } from '../../components/section.tsx';
import { type Column, PagedTable } from '../../components/table.tsx';
import { client } from '../../state/client.ts';
import { useLoad, usePoll } from '../../state/load.ts';
import { useZone } from '../../state/preferences.ts';
import { InviteForm } from './invite-form.tsx';
import { Roles } from './roles.tsx';

export function Invites(): VNode {
  const zone = useZone();
  const invites = useLoad((signal) => collect(client.invites.all({}, { signal })), []);
  usePoll(invites.reload);
  const [dialog, setDialog] = useState<'new' | Invite>();
  const close = (): void => {
    setDialog(undefined);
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
        <Button isSmall aria-label={`Revoke the invite of ${invite.user}`} onClick={() => setDialog(invite)}>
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
        <Button kind="primary" icon="plus" onClick={() => setDialog('new')}>
          Invite someone
        </Button>
      }
    >
      <Loaded load={invites}>
        {(rows) =>
          rows.length > 0 ? (
            <PagedTable label="Open invites" columns={columns} rows={rows} keyOf={({ id }) => id} />
          ) : (
            <EmptyState icon="account" title="No invite is open">
              Invite someone, and send them the link. It is listed here until it is used or expires.
            </EmptyState>
          )
        }
      </Loaded>
      {dialog === 'new' && <InviteForm onClose={close} />}
      {typeof dialog === 'object' && (
        <ConfirmDialog
          title={`Revoke the invite of ${dialog.user}?`}
          verb="Revoke"
          onConfirm={() => client.invites.delete(dialog.id)}
          onClose={close}
        >
          <p>Its link stops working.</p>
        </ConfirmDialog>
      )}
    </Pane>
  );
}
