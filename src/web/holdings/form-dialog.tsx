import type { ComponentChildren, VNode } from 'preact';
import { Button } from '../parts/button.tsx';
import { Dialog } from '../parts/dialog.tsx';

interface FormDialogProps {
  readonly title: string;
  /** The button that does it. */
  readonly verb: string;
  readonly isBusy: boolean;
  readonly onSubmit: () => void;
  readonly onClose: () => void;
  readonly children: ComponentChildren;
}

export function FormDialog({ verb, isBusy, ...dialog }: FormDialogProps): VNode {
  const actions = (
    <>
      <Button onClick={dialog.onClose}>Go back</Button>
      <Button type="submit" kind="primary" isBusy={isBusy}>
        {verb}
      </Button>
    </>
  );
  return <Dialog {...dialog} actions={actions} />;
}
