import type { VNode } from 'preact';
import { instantOf } from '../format/time.ts';
import { SubmitDialog } from '../parts/form-dialog.tsx';
import { toast } from '../parts/toast.tsx';
import { useAction } from '../state/action.ts';
import { client } from '../state/client.ts';
import { useZone } from '../state/zone.ts';
import { isWaiting, type LeaseDialogProps } from './lease.ts';
import { type Span, spanOf, useWindowForm, WindowFields } from './window-form.tsx';
import { WindowRefusal } from './window-refusal.tsx';

export function ChangeTimes({ lease, onChange, onClose }: LeaseDialogProps): VNode {
  const zone = useZone();
  const form = useWindowForm(spanOf(lease));
  const action = useAction(async ({ start, end }: Span) => {
    const changed = await client.leases.update(lease.id, { start: instantOf(start), end: instantOf(end) });
    toast(`Changed to ${zone.window(changed.start, changed.end)}.`);
    onChange();
    onClose();
  });
  return (
    <SubmitDialog
      title="Change times"
      verb="Save"
      isBusy={action.isBusy}
      onSubmit={() => form.span && action.run(form.span)}
      onClose={onClose}
    >
      {lease.end === null && <p>It has no end now. Saving gives it one.</p>}
      <WindowFields form={form} hasStarted={!isWaiting(lease)} />
      <WindowRefusal form={form} action={action} currentEnd={lease.end} />
    </SubmitDialog>
  );
}
