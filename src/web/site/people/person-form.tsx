import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Role, User, UserPatchRequest } from '../../../client/index.ts';
import { Checkbox, TextField } from '../../components/field.tsx';
import { toast } from '../../components/messages.tsx';
import { client } from '../../state/client.ts';
import { addNamed, USER, useEdit } from '../../state/edit.ts';
import { refreshSession, useSession } from '../../state/session.ts';
import type { Effects } from '../components/affected.tsx';
import { type Pair, patchOf, patchValue, recordOf, useForm } from '../components/form-values.ts';
import { IF_ANYONE_IS_AFFECTED, NOBODY, PreviewDialog } from '../components/preview-dialog.tsx';
import { RolesField } from './roles.tsx';

export const LOGIN_HINT = 'Their account on the hosts, for SSH and jobs.';

interface Values extends Readonly<Record<'name' | 'email' | 'login', string>> {
  readonly admin: boolean;
  readonly roles: readonly Pair[];
}

function valuesOf(user: User | undefined): Values {
  return {
    name: user?.name ?? '',
    email: user?.email ?? '',
    login: user?.login ?? '',
    admin: user?.admin ?? false,
    roles: Object.entries(user?.projects ?? {}),
  };
}

async function add(values: Values): Promise<void> {
  const name = values.name.trim();
  await addNamed(name, (match) =>
    client.users.put(
      name,
      {
        email: values.email.trim() || null,
        login: values.login.trim() || null,
        admin: values.admin,
        projects: recordOf(values.roles) as Record<string, Role>,
      },
      match,
    ),
  );
  toast(`Added ${name}. An invite lets them sign in.`);
}

function patchFrom(before: Values, after: Values): UserPatchRequest {
  return {
    email: patchValue(before.email, after.email),
    login: patchValue(before.login, after.login),
    admin: after.admin === before.admin ? undefined : after.admin,
    projects: patchOf(before.roles, after.roles) as Record<string, Role | null>,
  };
}

/** A dialog that edits `user`, or adds a user if none is given. */
export function PersonForm({ user, onClose }: { user?: User | undefined; onClose: () => void }): VNode {
  const isSelf = useSession().me.user === user?.name;
  const [before] = useState(() => valuesOf(user));
  const [values, bind] = useForm(before);
  const edit = useEdit(USER, user);
  const submit = async (): Promise<void> => {
    if (user) {
      await edit((match) => client.users.update(user.name, patchFrom(before, values), match));
      toast(`Saved ${user.name}.`);
    } else await add(values);
    if (isSelf) await refreshSession();
    onClose();
  };
  const loadPreview = async (): Promise<Effects> =>
    user
      ? client.preview({ operation: 'updateUser', name: user.name, body: patchFrom(before, values) })
      : NOBODY;
  return (
    <PreviewDialog
      {...IF_ANYONE_IS_AFFECTED}
      title={user ? `Edit ${user.name}` : 'Add a person'}
      verbs={[user ? 'Save' : 'Add', 'Save anyway']}
      values={values}
      loadPreview={loadPreview}
      act={submit}
      onClose={onClose}
    >
      {!user && <TextField label="User name" required placeholder="ada" {...bind('name')} />}
      <div class="columns">
        <TextField
          label="Email"
          type="email"
          hint="For sign-in links, and for notices about their leases."
          {...bind('email')}
        />
        <TextField label="Login" hint={LOGIN_HINT} {...bind('login')} />
      </div>
      <RolesField {...bind('roles')} />
      {user?.identity && (
        <p class="field-hint">Roles from their groups at the identity provider add to these.</p>
      )}
      {!isSelf && (
        <Checkbox label="Administrator" hint="Manages the site, and sees every project." {...bind('admin')} />
      )}
    </PreviewDialog>
  );
}
