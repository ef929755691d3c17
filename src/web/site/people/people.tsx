import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { collect, type User } from '../../../client/index.ts';
import { Badge } from '../../parts/badge.tsx';
import { Button } from '../../parts/button.tsx';
import { Confirm } from '../../parts/confirm.tsx';
import { TextField } from '../../parts/field.tsx';
import { ErrorNotice } from '../../parts/notice.tsx';
import { PagedTable } from '../../parts/pages.tsx';
import { Pane } from '../../parts/section.tsx';
import { Empty, Loaded } from '../../parts/states.tsx';
import type { Column } from '../../parts/table.tsx';
import { toast } from '../../parts/toast.tsx';
import { useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { useLoad } from '../../state/load.ts';
import { usePoll } from '../../state/poll.ts';
import { setQuery, useRoute } from '../../state/router.ts';
import { useSession } from '../../state/session.ts';
import { InviteForm } from './invite-form.tsx';
import { PersonForm } from './person-form.tsx';
import { Roles, standingOf } from './roles.tsx';

type Step =
  | { readonly to: 'edit' | 'invite'; readonly user?: User }
  | { readonly to: 'disable' | 'remove'; readonly user: User };

function isSought(user: User, search: string): boolean {
  const texts = [user.name, user.email, user.login, ...Object.keys(standingOf(user).projects)];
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
  { title: 'Roles', cell: (user) => <Roles {...standingOf(user)} /> },
  { title: 'Email', cell: ({ email }) => email },
  { title: 'Login', cell: ({ login }) => login },
];

function StepDialog({ step: { to, user }, onClose }: { step: Step; onClose: () => void }): VNode {
  if (to === 'invite') return <InviteForm user={user?.name} onClose={onClose} />;
  if (to === 'edit' || !user) return <PersonForm user={user} onClose={onClose} />;
  const { name } = user;
  return to === 'disable' ? (
    <Confirm
      title={`Disable ${name}?`}
      verb="Disable"
      onConfirm={() => client.users.update(name, { disabled: true })}
      onClose={onClose}
    >
      <p>
        They can no longer sign in. Their leases are released and their jobs cancelled, and enabling them
        again brings none back.
      </p>
    </Confirm>
  ) : (
    <Confirm
      title={`Remove ${name}?`}
      verb="Remove"
      onConfirm={() => client.users.delete(name)}
      onClose={onClose}
    >
      <p>Their roles, keys and tokens are gone for good. Their past leases and usage stay.</p>
    </Confirm>
  );
}

export function People(): VNode {
  const { me } = useSession();
  const search = useRoute().query.get('search') ?? '';
  const users = useLoad((signal) => collect(client.users.all({}, { signal })), []);
  usePoll(users.reload);
  const [step, setStep] = useState<Step>();
  const enable = useAction(async ({ name }: User) => {
    await client.users.update(name, { disabled: false });
    toast(`${name} can sign in again.`);
    users.reload();
  });
  const actionsOn = (user: User): VNode[] => {
    const button = (verb: string, onClick: () => void): VNode => (
      <Button isSmall aria-label={`${verb} ${user.name}`} onClick={onClick}>
        {verb}
      </Button>
    );
    const opening = (verb: string, to: Step['to']): VNode => button(verb, () => setStep({ to, user }));
    if (user.name === me.user) return [opening('Edit', 'edit')];
    return user.disabled
      ? [opening('Edit', 'edit'), opening('Remove', 'remove'), button('Enable', () => enable.run(user))]
      : [opening('Edit', 'edit'), opening('Invite', 'invite'), opening('Disable', 'disable')];
  };
  const columns: Column<User>[] = [...COLUMNS, { title: 'Actions', kind: 'actions', cell: actionsOn }];
  const actions = (
    <>
      <Button icon="plus" onClick={() => setStep({ to: 'edit' })}>
        Add a person
      </Button>
      <Button kind="primary" onClick={() => setStep({ to: 'invite' })}>
        Invite someone
      </Button>
    </>
  );
  const close = (): void => {
    setStep(undefined);
    users.reload();
  };
  return (
    <Pane title="People" lead="Who may sign in, and what each may do." action={actions}>
      <ErrorNotice error={enable.error} />
      <Loaded load={users}>
        {(all) => {
          if (all.length === 0)
            return (
              <Empty icon="account" title="Nobody is here yet">
                Invite someone. They appear here once they accept.
              </Empty>
            );
          const rows = all.filter((user) => isSought(user, search));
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
                <Empty icon="search" title="Nobody matches">
                  Try fewer letters.
                </Empty>
              )}
            </>
          );
        }}
      </Loaded>
      {step && <StepDialog step={step} onClose={close} />}
    </Pane>
  );
}
