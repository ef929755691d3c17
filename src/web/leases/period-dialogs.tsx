// The dialogs that ask for a lease's start and end: "Change times" and "Book again".

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Lease } from '../../client/index.ts';
import { isOpenLease, isUpcoming } from '../../model/lease-status.ts';
import { SubmitDialog } from '../components/dialog.tsx';
import { Checkbox } from '../components/field.tsx';
import { toast } from '../components/messages.tsx';
import { movedTo, PeriodFields, type PeriodForm, usePeriodForm } from '../components/period-fields.tsx';
import { listText } from '../format/text.ts';
import { instantOf, type Period, secondsOf } from '../format/time.ts';
import { HolderField, useReason } from '../holdings/people.tsx';
import { type Action, useAction } from '../state/action.ts';
import { client } from '../state/client.ts';
import { now } from '../state/clock.ts';
import { LEASE, useEdit } from '../state/edit.ts';
import { useZone } from '../state/preferences.ts';
import { href, navigate } from '../state/router.ts';
import { WishRefusal } from '../waitlist/next-steps.tsx';
import type { Wish } from '../waitlist/wish.ts';
import {
  type LeaseDialogProps,
  nextSimilarPeriod,
  periodOf,
  repeatRequest,
  reservationsText,
} from './lease.ts';

interface PeriodRefusalProps {
  readonly form: PeriodForm;
  readonly action: Action<[Period]>;
  readonly currentEnd?: string | null;
  /** The request that was last sent. */
  readonly wish: Wish | undefined;
  readonly onDone: () => void;
}

/** Shows why a period was refused. Choosing an alternative submits it at once. */
function PeriodRefusal({ form: { period, set }, action, ...rest }: PeriodRefusalProps): VNode {
  const send = (other: Period): Promise<void> => action.run(set(other));
  return (
    <WishRefusal
      {...rest}
      error={action.error}
      onStart={period && ((start) => send(movedTo(period, secondsOf(start))))}
      onEnd={period && ((end) => send({ ...period, end: secondsOf(end) }))}
      onDuration={period && ((seconds) => send({ ...period, end: period.start + seconds }))}
    />
  );
}

export function ChangeTimesDialog({ lease, onChange, onClose }: LeaseDialogProps): VNode {
  const zone = useZone();
  const edit = useEdit(LEASE, lease);
  const [first] = useState(periodOf(lease));
  const form = usePeriodForm(first);
  const [reason, reasonField] = useReason(lease);
  const [wish, setWish] = useState<Wish>();
  const action = useAction(async ({ start, end }: Period) => {
    if (start === first.start && end === first.end && lease.end !== null) return onClose();
    // A start that was not edited is not sent, so that it cannot undo someone else's change.
    const patch = { start: start === first.start ? undefined : instantOf(start), end: instantOf(end) };
    setWish({ lease: lease.id, change: { ...patch, reason }, period: { start, end } });
    const changed = await edit((match) => client.leases.update(lease.id, { ...patch, reason }, match));
    toast(`Changed to ${zone.window(changed.start, changed.end)}.`);
    onChange();
    onClose();
  });
  return (
    <SubmitDialog
      title="Change times"
      verb="Save"
      isBusy={action.isBusy}
      onSubmit={() => form.period && action.run(form.period)}
      onClose={onClose}
    >
      {lease.end === null && <p>It has no end now. Saving gives it one.</p>}
      <PeriodFields form={form} hasStarted={!isUpcoming(lease)} />
      {reasonField}
      <PeriodRefusal form={form} action={action} currentEnd={lease.end} wish={wish} onDone={onClose} />
    </SubmitDialog>
  );
}

/** Asks whether the people who were handed this lease also get the new one. It is empty if there are none. */
export function AssigneesChoice({
  lease,
  ...choice
}: {
  lease: Lease;
  value: boolean;
  onChange: (value: boolean) => void;
}): VNode | null {
  const names = new Set(
    lease.reservations.flatMap(({ assignTo = [] }) => assignTo.filter((name) => name !== lease.user)),
  );
  if (names.size === 0) return null;
  return (
    <Checkbox
      label={`Hand it out to ${listText([...names])} again`}
      hint="Otherwise every copy is yours."
      {...choice}
    />
  );
}

export function BookAgainDialog({ lease, onClose }: LeaseDialogProps): VNode {
  const [keepsAssignees, setKeepsAssignees] = useState(false);
  const [user, setUser] = useState('');
  const [wish, setWish] = useState<Wish>();
  const zone = useZone();
  const wasCancelledAhead = !isOpenLease(lease) && periodOf(lease).start > now();
  const form = usePeriodForm(
    wasCancelledAhead ? periodOf(lease) : nextSimilarPeriod(periodOf(lease), 1, zone, now()),
  );
  const action = useAction(async ({ start, end }: Period) => {
    const request = { ...repeatRequest(lease, keepsAssignees), start: instantOf(start), end: instantOf(end) };
    const booking = { ...request, user: user || undefined };
    setWish({ booking, period: { start, end } });
    const booked = await client.leases.create(booking);
    toast(`Booked for ${zone.window(booked.start, booked.end)}.`);
    navigate(href(['leases', booked.id]));
  });
  return (
    <SubmitDialog
      title="Book again"
      verb="Book"
      isBusy={action.isBusy}
      onSubmit={() => form.period && action.run(form.period)}
      onClose={onClose}
    >
      <p>{reservationsText(lease)}, as a new lease.</p>
      <PeriodFields form={form} />
      <HolderField project={lease.project} value={user} onChange={setUser} />
      <AssigneesChoice lease={lease} value={keepsAssignees} onChange={setKeepsAssignees} />
      <PeriodRefusal form={form} action={action} wish={wish} onDone={onClose} />
    </SubmitDialog>
  );
}
