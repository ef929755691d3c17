// Submits a draft: a booking opens its dialog, and an edit is sent at once.

import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Lease, MatchOptions } from '../../../client/index.ts';
import { isUpcoming } from '../../../model/lease-status.ts';
import { Button } from '../../components/button.tsx';
import { ConfirmDialog, Dialog } from '../../components/dialog.tsx';
import { toast } from '../../components/messages.tsx';
import { Refusal } from '../../components/refusal.tsx';
import { ConflictError, periodSummary } from '../../format/conflicts.ts';
import { isUnknownOutcome } from '../../format/errors.ts';
import { instantOf, type Period, secondsOf } from '../../format/time.ts';
import { providersText } from '../../holdings/holding.ts';
import { allocationsOf } from '../../leases/lease.ts';
import { useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { now } from '../../state/clock.ts';
import { type Editable, editShown, useEdit } from '../../state/edit.ts';
import { currentZone, useZone } from '../../state/preferences.ts';
import { WishRefusal } from '../../waitlist/next-steps.tsx';
import type { Draft, EditDraft, HostMove } from '../geometry/draft.ts';
import { lengthOf } from '../geometry/viewport.ts';
import type { TimelineState } from '../state.ts';
import { periodText } from '../text.ts';
import { BookingDialog } from './booking-dialog.tsx';
import { leasePatch, rowsOf } from './requests.ts';

type Drawn = Pick<Lease, 'id' | 'version' | 'start' | 'end'>;

/** A bar shows only a lease's period, so only a change of that is a conflict. */
const DRAWN_LEASE: Editable<Drawn> = { readAgain: ({ id }) => client.leases.get(id), summary: periodSummary };

function drawnLease({ id, version, was }: EditDraft): Drawn {
  return { id, version, start: instantOf(was.start), end: was.end < Infinity ? instantOf(was.end) : null };
}

function drawnPeriod({ start, end }: Drawn): Period {
  return { start: secondsOf(start), end: secondsOf(end ?? Infinity) };
}

/** Returns a function that gives a lease its earlier period again, unless the change has started the lease. */
function undoOf(edit: EditDraft, before: Drawn, after: Lease): (() => Promise<void>) | undefined {
  if (!edit.hasStarted && !isUpcoming(after)) return undefined;
  return async () => {
    const patch = leasePatch({ ...edit, ...drawnPeriod(before), was: drawnPeriod(after) }, now());
    const { start, end } = await editShown(DRAWN_LEASE, after, (match) =>
      client.leases.update(edit.id, patch, match),
    );
    toast(`${after.name ?? 'The lease'} is back at ${currentZone.value.window(start, end)}.`);
  };
}

/** Sends a lease from one host to another, and returns it with a function that sends it back. */
async function moveToHost(
  id: string,
  { from, to }: HostMove,
  match: MatchOptions,
): Promise<[Lease, () => Promise<void>]> {
  const after = await client.leases.replace(id, { provider: from, to }, match);
  const undo = async (): Promise<void> => {
    await editShown(DRAWN_LEASE, after, (latest) =>
      client.leases.replace(id, { provider: to, to: from }, latest),
    );
    toast(`${after.name ?? 'The lease'} is back on ${from}.`);
  };
  return [after, undo];
}

interface SubmitEditProps {
  readonly edit: EditDraft;
  readonly onChanged: (lease: Lease, undo: (() => Promise<void>) | undefined) => Promise<void>;
  readonly onClose: () => void;
}

/** Sends an edit. It shows a dialog only if the edit shortens a started lease, or fails. */
function SubmitEdit({ edit, onChanged, onClose }: SubmitEditProps): VNode | null {
  const zone = useZone();
  const editLease = useEdit(DRAWN_LEASE, drawnLease(edit));
  const [asked, setAsked] = useState(edit);
  // The failure is kept during the next attempt, so that its dialog stays open.
  const [failure, setFailure] = useState<unknown>();
  const send = (wanted: EditDraft): Promise<void> =>
    editLease(async (match, shown) => {
      if (wanted.move) return onChanged(...(await moveToHost(edit.id, wanted.move, match)));
      const patch = leasePatch({ ...wanted, was: drawnPeriod(shown) }, now());
      const changed = await client.leases.update(edit.id, patch, match);
      await onChanged(changed, undoOf(edit, shown, changed));
    });
  const attempt = useAction(async (period?: Partial<Period>) => {
    const wanted = { ...asked, ...period };
    await send(wanted).catch((error: unknown) => {
      setAsked(wanted);
      setFailure(error);
      throw error;
    });
  });
  const cutsShort = edit.hasStarted && edit.end < edit.was.end;
  useEffect(() => void (cutsShort || attempt.run()), []);
  if (cutsShort) {
    return (
      <ConfirmDialog
        title={`End ${edit.name} earlier?`}
        verb="End earlier"
        onConfirm={() => send(edit)}
        onClose={onClose}
      >
        <p>
          It has started, and will end {zone.dayAndTime(edit.end)} instead of {zone.dayAndTime(edit.was.end)}.
          Others can book the time that you give up.
        </p>
      </ConfirmDialog>
    );
  }
  if (failure === undefined) return null;
  const isUnknown = isUnknownOutcome(failure);
  const actions = (
    <>
      <Button onClick={onClose}>{isUnknown ? 'Check the timeline' : 'Leave it as it is'}</Button>
      {(isUnknown || failure instanceof ConflictError) && (
        <Button kind="primary" isBusy={attempt.isBusy} onClick={() => attempt.run()}>
          Try again
        </Button>
      )}
    </>
  );
  return (
    <Dialog
      title={isUnknown ? `No answer about ${edit.name}` : `Cannot change ${edit.name}`}
      onClose={onClose}
      actions={actions}
    >
      <p class="muted">
        You asked for: {periodText(asked, zone)}
        {asked.move && `, on ${asked.move.to}`}.
      </p>
      {edit.move ? (
        <Refusal error={failure} />
      ) : (
        <WishRefusal
          wish={{ lease: edit.id, change: leasePatch(asked, now()), period: asked }}
          error={failure}
          currentEnd={edit.was.end < Infinity ? instantOf(edit.was.end) : null}
          onEnd={(time) => attempt.run({ end: secondsOf(time) })}
          onStart={(time) => attempt.run({ start: secondsOf(time), end: secondsOf(time) + lengthOf(edit) })}
          onDuration={(seconds) => attempt.run({ end: edit.start + seconds })}
        />
      )}
    </Dialog>
  );
}

/** Handles a submitted draft. The draft's outline stays until the rows show the result. */
export function SubmitDraft({ timeline, draft }: { timeline: TimelineState; draft: Draft }): VNode | null {
  const [[first, ...rest]] = useState(() => (draft.kind === 'booking' ? rowsOf(draft, timeline) : []));
  const close = (): void => timeline.setDraft();
  const finish = async (lease: Lease, undo?: () => Promise<void>): Promise<void> => {
    const { name, start, end } = lease;
    await timeline.rows.refresh();
    close();
    const subject = name ?? 'The lease';
    toast(
      `${subject} is ${draft.kind === 'booking' ? 'booked for' : 'now'} ${timeline.zone.window(start, end)}, on ${providersText(allocationsOf(lease))}.`,
      undo,
    );
  };
  if (draft.kind === 'edit') return <SubmitEdit edit={draft} onChanged={finish} onClose={close} />;
  return first ? (
    <BookingDialog rows={[first, ...rest]} period={draft} onBooked={finish} onClose={close} />
  ) : null;
}
