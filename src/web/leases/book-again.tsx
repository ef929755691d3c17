import type { VNode } from 'preact';
import { isOpenLease } from '../../model/lease-status.ts';
import { instantOf, type Period } from '../format/time.ts';
import { SubmitDialog } from '../parts/form-dialog.tsx';
import { toast } from '../parts/toast.tsx';
import { useWindowForm, WindowFields } from '../parts/window-form.tsx';
import { postOnce, useAction } from '../state/action.ts';
import { client } from '../state/client.ts';
import { now } from '../state/now.ts';
import { href, navigate } from '../state/router.ts';
import { useZone } from '../state/zone.ts';
import { bagText, type LeaseDialogProps, requestLike } from './lease.ts';
import { nextLike, spanOf } from './spans.ts';
import { WindowRefusal } from './window-refusal.tsx';

export function BookAgain({ lease, onClose }: LeaseDialogProps): VNode {
  const zone = useZone();
  const isForgone = !isOpenLease(lease) && spanOf(lease).start > now();
  const form = useWindowForm(isForgone ? spanOf(lease) : nextLike(spanOf(lease), 1, zone, now()));
  const action = useAction(async ({ start, end }: Period) => {
    const request = { ...requestLike(lease), start: instantOf(start), end: instantOf(end) };
    const booked = await postOnce(client.leases.create, request);
    toast(`Booked for ${zone.window(booked.start, booked.end)}.`);
    navigate(href(['leases', booked.id]));
  });
  return (
    <SubmitDialog
      title="Book again"
      verb="Book"
      isBusy={action.isBusy}
      onSubmit={() => form.span && action.run(form.span)}
      onClose={onClose}
    >
      <p>{bagText(lease)}, as a new lease.</p>
      <WindowFields form={form} />
      <WindowRefusal form={form} action={action} />
    </SubmitDialog>
  );
}
