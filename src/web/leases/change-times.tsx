import type { VNode } from 'preact';
import { isUpcoming } from '../../model/lease-status.ts';
import { instantOf, type Period } from '../format/time.ts';
import { SubmitDialog } from '../parts/form-dialog.tsx';
import { toast } from '../parts/toast.tsx';
import { useWindowForm, WindowFields } from '../parts/window-form.tsx';
import { useAction } from '../state/action.ts';
import { client } from '../state/client.ts';
import { useZone } from '../state/zone.ts';
import type { LeaseDialogProps } from './lease.ts';
import { spanOf } from './spans.ts';
import { WindowRefusal } from './window-refusal.tsx';

export function ChangeTimes({ lease, onChange, onClose }: LeaseDialogProps): VNode {
  const zone = useZone();
  const form = useWindowForm(spanOf(lease));
  const action = useAction(async ({ start, end }: Period) => {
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
      <WindowFields form={form} hasStarted={!isUpcoming(lease)} />
      <WindowRefusal form={form} action={action} currentEnd={lease.end} />
    </SubmitDialog>
  );
}
