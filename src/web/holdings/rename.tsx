import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { BOUNDS } from '../../model/bounds.ts';
import { TextField } from '../parts/field.tsx';
import { ErrorNotice } from '../parts/notice.tsx';
import { useAction } from '../state/action.ts';
import { DialogButton } from './dialog-button.tsx';
import { FormDialog } from './form-dialog.tsx';

interface RenameProps {
  readonly name: string | null;
  readonly onRename: (name: string | null) => Promise<unknown>;
}

function RenameDialog({ name, onRename, onClose }: RenameProps & { onClose: () => void }): VNode {
  const [text, setText] = useState(name ?? '');
  const action = useAction(async () => {
    await onRename(text.trim() || null);
    onClose();
  });
  return (
    <FormDialog title="Rename" verb="Save" isBusy={action.isBusy} onSubmit={action.run} onClose={onClose}>
      <TextField label="Name" value={text} onChange={setText} maxLength={BOUNDS.nameLength} />
      <ErrorNotice error={action.error} />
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
