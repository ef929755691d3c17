import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Lease, LeaseRequest } from '../../../client/index.ts';
import { secondsOf } from '../../format/time.ts';
import { listed } from '../../format/words.ts';
import { providersOf } from '../../holdings/holding.ts';
import { NameField } from '../../holdings/name-field.tsx';
import { Checkbox, Choice } from '../../parts/field.tsx';
import { SubmitDialog } from '../../parts/form-dialog.tsx';
import { Notice } from '../../parts/notice.tsx';
import { Refusal } from '../../parts/refusal.tsx';
import { useWindowForm, WindowFields } from '../../parts/window-form.tsx';
import { postOnce, useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { useLoad } from '../../state/load.ts';
import { now } from '../../state/now.ts';
import { useSession } from '../../state/session.ts';
import { useZone } from '../../state/zone.ts';
import { lengthOf, type Period } from '../geometry/period.ts';
import type { Row } from '../geometry/pieces.ts';
import { verdictText } from '../words.ts';
import { advisedForecast } from './advice.ts';
import { AmountFields, amountsFrom, typedFrom } from './amount-fields.tsx';
import { useVerdict } from './forecast.ts';
import { likenessOf } from './likeness.ts';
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
  const times = useWindowForm({ start: drawn.start, end: drawn.end });
  const likeness = useLoad((signal) => likenessOf(rows, signal), []).data;
  const [takesAny, setTakesAny] = useState(false);
  const [share, setShare] = useState<'whole' | 'part'>(drawn.resources ? 'part' : 'whole');
  const [typed, setTyped] = useState(() => typedFrom(drawn.resources ?? leastOf(rows[0])));
  const resources = share === 'part' ? amountsFrom(typed) : undefined;
  const isEmpty = resources !== undefined && Object.keys(resources).length === 0;
  const like = takesAny ? likeness : undefined;
  const wish = times.span && !isEmpty ? { ...drawn, ...times.span, resources, like } : undefined;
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
  // A refusal is of the wish as it was.
  useEffect(book.clear, [JSON.stringify(wish)]);
  const free = providersOf(verdict.forecast?.reservations.flatMap(({ allocations }) => allocations) ?? []);
  return (
    <SubmitDialog
      title={`Book ${listed(drawn.providers, 2)} for ${project}`}
      verb="Book"
      isBusy={book.isBusy}
      onSubmit={() => book.run()}
      onClose={onClose}
    >
      <NameField value={name} onChange={setName} />
      <WindowFields form={times} />
      {rows[0].kind === 'host' && (
        <Choice
          label={rows.length > 1 ? 'Of each host' : 'How much'}
          value={share}
          options={SHARES}
          onChange={setShare}
        />
      )}
      {share === 'part' && <AmountFields size={rows[0].resources} typed={typed} onChange={setTyped} />}
      {likeness && (
        <Checkbox
          label={rows.length > 1 ? 'Other hosts like these will do' : 'Another host like it will do'}
          hint="If a host is taken or fails, the lease moves to one of the same model and size."
          value={takesAny}
          onChange={setTakesAny}
        />
      )}
      <div class="timeline-outcome" aria-live="polite">
        {isEmpty && <Notice tone="warn">Give an amount of at least one of these.</Notice>}
        {verdict.forecast?.fits && book.error === undefined && (
          <Notice tone="good">{verdictText(verdict.forecast, drawn.providers, zone)}</Notice>
        )}
        {/* The lease that is being made is no obstacle to itself. */}
        {wish && !book.isBusy && (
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
    </SubmitDialog>
  );
}
