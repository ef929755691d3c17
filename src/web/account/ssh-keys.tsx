import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { User } from '../../client/index.ts';
import { DialogButton, FormDialog } from '../components/dialog.tsx';
import { Field } from '../components/field.tsx';
import { toast } from '../components/messages.tsx';
import { Section } from '../components/section.tsx';
import { type Column, Table } from '../components/table.tsx';
import { Mistake } from '../format/causes.ts';
import { client } from '../state/client.ts';
import { editShown, USER } from '../state/edit.ts';
import { RemoveButton } from './credentials.tsx';

/** Returns the public keys in pasted text, which may be a whole `authorized_keys` file. */
function parsePublicKeys(text: string): string[] {
  if (text.includes('PRIVATE KEY') || text.includes('PuTTY-User-Key-File'))
    throw new Mistake(
      'sshKeys',
      'That is a private key, and it was not sent. Paste the file that ends in .pub',
    );
  const keys = text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));
  if (keys.length > 0 && keys.every((key) => /^(?:ssh|ecdsa|sk)-\S+ +\S/.test(key))) return keys;
  throw new Mistake('sshKeys', 'Paste each public key on one line. It begins like "ssh-ed25519 AAAA"');
}

function splitPublicKey(key: string): { type: string; data: string; comment: string } {
  const [type = '', data = '', ...comment] = key.split(/ +/);
  return { type, data, comment: comment.join(' ') };
}

const SHOWN_CHARACTERS = 12;

type EditKeys = (change: (keys: readonly string[]) => string[]) => Promise<void>;

function AddKeyDialog({ edit, onClose }: { edit: EditKeys; onClose: () => void }): VNode {
  const [text, setText] = useState('');
  async function submit(): Promise<void> {
    const added = parsePublicKeys(text);
    await edit((keys) => [
      ...new Map([...keys, ...added].map((key) => [splitPublicKey(key).data, key])).values(),
    ]);
    toast('Added.');
    onClose();
  }
  return (
    <FormDialog title="Add an SSH key" verb="Add key" onSubmit={submit} onClose={onClose}>
      <Field label="Public key" path="sshKeys" hint="The contents of a file such as ~/.ssh/id_ed25519.pub">
        {(attributes) => (
          <textarea
            {...attributes}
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
  // An update replaces the whole list, and another tab may have changed it. So the list is read again first.
  const edit: EditKeys = async (change) => {
    await editShown(USER, await client.users.get(user.name), (match, { sshKeys }) =>
      client.users.update(user.name, { sshKeys: change(sshKeys) }, match),
    );
    onChange();
  };
  const nameOf = (key: string): string => splitPublicKey(key).comment || 'Unnamed key';
  const columns: Column<string>[] = [
    { title: 'Name', cell: nameOf },
    {
      title: 'Key',
      cell: (key) => (
        <code>{`${splitPublicKey(key).type} …${splitPublicKey(key).data.slice(-SHOWN_CHARACTERS)}`}</code>
      ),
    },
    {
      title: 'Actions',
      kind: 'actions',
      cell: (key) => (
        <RemoveButton
          verb="Remove"
          name={nameOf(key)}
          effect="It no longer lets you in to leased hosts."
          onConfirm={() => edit((keys) => keys.filter((each) => each !== key))}
        />
      ),
    },
  ];
  const add = (
    <DialogButton icon="plus" dialog={(close) => <AddKeyDialog edit={edit} onClose={close} />}>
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
