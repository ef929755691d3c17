import type { ComponentChildren, VNode } from 'preact';
import { useAction } from '../state/action.ts';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';
import { ErrorNotice } from './notice.tsx';

interface ConfirmProps {
  /** A question: `Release pretrain?` */
  readonly title: string;
  /** The button that does it: `Release`. */
  readonly verb: string;
  /** If it throws, the dialog stays and says why. */
  readonly onConfirm: () => Promise<unknown>;
  readonly onClose: () => void;
  readonly isWide?: boolean;
  /** What will happen. */
  readonly children: ComponentChildren;
}

/** Asks before something that cannot be undone. The focus starts on the way out. */
export function Confirm({ title, verb, onConfirm, onClose, isWide, children }: ConfirmProps): VNode {
  const action = useAction(async () => {
    await onConfirm();
    onClose();
  });
  const actions = (
    <>
      <Button onClick={onClose}>{verb.startsWith('Cancel') ? 'Keep it' : 'Cancel'}</Button>
      <Button type="submit" kind="danger" isBusy={action.isBusy}>
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog title={title} onClose={onClose} onSubmit={action.run} actions={actions} isWide={isWide}>
      <div class="stack tight">{children}</div>
      <ErrorNotice error={action.error} />
    </Dialog>
  );
}
