// Submits a draft: a booking opens its dialog, and an edit is sent at once.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Lease } from '../../../client/index.ts';
import { Button } from '../../components/button.tsx';
import { ConfirmDialog, Dialog } from '../../components/dialog.tsx';
import { toast } from '../../components/messages.tsx';
import { Refusal } from '../../components/refusal.tsx';
import { instantOf, type Period, secondsOf } from '../../format/time.ts';
import { providersText } from '../../holdings/holding.ts';
import { allocationsOf } from '../../leases/lease.ts';
import { useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { now } from '../../state/clock.ts';
import { useZone } from '../../state/preferences.ts';
import type { Draft, EditDraft } from '../geometry/draft.ts';
import { lengthOf } from '../geometry/viewport.ts';
import type { TimelineState } from '../state.ts';
import { periodText } from '../text.ts';
import { BookingDialog } from './booking-dialog.tsx';
import { leasePatch, rowsOf } from './requests.ts';

interface SubmitEditProps {
  readonly edit: EditDraft;
  readonly onChanged: (lease: Lease) => Promise<void>;
  readonly onClose: () => void;
}

/** Sends an edit. It shows a dialog only if the edit shortens a started lease, or is refused. */
function SubmitEdit({ edit, onChanged, onClose }: SubmitEditProps): VNode | null {
  const zone = useZone();
  const [refusal, setRefusal] = useState<unknown>();
  const send = async (period: Partial<Period> = {}): Promise<void> =>
    onChanged(await client.leases.update(edit.id, leasePatch({ ...edit, ...period }, now())));
  const attempt = useAction((period?: Partial<Period>) => send(period).catch(setRefusal));
  const cutsShort = edit.hasStarted && edit.end < edit.was.end;
  useEffect(() => void (cutsShort || attempt.run()), []);
  if (cutsShort) {
    return (
      <ConfirmDialog
        title={`End ${edit.name} earlier?`}
        verb="End earlier"
        onConfirm={send}
        onClose={onClose}
      >
        <p>
          It has started, and will end {zone.dayAndTime(edit.end)} instead of {zone.dayAndTime(edit.was.end)}.
          Others can book the time that you give up.
        </p>
      </ConfirmDialog>
    );
  }
  if (refusal === undefined) return null;
  return (
    <Dialog
      title={`Cannot change ${edit.name}`}
      onClose={onClose}
      actions={<Button onClick={onClose}>Leave it as it is</Button>}
    >
      <p class="muted">You asked for: {periodText(edit, zone)}.</p>
      <Refusal
        error={refusal}
        currentEnd={edit.was.end < Infinity ? instantOf(edit.was.end) : null}
        onEnd={(time) => attempt.run({ end: secondsOf(time) })}
        onStart={(time) => attempt.run({ start: secondsOf(time), end: secondsOf(time) + lengthOf(edit) })}
        onDuration={(seconds) => attempt.run({ end: edit.start + seconds })}
      />
    </Dialog>
  );
}

/** Handles a submitted draft. The draft's outline stays until the rows show the result. */
export function SubmitDraft({ timeline, draft }: { timeline: TimelineState; draft: Draft }): VNode | null {
  const [[first, ...rest]] = useState(() => (draft.kind === 'booking' ? rowsOf(draft, timeline) : []));
  const close = (): void => timeline.setDraft();
  const finish = async (lease: Lease): Promise<void> => {
    const { name, start, end } = lease;
    await timeline.rows.refresh();
    close();
    const subject = name ?? 'The lease';
    toast(
      `${subject} is ${draft.kind === 'booking' ? 'booked for' : 'now'} ${timeline.zone.window(start, end)}, on ${providersText(allocationsOf(lease))}.`,
    );
  };
  if (draft.kind === 'edit') return <SubmitEdit edit={draft} onChanged={finish} onClose={close} />;
  return first ? (
    <BookingDialog rows={[first, ...rest]} period={draft} onBooked={finish} onClose={close} />
  ) : null;
}
