import type { VNode } from 'preact';
import { DialogButton } from '../holdings/dialog-button.tsx';
import { Confirm } from '../parts/confirm.tsx';

interface RemoveProps {
  readonly verb: string;
  readonly name: string;
  readonly effect: string;
  readonly onConfirm: () => Promise<unknown>;
}

/** The button at the end of a row, which asks first. */
export function Remove({ verb, name, effect, onConfirm }: RemoveProps): VNode {
  const dialog = (close: () => void): VNode => (
    <Confirm title={`${verb} ${name}?`} verb={verb} onConfirm={onConfirm} onClose={close}>
      <p>{effect}</p>
    </Confirm>
  );
  return (
    <DialogButton isSmall aria-label={`${verb} ${name}`} dialog={dialog}>
      {verb}
    </DialogButton>
  );
}
