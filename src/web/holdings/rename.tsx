import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { BOUNDS } from '../../model/bounds.ts';
import { TextField } from '../parts/field.tsx';
import { FormDialog } from '../parts/form-dialog.tsx';
import { DialogButton } from './dialog-button.tsx';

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

export function Rename({ isSmall, ...props }: RenameProps & { isSmall?: boolean }): VNode {
  return (
    <DialogButton isSmall={isSmall} dialog={(close) => <RenameDialog {...props} onClose={close} />}>
      Rename
    </DialogButton>
  );
}
