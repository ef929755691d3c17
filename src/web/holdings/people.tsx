// The controls that say in whose name a lease is, and why it is changed.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { collect, type Lease, type MatchOptions } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { roleIn } from '../../model/people.ts';
import { DialogButton, FormDialog } from '../components/dialog.tsx';
import { SelectField, TextField } from '../components/field.tsx';
import { toast } from '../components/messages.tsx';
import { client } from '../state/client.ts';
import { type Editable, useEdit } from '../state/edit.ts';
import { useLoad } from '../state/load.ts';
import { useSession } from '../state/session.ts';

interface PersonFieldProps {
  readonly project: string;
  /** A user's name, or an empty string for the first option. */
  readonly value: string;
  readonly onChange: (user: string) => void;
}

/** Chooses one of a project's people. `nobody` is the label of the first option. */
export function PersonField({
  project,
  nobody,
  ...field
}: PersonFieldProps & { label: string; nobody: string; hint?: string }): VNode {
  const { data = [] } = useLoad(
    (signal) => collect(client.projects.members(project).all({}, { signal })),
    [project],
  );
  const names = new Set([...data.map(({ name }) => name), ...(field.value ? [field.value] : [])]);
  const options = [
    { value: '', label: nobody },
    ...Array.from(names, (name) => ({ value: name, label: name })),
  ];
  return <SelectField path="user" options={options} {...field} />;
}

/** Lets a lead book in someone else's name. It renders nothing for anyone else. */
export function HolderField(props: PersonFieldProps): VNode | null {
  if (roleIn(useSession().me, props.project) !== 'lead') return null;
  return <PersonField label="Holder" nobody="Yourself" hint="It counts against their limits." {...props} />;
}

/** Returns the reason that was typed, and its field. The field is shown only for what is someone else's. */
export function useReason(
  { user }: Pick<Lease, 'user'>,
  isAlwaysShown = false,
): [string | undefined, VNode | null] {
  const { me } = useSession();
  const [text, setText] = useState('');
  const field = (
    <TextField
      label="Reason (optional)"
      path="reason"
      hint="It is kept with the change."
      maxLength={BOUNDS.textLength}
      value={text}
      onChange={setText}
    />
  );
  return [text.trim() || undefined, isAlwaysShown || user !== me.user ? field : null];
}

type Held = Pick<Lease, 'id' | 'project' | 'user' | 'version'>;

interface TransferProps<Item extends Held> {
  readonly kind: Editable<Item>;
  readonly record: Item;
  readonly update: (
    id: string,
    patch: { user: string | null; reason?: string },
    match: MatchOptions,
  ) => Promise<unknown>;
  /** Says what the transfer covers. */
  readonly effect: string;
  readonly onChange: () => void;
}

function TransferDialog<Item extends Held>(props: TransferProps<Item> & { onClose: () => void }): VNode {
  const { kind, record, update, effect, onChange, onClose } = props;
  const edit = useEdit(kind, record);
  const [user, setUser] = useState(record.user ?? '');
  const [reason, reasonField] = useReason(record, true);
  async function submit(): Promise<void> {
    await edit((match) => update(record.id, { user: user || null, reason }, match));
    toast(`It now belongs to ${user || record.project}.`);
    onChange();
    onClose();
  }
  return (
    <FormDialog title="Transfer" verb="Transfer" onSubmit={submit} onClose={onClose}>
      <p>{effect}</p>
      <PersonField
        label="New holder"
        nobody={`The project ${record.project}`}
        project={record.project}
        value={user}
        onChange={setUser}
      />
      {reasonField}
    </FormDialog>
  );
}

/** The button with which a lead gives a lease or series to someone else. It renders nothing for anyone else. */
export function TransferButton<Item extends Held>({
  isSmall,
  ...props
}: TransferProps<Item> & { isSmall?: boolean }): VNode | null {
  if (roleIn(useSession().me, props.record.project) !== 'lead') return null;
  return (
    <DialogButton isSmall={isSmall} dialog={(close) => <TransferDialog {...props} onClose={close} />}>
      Transfer
    </DialogButton>
  );
}
