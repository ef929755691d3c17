import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Lease, Series } from '../../../client/index.ts';
import { HOUR } from '../../format/time.ts';
import { Zone } from '../../format/zone.ts';
import { TextField } from '../../parts/field.tsx';
import { SubmitDialog } from '../../parts/form-dialog.tsx';
import { Refusal } from '../../parts/refusal.tsx';
import { toast } from '../../parts/toast.tsx';
import { useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { now } from '../../state/now.ts';
import { spanOf } from '../spans.ts';
import { Conflicts, conflictsIn } from './conflicts.tsx';

interface ChangeSeriesTimesProps {
  readonly series: Series;
  /** The first of its leases that has not started. */
  readonly next: Lease;
  readonly onChange: () => void;
  readonly onClose: () => void;
}

export function ChangeSeriesTimes({ series, next, onChange, onClose }: ChangeSeriesTimesProps): VNode {
  const { start, end } = spanOf(next);
  const [first] = useState({
    time: new Zone(series.timeZone, now).toInput(start).slice(-5),
    hours: String(Number(((end - start) / HOUR).toFixed(2))),
  });
  const [{ time, hours }, setForm] = useState(first);
  const action = useAction(async () => {
    // What was left alone is not sent, so that it does not undo a change to a single lease.
    await client.series.update(series.id, {
      timeOfDay: time === first.time ? undefined : time,
      duration: hours === first.hours ? undefined : `${Math.round(Number(hours) * 60)}m`,
    });
    toast('Changed the leases that have not started.');
    onChange();
    onClose();
  });
  return (
    <SubmitDialog
      title="Change times"
      verb="Save"
      isBusy={action.isBusy}
      onSubmit={action.run}
      onClose={onClose}
    >
      <p>This changes every lease of the series that has not started, or none.</p>
      <div class="columns">
        <TextField
          label="Start"
          hint={`In ${series.timeZone}`}
          type="time"
          required
          value={time}
          onChange={(text) => setForm({ time: text, hours })}
        />
        <TextField
          label="Length in hours"
          type="number"
          required
          min={0.01}
          step="any"
          value={hours}
          onChange={(text) => setForm({ time, hours: text })}
        />
      </div>
      {conflictsIn(action.error).length === 0 ? (
        <Refusal error={action.error} />
      ) : (
        <Conflicts error={action.error}>
          <p>Nothing was changed. Choose other times, or change the leases one by one.</p>
        </Conflicts>
      )}
    </SubmitDialog>
  );
}
