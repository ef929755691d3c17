import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Forecast } from '../../client/index.ts';
import { sumBy } from '../../model/values/lists.ts';
import { type Amounts, amountIn, amountsText } from '../format/amounts.ts';
import { valueText } from '../format/selector.ts';
import { durationText, secondsOf, startText } from '../format/time.ts';
import { listed } from '../format/words.ts';
import { providersOf, selectorText } from '../holdings/holding.ts';
import { NameField } from '../holdings/name-field.tsx';
import { SubmitDialog } from '../parts/form-dialog.tsx';
import { Notice } from '../parts/notice.tsx';
import { Refusal } from '../parts/refusal.tsx';
import { Loaded } from '../parts/states.tsx';
import { toast } from '../parts/toast.tsx';
import { postOnce, useAction } from '../state/action.ts';
import { client } from '../state/client.ts';
import { CALENDAR_CHANGES } from '../state/live.ts';
import { useLoad } from '../state/load.ts';
import { now } from '../state/now.ts';
import { href, navigate } from '../state/router.ts';
import { useZone } from '../state/zone.ts';
import { BudgetEffect } from './budget-effect.tsx';
import type { Need } from './layouts.ts';
import type { Offer } from './search.ts';
import { modelLabel, naming } from './stock.ts';

const MOST_NAMED = 4;

interface ReviewProps {
  readonly offer: Offer;
  readonly need: Need;
  readonly project: string;
  readonly onClose: () => void;
}

function totalOf(all: readonly Amounts[]): Amounts {
  const names = new Set(all.flatMap((amounts) => Object.keys(amounts)));
  return Object.fromEntries(
    [...names].map((name) => [name, sumBy(all, (amounts) => amountIn(amounts, name))]),
  );
}

function Models({ providers }: { providers: readonly string[] }): VNode | null {
  const where = naming(providers);
  const { data } = useLoad(
    async (signal) => (where ? client.labels({ where }, { signal }) : undefined),
    [where],
  );
  const models = data && modelLabel(data)?.values.map(({ value }) => valueText(value));
  return models ? <span class="muted"> ({listed(models, MOST_NAMED)})</span> : null;
}

function Summary({
  forecast,
  offer,
  need,
  project,
}: Omit<ReviewProps, 'onClose'> & { forecast: Forecast }): VNode {
  const zone = useZone();
  const { start, end, readyAt, fits } = forecast;
  const allocations = fits ? forecast.reservations.flatMap((each) => each.allocations) : [];
  const providers = providersOf(allocations);
  return (
    <>
      <dl class="facts">
        <dt>What</dt>
        <dd>
          <strong>{offer.text}</strong>
          {need.where && ` (${selectorText(need.where)})`}
          {fits && (
            <p class="muted small">
              In all {amountsText(totalOf(allocations.map(({ resources }) => resources)))}
            </p>
          )}
        </dd>
        <dt>When</dt>
        <dd>
          {zone.window(start, end)}
          <p class="muted small">
            {durationText(need.seconds)}, in the zone {zone.name}
          </p>
        </dd>
        {fits && (
          <>
            <dt>Where</dt>
            <dd>
              {listed(providers, MOST_NAMED)}
              {need.kind === 'gpu' && <Models providers={providers} />}
              {secondsOf(start) > now() && (
                <p class="muted small">Until it starts, it may move to others that match</p>
              )}
            </dd>
          </>
        )}
        <dt>Project</dt>
        <dd>{project}</dd>
      </dl>
      {fits && <BudgetEffect project={project} need={need} allocations={allocations} />}
      {readyAt !== null && readyAt > start && (
        <Notice>
          Jobs are borrowing some of this, and get notice first. It is yours{' '}
          {durationText(secondsOf(readyAt) - secondsOf(start))} after the start, at the latest.
        </Notice>
      )}
    </>
  );
}

/** The last step: what an offer comes to, and the button that books it. */
export function Review({ offer, need, project, onClose }: ReviewProps): VNode {
  const [name, setName] = useState('');
  const [start, setStart] = useState(offer.start);
  const terms = { project, reservations: offer.reservations, duration: `${need.seconds}s` };
  const forecast = useLoad(
    (signal) => client.forecast({ ...terms, start: startText(start, now()) }, { signal }),
    [start],
    CALENDAR_CHANGES,
  );
  const book = useAction(async () => {
    const lease = await postOnce(client.leases.create, {
      ...terms,
      start: startText(start, now()),
      name: name.trim() || undefined,
    });
    toast(lease.name === null ? 'Booked.' : `Booked ${lease.name}.`);
    navigate(href(['leases', lease.id]));
  });
  const startLater = (instant: string): void => {
    book.clear();
    setStart(secondsOf(instant));
  };
  return (
    <SubmitDialog title="Book this?" verb="Book" isBusy={book.isBusy} onSubmit={book.run} onClose={onClose}>
      <Loaded load={forecast}>
        {(data) => <Summary forecast={data} offer={offer} need={need} project={project} />}
      </Loaded>
      <NameField value={name} onChange={setName} />
      {/* The lease that is being made is no obstacle to itself. */}
      {!book.isBusy && <Refusal error={book.error} forecast={forecast.data} onStart={startLater} />}
    </SubmitDialog>
  );
}
