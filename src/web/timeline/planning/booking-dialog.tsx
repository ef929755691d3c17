import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Lease, LeaseRequest } from '../../../client/index.ts';
import { BOUNDS } from '../../../model/bounds.ts';
import { secondsOf } from '../../format/time.ts';
import { listed } from '../../format/words.ts';
import { Button } from '../../parts/button.tsx';
import { Dialog } from '../../parts/dialog.tsx';
import { Choice, DateTimeField, TextField } from '../../parts/field.tsx';
import { Notice } from '../../parts/notice.tsx';
import { Refusal } from '../../parts/refusal.tsx';
import { postOnce, useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { now } from '../../state/now.ts';
import { useSession } from '../../state/session.ts';
import { useZone } from '../../state/zone.ts';
import { lengthOf, type Period } from '../geometry/period.ts';
import type { Row } from '../geometry/pieces.ts';
import { verdictText } from '../words.ts';
import { advisedForecast } from './advice.ts';
import { AmountFields, amountsFrom, typedFrom } from './amount-fields.tsx';
import { useVerdict } from './forecast.ts';
import { leaseRequest, leastOf, type Wish, wishFor } from './requests.ts';

const SHARES = [
  { value: 'whole', label: 'The whole host' },
  { value: 'part', label: 'Part of it' },
] as const;

interface BookingDialogProps {
  readonly rows: readonly [Row, ...Row[]];
  readonly period: Period;
  readonly onBooked: (lease: Lease) => Promise<void>;
  readonly onClose: () => void;
}

/** The last look at a booking that was drawn: its name, its exact times, and how much of each provider. */
export function BookingDialog({ rows, period, onBooked, onClose }: BookingDialogProps): VNode {
  const zone = useZone();
  const { project } = useSession();
  const [drawn] = useState(() => wishFor(rows, period));
  const [name, setName] = useState('');
  const [times, setTimes] = useState({ start: zone.toInput(drawn.start), end: zone.toInput(drawn.end) });
  const [share, setShare] = useState<'whole' | 'part'>(drawn.resources ? 'part' : 'whole');
  const [typed, setTyped] = useState(() => typedFrom(drawn.resources ?? leastOf(rows[0])));
  // Text cannot tell apart the two times that a clock change repeats, so what was drawn stands until it is edited.
  const timeOf = (edge: 'start' | 'end'): number | undefined =>
    times[edge] === zone.toInput(drawn[edge]) ? drawn[edge] : zone.fromInput(times[edge]);
  const [start, end] = [timeOf('start'), timeOf('end')];
  const resources = share === 'part' ? amountsFrom(typed) : undefined;
  const isBackwards = start !== undefined && end !== undefined && end <= start;
  const isEmpty = resources !== undefined && Object.keys(resources).length === 0;
  const wish =
    start === undefined || end === undefined || isBackwards || isEmpty
      ? undefined
      : { ...drawn, start, end, resources };
  // A start that was typed in the past is refused, where one that was drawn at the time means now.
  const requestOf = (each: Wish): LeaseRequest =>
    leaseRequest(each, project, each.start === drawn.start ? now() : -Infinity);
  const verdict = useVerdict(wish, (signal) => wish && advisedForecast(requestOf(wish), wish, rows, signal));
  const book = useAction(async (changes: Partial<Wish> = {}) => {
    if (wish)
      await onBooked(
        await postOnce(client.leases.create, {
          ...requestOf({ ...wish, ...changes }),
          name: name.trim() || undefined,
        }),
      );
  });
  const edited =
    <T,>(set: (value: T) => void) =>
    (value: T): void => {
      book.clear();
      set(value);
    };
  const free = verdict.forecast?.reservations.flatMap(({ allocations }) =>
    allocations.map(({ provider }) => provider),
  );
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" kind="primary" isBusy={book.isBusy}>
        Book
      </Button>
    </>
  );
  return (
    <Dialog
      title={`Book ${listed(drawn.providers, 2)}`}
      onClose={onClose}
      onSubmit={() => book.run()}
      actions={actions}
    >
      <TextField
        label="Name"
        hint={`Optional. It is booked for ${project}.`}
        maxLength={BOUNDS.nameLength}
        value={name}
        onChange={setName}
      />
      <div class="stack tight">
        <DateTimeField
          label="Start"
          required
          value={times.start}
          onChange={edited((text) => setTimes({ ...times, start: text }))}
        />
        <DateTimeField
          label="End"
          required
          error={isBackwards ? 'Choose an end after the start.' : undefined}
          value={times.end}
          onChange={edited((text) => setTimes({ ...times, end: text }))}
        />
      </div>
      {rows[0].kind === 'host' && (
        <Choice
          label={rows.length > 1 ? 'Of each host' : 'How much'}
          value={share}
          options={SHARES}
          onChange={edited(setShare)}
        />
      )}
      {share === 'part' && (
        <AmountFields size={rows[0].resources} typed={typed} onChange={edited(setTyped)} />
      )}
      <div class="timeline-outcome" aria-live="polite">
        {isEmpty && <Notice tone="warn">Give an amount of at least one of these.</Notice>}
        {verdict.forecast?.fits && book.error === undefined && (
          <Notice tone="good">{verdictText(verdict.forecast, undefined, zone)}</Notice>
        )}
        {wish && (
          <Refusal
            error={book.error ?? verdict.error}
            forecast={verdict.forecast}
            onStart={(time) => book.run({ start: secondsOf(time), end: secondsOf(time) + lengthOf(wish) })}
            onEnd={(time) => book.run({ end: secondsOf(time) })}
            onDuration={(seconds) => book.run({ end: wish.start + seconds })}
            onCount={
              verdict.forecast?.reservations.length === 1 ? () => book.run({ providers: free }) : undefined
            }
          />
        )}
      </div>
    </Dialog>
  );
}
