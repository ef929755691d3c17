// The Invites tab, and the dialog that creates an invite and shows its link.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { collect, type Invite, type NewInvite, type Role } from '../../../client/index.ts';
import { INVITE_PAGE } from '../../../model/credentials.ts';
import { ADMIN_PROJECT } from '../../../model/people.ts';
import { createSecret } from '../../account/credentials.tsx';
import { Button, Copyable } from '../../components/button.tsx';
import { ConfirmDialog, Dialog } from '../../components/dialog.tsx';
import { Checkbox, SegmentedControl, TextField } from '../../components/field.tsx';
import { LoopbackWarning, Notice } from '../../components/messages.tsx';
import { EmptyState, Loaded } from '../../components/placeholders.tsx';
import { Pane } from '../../components/section.tsx';
import { type Column, PagedTable } from '../../components/table.tsx';
import { Mistake } from '../../format/causes.ts';
import { client, SITE_URL } from '../../state/client.ts';
import { useLoad, usePoll } from '../../state/load.ts';
import { useZone } from '../../state/preferences.ts';
import { href } from '../../state/router.ts';
import { useSession } from '../../state/session.ts';
import { type Pair, recordOf, useForm } from '../components/form-values.ts';
import { PreviewDialog } from '../components/preview-dialog.tsx';
import { LOGIN_HINT } from './person-form.tsx';
import { Roles, RolesField, useLedProjects } from './roles.tsx';

const LIFETIMES = [
  { value: '1d', label: 'A day' },
  { value: '7d', label: 'A week' },
  { value: '30d', label: '30 days' },
];

function InviteLink({ invite, onClose }: { invite: NewInvite; onClose: () => void }): VNode {
  const { user, secret, expires, newUser } = invite;
  return (
    <Dialog
      title={`Send this link to ${user}`}
      onClose={onClose}
      actions={
        <Button kind="primary" onClick={onClose}>
          Done
        </Button>
      }
    >
      <Copyable label="the link" text={`${SITE_URL}${INVITE_PAGE}#${secret}`} />
      <p>It works once, until {useZone().dayAndTime(expires)}. Copy it now: it is not shown again.</p>
      {!newUser && (
        <Notice>
          <p>{user} exists already. Whoever opens the link is signed in as them.</p>
        </Notice>
      )}
      <LoopbackWarning />
    </Dialog>
  );
}

/** Tells whether a user has this name. A lead can see only the people of their own projects. */
async function isTaken(name: string, admin: boolean, led: readonly string[]): Promise<boolean> {
  const lists = admin ? [client.users] : led.map((project) => client.projects.members(project));
  const people = await Promise.all(lists.map((list) => collect<{ name: string }>(list.all())));
  return people.flat().some((person) => person.name === name);
}

/** If `user` is given, the link signs in that existing user. */
export function InviteForm({ user, onClose }: { user?: string | undefined; onClose: () => void }): VNode {
  const { me, project: current } = useSession();
  const led = useLedProjects().filter((name) => !me.admin || name !== ADMIN_PROJECT);
  const project =
    led.find((name) => name === current) ?? (led.length === 1 || !me.admin ? led[0] : undefined);
  const roles: readonly Pair[] = user === undefined && project !== undefined ? [[project, 'member']] : [];
  const [values, bind] = useForm({
    user: user ?? '',
    roles,
    admin: false,
    email: '',
    login: '',
    expires: '7d',
  });
  const [invite, setInvite] = useState<NewInvite>();
  if (invite) return <InviteLink invite={invite} onClose={onClose} />;
  const submit = async (): Promise<void> => {
    const projects = recordOf(values.roles) as Record<string, Role>;
    if (user === undefined && !values.admin && values.roles.length === 0)
      throw new Mistake('projects', 'Give them a role in a project, or they could book nothing');
    const { admin, expires } = values;
    setInvite(
      await createSecret(
        client.invites,
        {
          user: values.user.trim(),
          projects,
          admin,
          email: values.email.trim() || undefined,
          login: values.login.trim() || undefined,
          expires,
        },
        ({ secret }) => secret,
      ),
    );
  };
  return (
    <PreviewDialog
      title={`Invite ${user ?? 'someone'}`}
      verbs={['Make the link', 'Make it anyway']}
      values={values}
      loadPreview={async () => user === undefined && isTaken(values.user.trim(), me.admin, led)}
      comparedPart={Boolean}
      isHarmless={(taken) => !taken}
      show={() => (
        <Notice tone="warn" isAlert title={`The name ${values.user.trim()} is taken`}>
          <p>Whoever opens the link is signed in as that person. For someone new, choose another name.</p>
        </Notice>
      )}
      act={submit}
      onClose={onClose}
    >
      {user === undefined ? (
        <>
          <div class="columns">
            <TextField
              label="User name"
              required
              placeholder="ada"
              hint="What they will be called here."
              {...bind('user')}
            />
            {me.admin && <TextField label="Login" hint={LOGIN_HINT} {...bind('login')} />}
          </div>
          <TextField
            label="Email"
            type="email"
            hint="For notices about their leases. The link is not mailed."
            {...bind('email')}
          />
          {led.length > 0 ? (
            <RolesField {...bind('roles')} />
          ) : (
            <Notice>
              <p>
                This site has only the administrators’ project.{' '}
                <a href={href(['site', 'projects'])}>Add a project</a> for others to book in.
              </p>
            </Notice>
          )}
          {me.admin && (
            <Checkbox
              label="Administrator"
              hint="Manages the site, and sees every project."
              {...bind('admin')}
            />
          )}
        </>
      ) : (
        <p>The link signs them in once, with the roles that they have.</p>
      )}
      <SegmentedControl label="The link lasts" options={LIFETIMES} {...bind('expires')} />
    </PreviewDialog>
  );
}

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
