import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useAction } from '../state/action.ts';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';
import { ErrorNotice } from './notice.tsx';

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
