// The dialogs that book a series and change its times. Both list the occurrences that do not fit.

import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { type Lease, LeaseholdError, type Occurrence, type Series } from '../../../client/index.ts';
import { BOUNDS } from '../../../model/bounds.ts';
import { Button } from '../../components/button.tsx';
import { SubmitDialog } from '../../components/dialog.tsx';
import { SelectField, TextField } from '../../components/field.tsx';
import { Notice, toast } from '../../components/messages.tsx';
import { PeriodFields, usePeriodForm } from '../../components/period-fields.tsx';
import { Refusal } from '../../components/refusal.tsx';
import { limitText } from '../../format/limits.ts';
import { countText, numberText } from '../../format/text.ts';
import { HOUR, instantOf, type Period } from '../../format/time.ts';
import { Zone } from '../../format/zone.ts';
import { HolderField, useReason } from '../../holdings/people.tsx';
import { useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { now } from '../../state/clock.ts';
import { SERIES, useEdit } from '../../state/edit.ts';
import { useZone } from '../../state/preferences.ts';
import { href, navigate } from '../../state/router.ts';
import {
  type LeaseDialogProps,
  nextSimilarPeriod,
  periodOf,
  repeatRequest,
  reservationsText,
} from '../lease.ts';
import { AssigneesChoice } from '../period-dialogs.tsx';
import { REPEAT_RULES, type RepeatRule, ruleText } from './rule.ts';

const LISTED_AT_FIRST = 10;

function conflictsIn(error: unknown): readonly Occurrence[] {
  return (error instanceof LeaseholdError && error.problem.conflicts) || [];
}

function leftOutText({ limit, causeUnknown }: Occurrence, zone: Zone): string {
  if (causeUnknown) return 'The cause was not recorded.';
  return limit ? limitText(limit, zone) : 'The hosts that match have no room then.';
}

/** Lists the occurrences that were not booked, each with its own cause. */
export function Occurrences({ occurrences }: { occurrences: readonly Occurrence[] }): VNode {
  const zone = useZone();
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? occurrences : occurrences.slice(0, LISTED_AT_FIRST);
  return (
    <>
      <ul class="occurrences">
        {shown.map((occurrence) => (
          <li key={occurrence.start}>
            <strong>{zone.window(occurrence.start, occurrence.end)}</strong>: {leftOutText(occurrence, zone)}
          </li>
        ))}
      </ul>
      {shown.length < occurrences.length && (
        <div>
          <Button isSmall onClick={() => setShowsAll(true)}>
            Show all {numberText(occurrences.length)}
          </Button>
        </div>
      )}
    </>
  );
}

/** Lists the occurrences of a refused series that do not fit. `children` says what to do about them. */
function Conflicts({ error, children }: { error: unknown; children: ComponentChildren }): VNode {
  const conflicts = conflictsIn(error);
  return (
    <Notice tone="warn" isAlert title={countText(conflicts.length, 'time does not fit', 'times do not fit')}>
      <Occurrences occurrences={conflicts} />
      {children}
    </Notice>
  );
}

const OPTIONS = (Object.keys(REPEAT_RULES) as RepeatRule[]).map((value) => ({
  value,
  label: ruleText(value),
}));

export function RepeatDialog({ lease, onClose }: LeaseDialogProps): VNode {
  const zone = useZone();
  const [rule, setRule] = useState<RepeatRule>('FREQ=WEEKLY');
  const [count, setCount] = useState('4');
  const [user, setUser] = useState('');
  const [keepsAssignees, setKeepsAssignees] = useState(false);
  const suggested = (each: RepeatRule): Period =>
    nextSimilarPeriod(periodOf(lease), REPEAT_RULES[each], zone, now());
  const form = usePeriodForm(suggested(rule));
  const terms = JSON.stringify([rule, count, form.period]);
  const [sentTerms, setSentTerms] = useState(terms);
  const action = useAction(async ({ start, end }: Period, skipConflicts: boolean) => {
    setSentTerms(terms);
    const { id, booked } = await client.series.create({
      ...repeatRequest(lease, keepsAssignees),
      start: instantOf(start),
      end: instantOf(end),
      repeat: `${rule};COUNT=${Number(count)}`,
      timeZone: zone.name,
      user: user || undefined,
      keepLocalEnd: true,
      skipConflicts,
    });
    toast(`Booked ${countText(booked, 'lease')}.`);
    navigate(href(['leases', 'series', id]));
  });
  const send = (skipConflicts: boolean): void => void (form.period && action.run(form.period, skipConflicts));
  // The suggested period follows the rule, but a period that the user has chosen stays.
  function chooseRule(chosen: RepeatRule): void {
    if (form.period?.start === suggested(rule).start) form.set(suggested(chosen));
    setRule(chosen);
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
        {reservationsText(lease)}, at the same time of day in {zone.name}.
      </p>
      <p>
        This lease, on {zone.day(lease.start)}, is <strong>not part of the series</strong>. It stays as it is,
        even if you change or cancel the series.
      </p>
      <div class="columns">
        <SelectField label="How often" value={rule} options={OPTIONS} onChange={chooseRule} />
        <TextField
          label="How many times"
          hint="Besides this lease."
          path="repeat"
          type="number"
          required
          min={1}
          max={BOUNDS.occurrences}
          value={count}
          onChange={setCount}
        />
      </div>
      <PeriodFields form={form} labels={['First start', 'First end']} />
      <HolderField project={lease.project} value={user} onChange={setUser} />
      <AssigneesChoice lease={lease} value={keepsAssignees} onChange={setKeepsAssignees} />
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

interface ChangeSeriesTimesProps {
  readonly series: Series;
  /** The series' first lease that has not started. */
  readonly next: Lease;
  readonly onChange: () => void;
  readonly onClose: () => void;
}

export function ChangeSeriesTimesDialog({ series, next, onChange, onClose }: ChangeSeriesTimesProps): VNode {
  const { start, end } = periodOf(next);
  const [first] = useState({
    time: new Zone(series.timeZone, now).toInput(start).slice(-5),
    hours: String(Number(((end - start) / HOUR).toFixed(2))),
  });
  const [{ time, hours }, setForm] = useState(first);
  const edit = useEdit(SERIES, series);
  const [reason, reasonField] = useReason(series);
  const action = useAction(async () => {
    // A field that was not edited is not sent, so that it cannot undo a change to a single lease.
    await edit((match) =>
      client.series.update(
        series.id,
        {
          reason,
          timeOfDay: time === first.time ? undefined : time,
          duration: hours === first.hours ? undefined : `${Math.round(Number(hours) * 60)}m`,
        },
        match,
      ),
    );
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
          path="timeOfDay"
          hint={`In ${series.timeZone}`}
          type="time"
          required
          value={time}
          onChange={(text) => setForm({ time: text, hours })}
        />
        <TextField
          label="Length in hours"
          path="duration"
          type="number"
          required
          min={0.01}
          step="any"
          value={hours}
          onChange={(text) => setForm({ time, hours: text })}
        />
      </div>
      {reasonField}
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
