import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { User } from '../../client/index.ts';
import { DialogButton } from '../holdings/dialog-button.tsx';
import { Field } from '../parts/field.tsx';
import { FormDialog } from '../parts/form-dialog.tsx';
import { Section } from '../parts/section.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { toast } from '../parts/toast.tsx';
import { client } from '../state/client.ts';
import { keysIn, partsOf } from './key-text.ts';
import { Remove } from './remove.tsx';

const SHOWN_CHARACTERS = 12;

type Edit = (change: (keys: readonly string[]) => string[]) => Promise<void>;

function AddKey({ edit, onClose }: { edit: Edit; onClose: () => void }): VNode {
  const [text, setText] = useState('');
  async function submit(): Promise<void> {
    const added = keysIn(text);
    await edit((keys) => [...new Map([...keys, ...added].map((key) => [partsOf(key).data, key])).values()]);
    toast('Added.');
    onClose();
  }
  return (
    <FormDialog title="Add an SSH key" verb="Add key" onSubmit={submit} onClose={onClose}>
      <Field label="Public key" hint="The contents of a file such as ~/.ssh/id_ed25519.pub">
        {(wiring) => (
          <textarea
            {...wiring}
            class="input"
            rows={5}
            required
            spellcheck={false}
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
        )}
      </Field>
    </FormDialog>
  );
}

export function SshKeys({ user, onChange }: { user: User; onChange: () => void }): VNode {
  // The list is replaced whole, so it is read afresh: another tab may have changed it.
  const edit: Edit = async (change) => {
    const { sshKeys, version } = await client.users.get(user.name);
    await client.users.update(user.name, { sshKeys: change(sshKeys) }, { ifMatch: version });
    onChange();
  };
  const nameOf = (key: string): string => partsOf(key).comment || 'Unnamed key';
  const columns: Column<string>[] = [
    { title: 'Name', cell: nameOf },
    {
      title: 'Key',
      cell: (key) => <code>{`${partsOf(key).type} …${partsOf(key).data.slice(-SHOWN_CHARACTERS)}`}</code>,
    },
    {
      title: 'Actions',
      kind: 'actions',
      cell: (key) => (
        <Remove
          verb="Remove"
          name={nameOf(key)}
          effect="It no longer lets you in to leased hosts."
          onConfirm={() => edit((keys) => keys.filter((each) => each !== key))}
        />
      ),
    },
  ];
  const add = (
    <DialogButton icon="plus" dialog={(close) => <AddKey edit={edit} onClose={close} />}>
      Add a key
    </DialogButton>
  );
  return (
    <Section title="SSH keys" lead="They let you in to the hosts that you lease." action={add}>
      {user.sshKeys.length > 0 && (
        <Table label="SSH keys" columns={columns} rows={[...new Set(user.sshKeys)]} keyOf={(key) => key} />
      )}
    </Section>
  );
}
