import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Button } from '../../parts/button.tsx';
import { Dialog } from '../../parts/dialog.tsx';
import { ErrorNotice } from '../../parts/notice.tsx';
import { useAction } from '../../state/action.ts';

interface FormDialogProps {
  readonly title: string;
  readonly verb: string;
  /** If it throws, the dialog stays and says why. */
  readonly onSubmit: () => Promise<unknown>;
  readonly onClose: () => void;
  readonly isWide?: boolean;
  /** What a first submission found. Like an error, it is scrolled to when it appears. */
  readonly outcome?: VNode | undefined;
  readonly children: ComponentChildren;
}

/** A double click must not confirm what its first half has only just shown. */
function ignoreRepeat(event: MouseEvent): void {
  if (event.detail > 1) event.preventDefault();
}

export function FormDialog({
  title,
  verb,
  onSubmit,
  onClose,
  isWide,
  outcome,
  children,
}: FormDialogProps): VNode {
  const action = useAction(onSubmit);
  const hasOutcome = outcome !== undefined;
  const notice = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    notice.current?.scrollIntoView({ block: 'start' });
  }, [action.error, hasOutcome]);
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" kind="primary" isBusy={action.isBusy} onClick={ignoreRepeat}>
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog title={title} onClose={onClose} onSubmit={action.run} actions={actions} isWide={isWide}>
      {children}
      {(hasOutcome || action.error !== undefined) && (
        <div ref={notice} class="stack">
          <ErrorNotice error={action.error} />
          {outcome}
        </div>
      )}
    </Dialog>
  );
}
