import type { ComponentChildren, ComponentProps, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useAction } from '../state/action.ts';
import { Button } from './button.tsx';
import { ErrorNotice } from './messages.tsx';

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

type DialogButtonProps = ComponentProps<typeof Button> & { readonly dialog: (close: () => void) => VNode };

/** A button, and the dialog that it opens. */
export function DialogButton({ dialog, ...button }: DialogButtonProps): VNode {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button aria-haspopup="dialog" onClick={() => setIsOpen(true)} {...button} />
      {isOpen && dialog(() => setIsOpen(false))}
    </>
  );
}

interface ConfirmDialogProps {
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
export function ConfirmDialog({
  title,
  verb,
  onConfirm,
  onClose,
  isWide,
  children,
}: ConfirmDialogProps): VNode {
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

interface SubmitDialogProps {
  readonly title: string;
  /** The button that does it. */
  readonly verb: string;
  readonly isBusy: boolean;
  readonly onSubmit: () => void;
  readonly onClose: () => void;
  readonly isWide?: boolean;
  readonly children: ComponentChildren;
}

interface FormDialogProps extends Omit<SubmitDialogProps, 'isBusy'> {
  /** If it throws, the dialog stays and says why. */
  readonly onSubmit: () => Promise<unknown>;
  /** What a first submission found. Like an error, it is scrolled to when it appears. */
  readonly outcome?: VNode | undefined;
}

/** For a form that shows its own refusals. */
export function SubmitDialog({ verb, isBusy, ...dialog }: SubmitDialogProps): VNode {
  const actions = (
    <>
      <Button onClick={dialog.onClose}>Cancel</Button>
      <Button type="submit" kind="primary" isBusy={isBusy}>
        {verb}
      </Button>
    </>
  );
  return <Dialog {...dialog} actions={actions} />;
}

export function FormDialog({ onSubmit, outcome, children, ...dialog }: FormDialogProps): VNode {
  const action = useAction(onSubmit);
  const hasOutcome = outcome !== undefined;
  const notice = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    notice.current?.scrollIntoView({ block: 'start' });
  }, [action.error, hasOutcome]);
  return (
    <SubmitDialog {...dialog} isBusy={action.isBusy} onSubmit={action.run}>
      {children}
      {(hasOutcome || action.error !== undefined) && (
        <div ref={notice} class="stack">
          <ErrorNotice error={action.error} />
          {outcome}
        </div>
      )}
    </SubmitDialog>
  );
}
