// The People tab, where an administrator adds, edits, disables and removes users.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { collect, type User } from '../../../client/index.ts';
import { Button } from '../../components/button.tsx';
import { TextField } from '../../components/field.tsx';
import { Badge } from '../../components/indicators.tsx';
import { ErrorNotice, toast } from '../../components/messages.tsx';
import { EmptyState, Loaded } from '../../components/placeholders.tsx';
import { Pane } from '../../components/section.tsx';
import { type Column, PagedTable } from '../../components/table.tsx';
import { useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { editShown, USER } from '../../state/edit.ts';
import { useLoad, usePoll } from '../../state/load.ts';
import { setQuery, useRoute } from '../../state/router.ts';
import { useSession } from '../../state/session.ts';
import { ConfirmAffectedDialog } from '../components/preview-dialog.tsx';
import { InviteForm } from './invites.tsx';
import { PersonForm } from './person-form.tsx';
import { effectiveRoles, Roles } from './roles.tsx';

type OpenDialog =
  | { readonly to: 'edit' | 'invite'; readonly user?: User }
  | { readonly to: 'disable' | 'remove'; readonly user: User };

function matchesSearch(user: User, search: string): boolean {
  const texts = [user.name, user.email, user.login, ...Object.keys(effectiveRoles(user).projects)];
  return texts.some((text) => text?.toLowerCase().includes(search.trim().toLowerCase()));
}

const COLUMNS: readonly Column<User>[] = [
  {
    title: 'Name',
    cell: ({ name, disabled }) => (
      <div class="row">
        {name} {disabled && <Badge tone="warn">Disabled</Badge>}
      </div>
    ),
  },
  { title: 'Roles', cell: (user) => <Roles {...effectiveRoles(user)} /> },
  { title: 'Email', cell: ({ email }) => email },
  { title: 'Login', cell: ({ login }) => login },
];

function PersonDialog({ dialog: { to, user }, onClose }: { dialog: OpenDialog; onClose: () => void }): VNode {
  if (to === 'invite') return <InviteForm user={user?.name} onClose={onClose} />;
  if (to === 'edit' || !user) return <PersonForm user={user} onClose={onClose} />;
  const { name } = user;
  return to === 'disable' ? (
    <ConfirmAffectedDialog
      loadPreview={() => client.preview({ operation: 'updateUser', name, body: { disabled: true } })}
      kind={USER}
      record={user}
      title={`Disable ${name}?`}
      verb="Disable"
      onConfirm={(match) => client.users.update(name, { disabled: true }, match)}
      onClose={onClose}
    >
      <p>
        They can no longer sign in. Their leases are released and their jobs cancelled, and enabling them
        again brings none back.
      </p>
    </ConfirmAffectedDialog>
  ) : (
    <ConfirmAffectedDialog
      loadPreview={() => client.preview({ operation: 'deleteUser', name })}
      kind={USER}
      record={user}
      title={`Remove ${name}?`}
      verb="Remove"
      onConfirm={(match) => client.users.delete(name, match)}
      onClose={onClose}
    >
      <p>Their roles, keys and tokens are gone for good. Their past leases and usage stay.</p>
    </ConfirmAffectedDialog>
  );
}

export function People(): VNode {
  const { me } = useSession();
  const search = useRoute().query.get('search') ?? '';
  const users = useLoad((signal) => collect(client.users.all({}, { signal })), []);
  usePoll(users.reload);
  const [dialog, setDialog] = useState<OpenDialog>();
  const enable = useAction(async (user: User) => {
    const { name } = user;
    await editShown(USER, user, (match) => client.users.update(name, { disabled: false }, match)).finally(
      users.reload,
    );
    toast(`${name} can sign in again.`);
  });
  const actionsOn = (user: User): VNode[] => {
    const button = (verb: string, onClick: () => void): VNode => (
      <Button isSmall aria-label={`${verb} ${user.name}`} onClick={onClick}>
        {verb}
      </Button>
    );
    const opening = (verb: string, to: OpenDialog['to']): VNode =>
      button(verb, () => setDialog({ to, user }));
    if (user.name === me.user) return [opening('Edit', 'edit')];
    return user.disabled
      ? [opening('Edit', 'edit'), opening('Remove', 'remove'), button('Enable', () => enable.run(user))]
      : [opening('Edit', 'edit'), opening('Invite', 'invite'), opening('Disable', 'disable')];
  };
  const columns: Column<User>[] = [...COLUMNS, { title: 'Actions', kind: 'actions', cell: actionsOn }];
  const actions = (
    <>
      <Button icon="plus" onClick={() => setDialog({ to: 'edit' })}>
        Add a person
      </Button>
      <Button kind="primary" onClick={() => setDialog({ to: 'invite' })}>
        Invite someone
      </Button>
    </>
  );
  const close = (): void => {
    setDialog(undefined);
    users.reload();
  };
  return (
    <Pane title="People" lead="Who may sign in, and what each may do." action={actions}>
      <ErrorNotice error={enable.error} />
      <Loaded load={users}>
        {(all) => {
          if (all.length === 0)
            return (
              <EmptyState icon="account" title="Nobody is here yet">
                Invite someone. They appear here once they accept.
              </EmptyState>
            );
          const rows = all.filter((user) => matchesSearch(user, search));
          return (
            <>
              <div class="site-filters">
                <TextField
                  label="Search"
                  type="search"
                  placeholder="Name, email or project"
                  value={search}
                  onChange={(text) => setQuery({ search: text })}
                />
              </div>
              {rows.length > 0 ? (
                <PagedTable
                  key={search}
                  label="People"
                  columns={columns}
                  rows={rows}
                  keyOf={({ name }) => name}
                />
              ) : (
                <EmptyState icon="search" title="Nobody matches">
                  Try fewer letters.
                </EmptyState>
              )}
            </>
          );
        }}
      </Loaded>
      {dialog && <PersonDialog dialog={dialog} onClose={close} />}
    </Pane>
  );
}
