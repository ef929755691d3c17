import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { BOUNDS } from '../../../model/bounds.ts';
import { instantOf, type Period } from '../../format/time.ts';
import { counted, numberText } from '../../format/words.ts';
import { Button } from '../../parts/button.tsx';
import { SelectField, TextField } from '../../parts/field.tsx';
import { SubmitDialog } from '../../parts/form-dialog.tsx';
import { Refusal } from '../../parts/refusal.tsx';
import { toast } from '../../parts/toast.tsx';
import { useWindowForm, WindowFields } from '../../parts/window-form.tsx';
import { postOnce, useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { now } from '../../state/now.ts';
import { href, navigate } from '../../state/router.ts';
import { useZone } from '../../state/zone.ts';
import { bagText, type LeaseDialogProps, requestLike } from '../lease.ts';
import { nextLike, spanOf } from '../spans.ts';
import { Conflicts, conflictsIn } from './conflicts.tsx';
import { RHYTHMS, type Rhythm, ruleText } from './rule.ts';

const OPTIONS = (Object.keys(RHYTHMS) as Rhythm[]).map((value) => ({ value, label: ruleText(value) }));

export function Repeat({ lease, onClose }: LeaseDialogProps): VNode {
  const zone = useZone();
  const [rhythm, setRhythm] = useState<Rhythm>('FREQ=WEEKLY');
  const [count, setCount] = useState('4');
  const suggested = (each: Rhythm): Period => nextLike(spanOf(lease), RHYTHMS[each], zone, now());
  const form = useWindowForm(suggested(rhythm));
  const terms = JSON.stringify([rhythm, count, form.span]);
  const [sentTerms, setSentTerms] = useState(terms);
  const action = useAction(async ({ start, end }: Period, skipConflicts: boolean) => {
    setSentTerms(terms);
    const { id, booked } = await postOnce(client.series.create, {
      ...requestLike(lease),
      start: instantOf(start),
      end: instantOf(end),
      repeat: `${rhythm};COUNT=${Number(count)}`,
      timeZone: zone.name,
      skipConflicts,
    });
    toast(`Booked ${counted(booked, 'lease')}.`);
    navigate(href(['leases', 'series', id]));
  });
  const send = (skipConflicts: boolean): void => void (form.span && action.run(form.span, skipConflicts));
  // Times that a person has chosen stay, and the page's own suggestion follows the rhythm.
  function chooseRhythm(chosen: Rhythm): void {
    if (form.span?.start === suggested(rhythm).start) form.set(suggested(chosen));
    setRhythm(chosen);
  }
  const error = sentTerms === terms ? action.error : undefined;
  const fitting = Number(count) - conflictsIn(error).length;
  return (
    <SubmitDialog
      title="Repeat"
      verb="Book the series"
      isBusy={action.isBusy}
      onSubmit={() => send(false)}
      onClose={onClose}
    >
      <p>
        {bagText(lease)}, at the same time of day in {zone.name}.
      </p>
      <div class="columns">
        <SelectField label="How often" value={rhythm} options={OPTIONS} onChange={chooseRhythm} />
        <TextField
          label="How many times"
          type="number"
          required
          min={1}
          max={BOUNDS.occurrences}
          value={count}
          onChange={setCount}
        />
      </div>
      <WindowFields form={form} labels={['First start', 'First end']} />
      {conflictsIn(error).length === 0 ? (
        <Refusal error={error} />
      ) : (
        <Conflicts error={error}>
          <p>Nothing was booked. Choose other times{fitting > 0 && ', or leave those out'}.</p>
          {fitting > 0 && (
            <div>
              <Button onClick={() => send(true)}>Book the other {numberText(fitting)}</Button>
            </div>
          )}
        </Conflicts>
      )}
    </SubmitDialog>
  );
}
