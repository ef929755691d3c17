// The dialog that completes a booking that was drawn on the timeline.

import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Lease, LeaseRequest } from '../../../client/index.ts';
import { isByteClass } from '../../../model/values/amounts.ts';
import { isSame } from '../../../model/values/patch.ts';
import { writeSelector } from '../../../model/values/selectors.ts';
import { SubmitDialog } from '../../components/dialog.tsx';
import { Checkbox, SegmentedControl, TextField } from '../../components/field.tsx';
import { Notice } from '../../components/messages.tsx';
import { PeriodFields, usePeriodForm } from '../../components/period-fields.tsx';
import { type Amounts, amountIn, classTitle, GIB, inClassOrder, quantityText } from '../../format/amounts.ts';
import { modelLabel, selectorForNames } from '../../format/selector.ts';
import { listText } from '../../format/text.ts';
import { type Period, secondsOf } from '../../format/time.ts';
import { providersOf } from '../../holdings/holding.ts';
import { NameField } from '../../holdings/naming.tsx';
import { HolderField } from '../../holdings/people.tsx';
import { useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { now } from '../../state/clock.ts';
import { useLoad } from '../../state/load.ts';
import { useZone } from '../../state/preferences.ts';
import { useSession } from '../../state/session.ts';
import { WishRefusal } from '../../waitlist/next-steps.tsx';
import type { Row } from '../geometry/bars.ts';
import { lengthOf } from '../geometry/viewport.ts';
import { forecastText } from '../text.ts';
import { forecastWithAlternatives, useForecast } from './forecast.ts';
import { type BookingTerms, bookingTermsFor, leaseRequest, shareOfGpus, smallestAmount } from './requests.ts';

/** The typed amount of each class. Bytes are typed in GiB. */
type TypedAmounts = ReadonlyMap<string, string>;

function unitOf(className: string): number {
  return isByteClass(className) ? GIB : 1;
}

function typedFrom(amounts: Amounts): TypedAmounts {
  return new Map(
    Object.entries(amounts).map(([name, amount]) => [
      name,
      String(Math.floor(Number(((amount / unitOf(name)) * 1000).toFixed(6))) / 1000),
    ]),
  );
}

function amountsFrom(typed: TypedAmounts): Amounts {
  const amounts = Array.from(typed, ([name, text]): [string, number] => [
    name,
    isByteClass(name) ? Math.floor(Number(text) * GIB) : Number(text),
  ]);
  return Object.fromEntries(amounts.filter(([, amount]) => amount > 0));
}

interface AmountFieldsProps {
  /** The provider's total resources. */
  readonly size: Amounts;
  readonly typed: TypedAmounts;
  readonly onChange: (typed: TypedAmounts) => void;
}

/** The CPUs and the memory follow the number of GPUs, until the user types them. */
function AmountFields({ size, typed, onChange }: AmountFieldsProps): VNode {
  const [edited] = useState(() => new Set<string>());
  const change = (name: string, text: string): void => {
    edited.add(name);
    const share = name === 'gpu' ? typedFrom(shareOfGpus({ resources: size }, Number(text))) : [];
    onChange(new Map([...typed, ...[...share].filter(([each]) => !edited.has(each)), [name, text]]));
  };
  return (
    <div class="timeline-amounts">
      {inClassOrder(Object.keys(size)).map((name) => (
        <TextField
          key={name}
          label={classTitle(name) + (isByteClass(name) ? ', GiB' : '')}
          hint={`of ${quantityText(name, amountIn(size, name))}`}
          type="number"
          min={0}
          step="any"
          value={typed.get(name) ?? ''}
          path={`resources.${name}`}
          onChange={(text) => change(name, text)}
        />
      ))}
    </div>
  );
}

/**
 * Returns a selector for hosts with the same size, model and `runs` label as these. It returns undefined if
 * these hosts differ from each other, or if no other host is like them.
 */
async function similarHostsSelector(
  rows: readonly [Row, ...Row[]],
  signal: AbortSignal,
): Promise<string | undefined> {
  const [{ kind, resources }] = rows;
  const named = selectorForNames(rows.map(({ name }) => name));
  if (!named || kind !== 'host' || rows.some((row) => !isSame(row.resources, resources))) return undefined;
  const own = await client.labels({ where: named }, { signal });
  const labels = own.labels.filter((label) => label === modelLabel(own) || label.key === 'runs');
  if (labels.some(({ distinct, hosts }) => distinct > 1 || hosts < rows.length)) return undefined;
  const traits = [
    ...labels.map(({ key, values }) => ({ key, values: values.map(({ value }) => value) })),
    ...inClassOrder(Object.keys(resources)).map((key) => ({
      key,
      values: [String(amountIn(resources, key))],
    })),
  ];
  const where = writeSelector(traits.map((trait) => ({ ...trait, operator: 'in' })));
  return where && (await client.labels({ where }, { signal })).hosts > rows.length ? where : undefined;
}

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

/** Asks for the booking's name, its exact times, and how much of each provider it takes. */
export function BookingDialog({ rows, period, onBooked, onClose }: BookingDialogProps): VNode {
  const zone = useZone();
  const { project } = useSession();
  const [drawn] = useState(() => bookingTermsFor(rows, period));
  const [name, setName] = useState('');
  const [user, setUser] = useState('');
  const times = usePeriodForm({ start: drawn.start, end: drawn.end });
  const similarHosts = useLoad((signal) => similarHostsSelector(rows, signal), []).data;
  const [takesAny, setTakesAny] = useState(false);
  const [share, setShare] = useState<'whole' | 'part'>(drawn.resources ? 'part' : 'whole');
  const [typed, setTyped] = useState(() =>
    typedFrom(drawn.resources ?? { ...smallestAmount(rows[0]), ...shareOfGpus(rows[0], 1) }),
  );
  const resources = share === 'part' ? amountsFrom(typed) : undefined;
  const isEmpty = resources !== undefined && Object.keys(resources).length === 0;
  const alternativeHosts = takesAny ? similarHosts : undefined;
  const terms =
    times.period && !isEmpty
      ? { ...drawn, ...times.period, resources, alternativeHosts, user: user || undefined }
      : undefined;
  // A drawn start that has since passed means now. A typed start in the past is sent as it is, and is
  // refused.
  const requestOf = (each: BookingTerms): LeaseRequest =>
    leaseRequest(each, project, each.start === drawn.start ? now() : -Infinity);
  const forecastState = useForecast(
    terms,
    (signal) => terms && forecastWithAlternatives(requestOf(terms), terms, rows, signal),
  );
  const book = useAction(async (changes: Partial<BookingTerms> = {}) => {
    if (terms)
      await onBooked(
        await client.leases.create({
          ...requestOf({ ...terms, ...changes }),
          name: name.trim() || undefined,
        }),
      );
  });
  // An error is about the terms that were sent, so it is cleared when they change.
  useEffect(book.clear, [JSON.stringify(terms)]);
  const forecastProviders = providersOf(
    forecastState.forecast?.reservations.flatMap(({ allocations }) => allocations) ?? [],
  );
  return (
    <SubmitDialog
      title={`Book ${listText(drawn.providers, 2)} for ${project}`}
      verb="Book"
      isBusy={book.isBusy}
      onSubmit={() => book.run()}
      onClose={onClose}
    >
      <NameField value={name} onChange={setName} />
      <PeriodFields form={times} />
      {project !== undefined && <HolderField project={project} value={user} onChange={setUser} />}
      {rows[0].kind === 'host' && (
        <SegmentedControl
          label={rows.length > 1 ? 'Of each host' : 'How much'}
          value={share}
          options={SHARES}
          onChange={setShare}
        />
      )}
      {share === 'part' && <AmountFields size={rows[0].resources} typed={typed} onChange={setTyped} />}
      {similarHosts && (
        <Checkbox
          label={rows.length > 1 ? 'Other hosts like these will do' : 'Another host like it will do'}
          hint="If a host is taken or fails, the lease moves to one of the same model and size."
          value={takesAny}
          onChange={setTakesAny}
        />
      )}
      <div class="timeline-outcome" aria-live="polite">
        {isEmpty && <Notice tone="warn">Give an amount of at least one of these.</Notice>}
        {forecastState.forecast?.fits && book.error === undefined && (
          <Notice tone="good">{forecastText(forecastState.forecast, drawn.providers, zone)}</Notice>
        )}
        {/* While the lease is being booked, the forecast could report it as its own obstacle. */}
        {terms && !book.isBusy && (
          <WishRefusal
            wish={{ booking: { ...requestOf(terms), name: name.trim() || undefined }, period: terms }}
            error={book.error ?? forecastState.error}
            forecast={forecastState.forecast}
            onStart={(time) => book.run({ start: secondsOf(time), end: secondsOf(time) + lengthOf(terms) })}
            onEnd={(time) => book.run({ end: secondsOf(time) })}
            onDuration={(seconds) => book.run({ end: terms.start + seconds })}
            onCount={
              forecastState.forecast?.reservations.length === 1
                ? () => book.run({ providers: forecastProviders })
                : undefined
            }
          />
        )}
      </div>
    </SubmitDialog>
  );
}
