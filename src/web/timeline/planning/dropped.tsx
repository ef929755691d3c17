import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Lease } from '../../../client/index.ts';
import { placesText } from '../../holdings/holding.ts';
import { allocationsOf } from '../../leases/lease.ts';
import { toast } from '../../parts/toast.tsx';
import type { Plan } from '../geometry/plan.ts';
import type { Scene } from '../scene.ts';
import { BookingDialog } from './booking-dialog.tsx';
import { EditOutcome } from './edit-outcome.tsx';
import { rowsOf } from './requests.ts';

/** What follows the drop of a plan. Its outline stays until the rows show the result. */
export function Dropped({ scene, plan }: { scene: Scene; plan: Plan }): VNode | null {
  const [[first, ...rest]] = useState(() => (plan.kind === 'booking' ? rowsOf(plan, scene) : []));
  const close = (): void => scene.draw();
  const finish = async (lease: Lease): Promise<void> => {
    const { name, start, end } = lease;
    await scene.rows.refresh();
    close();
    const subject = name ?? 'The lease';
    toast(
      `${subject} is ${plan.kind === 'booking' ? 'booked for' : 'now'} ${scene.zone.window(start, end)}, on ${placesText(allocationsOf(lease))}.`,
    );
  };
  if (plan.kind === 'edit') return <EditOutcome edit={plan} onChanged={finish} onClose={close} />;
  return first ? (
    <BookingDialog rows={[first, ...rest]} period={plan} onBooked={finish} onClose={close} />
  ) : null;
}
