import './dialog.css';
import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { Button } from './button.tsx';

interface DialogProps {
  readonly title: string;
  /** Asked for by Escape, the close button or the browser's Back. The dialog is open for as long as it is drawn. */
  readonly onClose: () => void;
  /** Called by Enter in a field, or by a button with `type="submit"`. */
  readonly onSubmit?: () => void;
  /** The buttons at its foot, the main one last. */
  readonly actions?: ComponentChildren;
  readonly isWide?: boolean;
  readonly children?: ComponentChildren;
}

/** Neither a double click nor a held Enter may confirm, or dismiss, what its first stroke has only just shown. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

function ignoreHeldEnter(event: KeyboardEvent): void {
  if (event.repeat && event.key === 'Enter') event.preventDefault();
}

export function Dialog({ title, onClose, onSubmit, actions, isWide, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const [element, opener] = [dialog.current, document.activeElement];
    const leave = (): void => element?.close();
    element?.showModal();
    addEventListener('popstate', leave);
    return () => {
      removeEventListener('popstate', leave);
      leave();
      if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    };
  }, []);
  const submit = (event: Event): void => {
    event.preventDefault();
    event.stopPropagation();
    onSubmit?.();
  };
  // The close button comes last, so that the first field gets the focus.
  return (
    <dialog
      ref={dialog}
      class={isWide ? 'dialog dialog-wide' : 'dialog'}
      aria-labelledby={titleId}
      onClose={(event) => event.currentTarget.isConnected && onClose()}
    >
      <form onSubmit={submit} onKeyDown={ignoreHeldEnter}>
        <h2 id={titleId}>{title}</h2>
        <div class="dialog-body stack">{children}</div>
        {actions && (
          <div class="dialog-actions row" onClickCapture={ignoreSecondClick}>
            {actions}
          </div>
        )}
        <div class="dialog-close">
          <Button kind="quiet" icon="close" aria-label="Close" onClick={onClose} />
        </div>
      </form>
    </dialog>
  );
}
