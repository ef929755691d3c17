// Lets a lease take an earlier start that opens: the field of a new lease, and the dialog of a booked one.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { FormDialog } from '../components/dialog.tsx';
import { DateTimeField, SelectField } from '../components/field.tsx';
import { toast } from '../components/messages.tsx';
import { Mistake } from '../format/causes.ts';
import { durationText, instantOf, secondsOf } from '../format/time.ts';
import { client } from '../state/client.ts';
import { LEASE, useEdit } from '../state/edit.ts';
import { useZone } from '../state/preferences.ts';
import type { LeaseDialogProps } from './lease.ts';

const WARNINGS = ['PT5M', 'PT30M', 'PT2H', 'PT8H', 'PT24H'];

/** The value is the warning as the API writes it, or an empty string for a lease that keeps its start. */
export function MoveUpField(field: { value: string; onChange: (warning: string) => void }): VNode {
  const [warnings] = useState(() => new Set([...WARNINGS, field.value].filter(Boolean)));
  const options = [
    { value: '', label: 'No, keep this time' },
    ...Array.from(warnings, (value) => ({ value, label: `Yes, with ${durationText(value)} of warning` })),
  ];
  return (
    <SelectField
      label="Move up"
      path="moveUp"
      hint="It takes any earlier start that is free now or opens later, and keeps its length."
      options={options}
      {...field}
    />
  );
}

export function MoveUpDialog({ lease, onChange, onClose }: LeaseDialogProps): VNode {
  const zone = useZone();
  const edit = useEdit(LEASE, lease);
  const [warning, setWarning] = useState(lease.moveUp ?? 'PT30M');
  const [firstBound] = useState(lease.notBefore ? zone.toInput(secondsOf(lease.notBefore)) : '');
  const [bound, setBound] = useState(firstBound);
  function changedBound(): string | null | undefined {
    if (warning === '' || bound === firstBound) return undefined;
    const time = zone.fromInput(bound);
    if (time === undefined && bound !== '')
      throw new Mistake('notBefore', `There is no such time in ${zone.name}`);
    return time === undefined ? null : instantOf(time);
  }
  async function submit(): Promise<void> {
    const patch = { moveUp: warning || null, notBefore: changedBound() };
    const after = await edit((match) => client.leases.update(lease.id, patch, match));
    const unmoved = after.moveUp ? 'It moves up if an earlier start opens.' : 'It keeps its start.';
    toast(after.start < lease.start ? `Moved up to ${zone.window(after.start, after.end)}.` : unmoved);
    onChange();
    onClose();
  }
  return (
    <FormDialog title="Take an earlier start" verb="Save" onSubmit={submit} onClose={onClose}>
      <MoveUpField value={warning} onChange={setWarning} />
      {warning !== '' && (
        <DateTimeField
          label="Not before (optional)"
          path="notBefore"
          hint="It never moves to a start before this."
          value={bound}
          onChange={setBound}
        />
      )}
    </FormDialog>
  );
}
