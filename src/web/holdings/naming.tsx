// The controls that name and rename a lease, a series or a job.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Lease } from '../../client/index.ts';
import type { MatchOptions } from '../../client/transport.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { DialogButton, FormDialog } from '../components/dialog.tsx';
import { TextField } from '../components/field.tsx';
import { type Editable, useEdit } from '../state/edit.ts';

/** The name field for a lease that is about to be booked. */
export function NameField(props: { value: string; onChange: (name: string) => void }): VNode {
  return (
    <TextField
      label="Name (optional)"
      placeholder="What it is for"
      maxLength={BOUNDS.nameLength}
      {...props}
    />
  );
}

type Named = Pick<Lease, 'id' | 'name' | 'version'>;

interface RenameProps<Item extends Named> {
  readonly kind: Editable<Item>;
  readonly record: Item;
  readonly update: (id: string, patch: { name: string | null }, match: MatchOptions) => Promise<unknown>;
  readonly onChange: () => void;
}

function RenameDialog<Item extends Named>(props: RenameProps<Item> & { onClose: () => void }): VNode {
  const { kind, record, update, onChange, onClose } = props;
  const edit = useEdit(kind, record);
  const [text, setText] = useState(record.name ?? '');
  async function submit(): Promise<void> {
    await edit((match) => update(record.id, { name: text.trim() || null }, match));
    onChange();
    onClose();
  }
  return (
    <FormDialog title="Rename" verb="Save" onSubmit={submit} onClose={onClose}>
      <TextField label="Name" value={text} onChange={setText} maxLength={BOUNDS.nameLength} />
    </FormDialog>
  );
}

export function RenameButton<Item extends Named>({
  isSmall,
  ...props
}: RenameProps<Item> & { isSmall?: boolean }): VNode {
  return (
    <DialogButton isSmall={isSmall} dialog={(close) => <RenameDialog {...props} onClose={close} />}>
      Rename
    </DialogButton>
  );
}
