// The dialogs in which a person, or a project's lead, says where mail goes.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Project, User } from '../../client/index.ts';
import { roleIn } from '../../model/people.ts';
import { DialogButton, FormDialog } from '../components/dialog.tsx';
import { SelectField, TextField } from '../components/field.tsx';
import { toast } from '../components/messages.tsx';
import { client } from '../state/client.ts';
import { type Editable, PROJECT, USER, useEdit } from '../state/edit.ts';
import { useLoad } from '../state/load.ts';
import { zoneOptions } from '../state/preferences.ts';
import { useSession } from '../state/session.ts';

const OWN_SETTINGS: Editable<User> = {
  ...USER,
  summary: ({ noticeEmail, timeZone }) => ({ 'Mail notices to': noticeEmail, 'Time zone of mail': timeZone }),
};

const PROJECT_ADDRESS: Editable<Project> = { ...PROJECT, summary: ({ email }) => ({ Address: email }) };

function SettingsDialog({ user, onClose }: { user: User; onClose: () => void }): VNode {
  const edit = useEdit(OWN_SETTINGS, user);
  const [address, setAddress] = useState(user.noticeEmail ?? '');
  const [zone, setZone] = useState(user.timeZone ?? '');
  async function submit(): Promise<void> {
    const patch = { noticeEmail: address.trim() || null, timeZone: zone || null };
    await edit((match) => client.users.update(user.name, patch, match));
    toast('Saved.');
    onClose();
  }
  const fallback = user.email ? `Left empty, they go to ${user.email}.` : 'Left empty, you get no mail.';
  return (
    <FormDialog title="Mail settings" verb="Save" onSubmit={submit} onClose={onClose}>
      <TextField
        label="Mail notices to"
        path="noticeEmail"
        type="email"
        autocomplete="email"
        hint={`${fallback} Sign-in links never go to this address.`}
        value={address}
        onChange={setAddress}
      />
      <SelectField
        label="Time zone of mail"
        value={zone}
        options={[{ value: '', label: 'The site’s' }, ...zoneOptions(user.timeZone ?? 'UTC')]}
        onChange={setZone}
      />
    </FormDialog>
  );
}

export function NoticeSettingsButton({
  name,
  onChange,
}: {
  name: string;
  onChange?: () => void;
}): VNode | null {
  const { data: user, reload } = useLoad((signal) => client.users.get(name, { signal }), [name]);
  if (!user) return null;
  const dialog = (close: () => void): VNode => (
    <SettingsDialog
      user={user}
      onClose={() => {
        close();
        reload();
        onChange?.();
      }}
    />
  );
  return <DialogButton dialog={dialog}>Mail settings</DialogButton>;
}

function AddressDialog({ project, onClose }: { project: Project; onClose: () => void }): VNode {
  const edit = useEdit(PROJECT_ADDRESS, project);
  const [address, setAddress] = useState(project.email ?? '');
  async function submit(): Promise<void> {
    await edit((match) => client.projects.update(project.name, { email: address.trim() || null }, match));
    toast('Saved.');
    onClose();
  }
  return (
    <FormDialog title={`Address of ${project.name}`} verb="Save" onSubmit={submit} onClose={onClose}>
      <TextField
        label="Address"
        path="email"
        type="email"
        hint="For the leases and jobs that no person holds. Left empty, nobody is mailed about them."
        value={address}
        onChange={setAddress}
      />
    </FormDialog>
  );
}

export function ProjectAddress({ name }: { name: string }): VNode | null {
  const { me } = useSession();
  const { data: project, reload } = useLoad((signal) => client.projects.get(name, { signal }), [name]);
  if (!project) return null;
  const dialog = (close: () => void): VNode => (
    <AddressDialog
      project={project}
      onClose={() => {
        close();
        reload();
      }}
    />
  );
  return (
    <div class="row">
      <p class="muted">
        These are about what no person holds.{' '}
        {project.email
          ? `The project’s address for them is ${project.email}.`
          : 'The project has no address for them.'}
      </p>
      {roleIn(me, name) === 'lead' && (
        <DialogButton isSmall dialog={dialog}>
          Set address
        </DialogButton>
      )}
    </div>
  );
}
