import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Lease } from '../../../client/index.ts';
import { instantOf, secondsOf } from '../../format/time.ts';
import { Button } from '../../parts/button.tsx';
import { Confirm } from '../../parts/confirm.tsx';
import { Dialog } from '../../parts/dialog.tsx';
import { Refusal } from '../../parts/refusal.tsx';
import { useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { now } from '../../state/now.ts';
import { useZone } from '../../state/zone.ts';
import { lengthOf, type Period } from '../geometry/period.ts';
import type { Edit } from '../geometry/plan.ts';
import { periodText } from '../words.ts';
import { leasePatch } from './requests.ts';

interface EditOutcomeProps {
  readonly edit: Edit;
  readonly onChanged: (lease: Lease) => Promise<void>;
  readonly onClose: () => void;
}

/** Sends a change that was dropped. It shows nothing, unless it must ask first or is refused. */
export function EditOutcome({ edit, onChanged, onClose }: EditOutcomeProps): VNode | null {
  const zone = useZone();
  const [refusal, setRefusal] = useState<unknown>();
  const send = async (period: Partial<Period> = {}): Promise<void> =>
    onChanged(await client.leases.update(edit.id, leasePatch({ ...edit, ...period }, now())));
  const attempt = useAction((period?: Partial<Period>) => send(period).catch(setRefusal));
  const cutsShort = edit.hasStarted && edit.end < edit.was.end;
  useEffect(() => void (cutsShort || attempt.run()), []);
  if (cutsShort) {
    return (
      <Confirm title={`End ${edit.name} earlier?`} verb="End earlier" onConfirm={send} onClose={onClose}>
        <p>
          It has started, and will end {zone.dayAndTime(edit.end)} instead of {zone.dayAndTime(edit.was.end)}.
          Others can book the time that you give up.
        </p>
      </Confirm>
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
