// The modal dialog, and its variants for confirmations and forms.
import type { ComponentChildren, ComponentProps, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { MatchOptions } from '../../client/transport.ts';
import { useAction } from '../state/action.ts';
import { type Editable, useEdit, type Versioned } from '../state/edit.ts';
import { changesUnderWay } from '../state/sending.ts';
import { useStore } from '../state/store.ts';
import { Button } from './button.tsx';
import { ErrorNotice, Sending, toast } from './messages.tsx';
import { FormMistakes, MistakesContext } from './mistakes.ts';

interface DialogProps {
  readonly title: string;
  /** Called on Escape, the close button or the browser's Back. The dialog stays open while it is rendered. */
  readonly onClose: () => void;
  /** Called by Enter in a field, or by a button with `type="submit"`. */
  readonly onSubmit?: () => void;
  /** The buttons in the footer. The main button comes last. */
  readonly actions?: ComponentChildren;
  readonly isWide?: boolean;
  readonly children?: ComponentChildren;
}

/** A double click that opened the dialog must not also confirm or dismiss it. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

/** An Enter key that opened the dialog, and is still down, must not also submit it. */
function ignoreHeldEnter(event: KeyboardEvent): void {
  if (event.repeat && event.key === 'Enter') event.preventDefault();
}

/** Closing a dialog cannot call back a change that has been sent, so the user is told. */
function closeDialog(onClose: () => void): void {
  if (changesUnderWay.value > 0) toast('It has been sent already, and closing does not take it back.');
  onClose();
}

function CancelButton({
  label = 'Cancel',
  autofocus,
  onClose,
}: {
  label?: string;
  autofocus?: boolean;
  onClose: () => void;
}): VNode {
  const isSending = useStore(changesUnderWay) > 0;
  return (
    <Button autofocus={autofocus} onClick={() => closeDialog(onClose)}>
      {isSending ? 'Stop waiting' : label}
    </Button>
  );
}

export function Dialog({ title, onClose, onSubmit, actions, isWide, children }: DialogProps): VNode {
  const isSending = useStore(changesUnderWay) > 0;
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [mistakes] = useState(() => new FormMistakes());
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
      onClose={(event) => event.currentTarget.isConnected && closeDialog(onClose)}
    >
      <form onSubmit={submit} onKeyDown={ignoreHeldEnter}>
        <h2 id={titleId}>{title}</h2>
        <div class="dialog-body stack">
          <MistakesContext.Provider value={mistakes}>{children}</MistakesContext.Provider>
        </div>
        {actions && (
          <div class="dialog-actions row" onClickCapture={ignoreSecondClick}>
            {isSending && (
              <span role="status">
                <Sending />
              </span>
            )}
            {actions}
          </div>
        )}
        <div class="dialog-close">
          <Button kind="quiet" icon="close" aria-label="Close" onClick={() => closeDialog(onClose)} />
        </div>
      </form>
    </dialog>
  );
}

type DialogButtonProps = ComponentProps<typeof Button> & { readonly dialog: (close: () => void) => VNode };

/** A button that opens a dialog. */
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
  /** A question, such as `Release pretrain?` */
  readonly title: string;
  /** The confirm button's label, such as `Release`. */
  readonly verb: string;
  /** If this throws, the dialog stays open and shows the error. */
  readonly onConfirm: () => Promise<unknown>;
  readonly onClose: () => void;
  readonly isDisabled?: boolean;
  readonly isWide?: boolean;
  /** Explains what will happen. */
  readonly children: ComponentChildren;
}

/** Asks for confirmation of something that cannot be undone. The focus starts on the cancel button. */
export function ConfirmDialog({
  title,
  verb,
  onConfirm,
  onClose,
  isDisabled,
  isWide,
  children,
}: ConfirmDialogProps): VNode {
  const action = useAction(async () => {
    await onConfirm();
    onClose();
  });
  const actions = (
    <>
      <CancelButton label={verb.startsWith('Cancel') ? 'Keep it' : 'Cancel'} autofocus onClose={onClose} />
      <Button type="submit" kind="danger" disabled={isDisabled} isBusy={action.isBusy}>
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

interface ConfirmEditDialogProps<Item extends Versioned> extends Omit<ConfirmDialogProps, 'onConfirm'> {
  readonly kind: Editable<Item>;
  readonly record: Item;
  readonly onConfirm: (match: MatchOptions, shown: Item) => Promise<unknown>;
}

/** Asks for confirmation of a change to a record, and makes it only if the record is still as it was shown. */
export function ConfirmEditDialog<Item extends Versioned>({
  kind,
  record,
  onConfirm,
  ...dialog
}: ConfirmEditDialogProps<Item>): VNode {
  const edit = useEdit(kind, record);
  return <ConfirmDialog {...dialog} onConfirm={() => edit(onConfirm)} />;
}

interface SubmitDialogProps {
  readonly title: string;
  /** The submit button's label. */
  readonly verb: string;
  readonly isBusy: boolean;
  readonly onSubmit: () => void;
  readonly onClose: () => void;
  readonly isWide?: boolean;
  readonly children: ComponentChildren;
}

interface FormDialogProps extends Omit<SubmitDialogProps, 'isBusy'> {
  /** If this throws, the dialog stays open and shows the error. */
  readonly onSubmit: () => Promise<unknown>;
  /** The result of an earlier submission. The dialog scrolls to it when it appears. */
  readonly outcome?: VNode | undefined;
}

/** A dialog with Cancel and submit buttons, for a form that shows its own errors. */
export function SubmitDialog({ verb, isBusy, ...dialog }: SubmitDialogProps): VNode {
  const actions = (
    <>
      <CancelButton onClose={dialog.onClose} />
      <Button type="submit" kind="primary" isBusy={isBusy}>
        {verb}
      </Button>
    </>
  );
  return <Dialog {...dialog} actions={actions} />;
}

/** A dialog with a form. It runs `onSubmit`, and shows its progress and any error. */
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
