// The controls that name and rename a lease, a series or a job.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { BOUNDS } from '../../model/bounds.ts';
import { DialogButton, FormDialog } from '../components/dialog.tsx';
import { TextField } from '../components/field.tsx';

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

interface RenameProps {
  readonly name: string | null;
  readonly onRename: (name: string | null) => Promise<unknown>;
}

function RenameDialog({ name, onRename, onClose }: RenameProps & { onClose: () => void }): VNode {
  const [text, setText] = useState(name ?? '');
  async function submit(): Promise<void> {
    await onRename(text.trim() || null);
    onClose();
  }
  return (
    <FormDialog title="Rename" verb="Save" onSubmit={submit} onClose={onClose}>
      <TextField label="Name" value={text} onChange={setText} maxLength={BOUNDS.nameLength} />
    </FormDialog>
  );
}

export function RenameButton({ isSmall, ...props }: RenameProps & { isSmall?: boolean }): VNode {
  return (
    <DialogButton isSmall={isSmall} dialog={(close) => <RenameDialog {...props} onClose={close} />}>
      Rename
    </DialogButton>
  );
}
