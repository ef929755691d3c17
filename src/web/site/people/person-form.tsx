import type { VNode } from 'preact';
import type { Role, User } from '../../../client/index.ts';
import { Checkbox, TextField } from '../../parts/field.tsx';
import { FormDialog } from '../../parts/form-dialog.tsx';
import { toast } from '../../parts/toast.tsx';
import { client } from '../../state/client.ts';
import { refreshSession, useSession } from '../../state/session.ts';
import { type Pair, patchOf, recordOf, requireNew, useForm } from '../parts/forms.ts';
import { RolesField } from './roles.tsx';

export const LOGIN_HINT = 'Their account on the hosts, for SSH and jobs.';

/** Edits a person, or without one, adds one. */
export function PersonForm({ user, onClose }: { user?: User | undefined; onClose: () => void }): VNode {
  const isSelf = useSession().me.user === user?.name;
  const roles: readonly Pair[] = Object.entries(user?.projects ?? {});
  const [values, bind] = useForm({
    name: '',
    email: user?.email ?? '',
    login: user?.login ?? '',
    admin: user?.admin ?? false,
    roles,
  });
  const submit = async (): Promise<void> => {
    const name = user?.name ?? values.name.trim();
    const fields = {
      email: values.email.trim() || null,
      login: values.login.trim() || null,
      admin: values.admin,
    };
    if (user) {
      const projects = patchOf(roles, values.roles) as Record<string, Role | null>;
      await client.users.update(name, { ...fields, projects });
    } else {
      await requireNew(name, client.users.get);
      await client.users.put(name, { ...fields, projects: recordOf(values.roles) as Record<string, Role> });
    }
    toast(user ? `Saved ${name}.` : `Added ${name}. An invite lets them sign in.`);
    if (isSelf) await refreshSession();
    onClose();
  };
  return (
    <FormDialog
      title={user ? `Edit ${user.name}` : 'Add a person'}
      verb={user ? 'Save' : 'Add'}
      onSubmit={submit}
      onClose={onClose}
    >
      {!user && <TextField label="User name" required placeholder="ada" {...bind('name')} />}
      <div class="columns">
        <TextField label="Email" type="email" hint="For notices about their leases." {...bind('email')} />
        <TextField label="Login" hint={LOGIN_HINT} {...bind('login')} />
      </div>
      <RolesField {...bind('roles')} />
      {user?.identity && (
        <p class="field-hint">Roles from their groups at the identity provider add to these.</p>
      )}
      {!isSelf && (
        <Checkbox label="Administrator" hint="Manages the site, and sees every project." {...bind('admin')} />
      )}
    </FormDialog>
  );
}
