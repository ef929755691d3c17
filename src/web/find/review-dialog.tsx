// The dialog in which the user reviews an offer, sees its effect on their budgets, and books it.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import {
  type Allocation,
  collect,
  type Forecast,
  type LeaseRequest,
  type LimitStanding,
} from '../../client/index.ts';
import { costText } from '../../model/statement.ts';
import { sumBy } from '../../model/values/lists.ts';
import { SubmitDialog } from '../components/dialog.tsx';
import { Notice, toast } from '../components/messages.tsx';
import { Loaded } from '../components/placeholders.tsx';
import { type Amounts, amountIn, amountsText } from '../format/amounts.ts';
import { hoursText } from '../format/limits.ts';
import { modelLabel, selectorForNames, selectorText, valueText } from '../format/selector.ts';
import { listText } from '../format/text.ts';
import { durationText, HOUR, instantOf, secondsOf, startText } from '../format/time.ts';
import { providersOf } from '../holdings/holding.ts';
import { NameField } from '../holdings/naming.tsx';
import { HolderField } from '../holdings/people.tsx';
import { MoveUpField } from '../leases/move-up.tsx';
import { useAction } from '../state/action.ts';
import { client } from '../state/client.ts';
import { now } from '../state/clock.ts';
import { CALENDAR_CHANGES } from '../state/event-stream.ts';
import { useLoad } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import { href, navigate } from '../state/router.ts';
import { WishRefusal } from '../waitlist/next-steps.tsx';
import type { SearchRequest } from './layouts.ts';
import type { Offer } from './offer-search.ts';

interface BudgetProps {
  readonly project: string;
  readonly request: SearchRequest;
  readonly allocations: readonly Allocation[];
  readonly user: string | undefined;
  readonly start: number;
}

type Effect = LimitStanding['budget'][number] & {
  readonly limit: LimitStanding['limit'];
  readonly hours: number;
};

/** A limit applies on the providers that it selects, except those that the project owns. */
async function allocationsUnderLimit(
  { where }: LimitStanding['limit'],
  { project, allocations }: BudgetProps,
  signal: AbortSignal,
): Promise<Allocation[]> {
  const names = [...new Set(allocations.map(({ provider }) => provider))];
  const providers = await collect(
    client.providers.all({ where: selectorForNames(names, where) ?? where }, { signal }),
  );
  const bound = new Set(providers.filter(({ owner }) => owner !== project).map(({ name }) => name));
  return allocations.filter(({ provider }) => bound.has(provider));
}

async function loadBudgetEffects(props: BudgetProps, signal: AbortSignal): Promise<Effect[]> {
  const { project, request, user, start } = props;
  const { items } = await client.projects.limits(project, { user }, { signal });
  const effects: Effect[] = [];
  for (const { limit, budget } of items.filter((item) => item.budget.length > 0)) {
    const bound = await allocationsUnderLimit(limit, props, signal);
    const from = Math.max(start, limit.from ? secondsOf(limit.from) : start);
    const seconds = Math.min(start + request.seconds, limit.until ? secondsOf(limit.until) : Infinity) - from;
    for (const usage of seconds > 0 ? budget : []) {
      const held = sumBy(bound, ({ resources }) =>
        usage.class === 'hosts' ? Number(request.kind === 'hosts') : amountIn(resources, usage.class),
      );
      if (held > 0) effects.push({ ...usage, limit, hours: (held * seconds) / HOUR });
    }
  }
  return effects;
}

function EffectBar({
  class: className,
  allowed,
  left,
  hours,
  limit,
  user,
}: Effect & Pick<BudgetProps, 'user'>): VNode {
  const percent = (part: number): string => `${(100 * part) / allowed}%`;
  const whose = limit.perUser ? (user ? `${user}’s` : 'your') : 'the project’s';
  return (
    <div class="budget-effect">
      <p>
        It takes <strong>{hoursText(className, hours)}</strong> of {whose} budget
        {hours <= left && `, and leaves ${hoursText(className, left - hours)} or more`}.
      </p>
      <div class="budget-effect-bar" aria-hidden="true">
        <span style={{ width: percent(allowed - left) }} />
        <span style={{ width: percent(Math.min(hours, left)) }} />
      </div>
      <p class="muted small">
        The budget is {hoursText(className, allowed)} in any {durationText(limit.budget?.per ?? 0)}.
      </p>
    </div>
  );
}

/** Shows how much a booking would use of each budget that applies to it. */
function BudgetEffect(props: BudgetProps): VNode {
  const { data = [] } = useLoad((signal) => loadBudgetEffects(props, signal), [JSON.stringify(props)]);
  return (
    <>
      {data.map((effect, index) => (
        <EffectBar key={index} {...effect} user={props.user} />
      ))}
    </>
  );
}

const MAX_NAMED = 4;

interface ReviewDialogProps {
  readonly offer: Offer;
  readonly request: SearchRequest;
  readonly project: string;
  readonly onClose: () => void;
}

function sumAmounts(all: readonly Amounts[]): Amounts {
  const names = new Set(all.flatMap((amounts) => Object.keys(amounts)));
  return Object.fromEntries(
    [...names].map((name) => [name, sumBy(all, (amounts) => amountIn(amounts, name))]),
  );
}

function Models({ providers }: { providers: readonly string[] }): VNode | null {
  const where = selectorForNames(providers);
  const { data } = useLoad(
    async (signal) => (where ? client.labels({ where }, { signal }) : undefined),
    [where],
  );
  const models = data && modelLabel(data)?.values.map(({ value }) => valueText(value));
  return models ? <span class="muted"> ({listText(models, MAX_NAMED)})</span> : null;
}

function Summary({
  forecast,
  offer,
  request,
  project,
  user,
}: Omit<ReviewDialogProps, 'onClose'> & { forecast: Forecast; user: string | undefined }): VNode {
  const zone = useZone();
  const { start, end, readyAt, fits } = forecast;
  const allocations = fits ? forecast.reservations.flatMap((each) => each.allocations) : [];
  const providers = providersOf(allocations);
  const cost = costText(forecast);
  return (
    <>
      <dl class="facts">
        <dt>What</dt>
        <dd>
          <strong>{offer.text}</strong>
          {request.where && ` (${selectorText(request.where)})`}
          {fits && (
            <p class="muted small">
              In all {amountsText(sumAmounts(allocations.map(({ resources }) => resources)))}
            </p>
          )}
        </dd>
        <dt>When</dt>
        <dd>
          {zone.window(start, end)}
          <p class="muted small">
            {durationText(request.seconds)}, in the zone {zone.name}
          </p>
        </dd>
        {fits && (
          <>
            <dt>Where</dt>
            <dd>
              {listText(providers, MAX_NAMED)}
              {request.kind === 'gpu' && <Models providers={providers} />}
              {secondsOf(start) > now() && (
                <p class="muted small">Until it starts, it may move to others that match</p>
              )}
            </dd>
          </>
        )}
        {cost && (
          <>
            <dt>Cost</dt>
            <dd>{cost}</dd>
          </>
        )}
        <dt>Project</dt>
        <dd>{project}</dd>
      </dl>
      {fits && (
        <BudgetEffect
          project={project}
          request={request}
          allocations={allocations}
          user={user}
          start={secondsOf(start)}
        />
      )}
      {readyAt !== null && readyAt > start && (
        <Notice>
          Jobs are borrowing some of this, and get notice first. It is yours{' '}
          {durationText(secondsOf(readyAt) - secondsOf(start))} after the start, at the latest.
        </Notice>
      )}
    </>
  );
}

export function ReviewDialog({ offer, request, project, onClose }: ReviewDialogProps): VNode {
  const [name, setName] = useState('');
  const [start, setStart] = useState(offer.start);
  const [user, setUser] = useState('');
  const [moveUp, setMoveUp] = useState('');
  const terms = {
    project,
    user: user || undefined,
    reservations: offer.reservations,
    duration: `${request.seconds}s`,
  };
  const forecast = useLoad(
    async (signal) => {
      const found = await client.forecast({ ...terms, start: startText(start, now()) }, { signal });
      if (found.fits) return found;
      // A limit that refuses every start makes this call fail, and the forecast has already named that limit.
      const offers = await client
        .offers({ ...terms, notBefore: startText(start, now()), limit: 1 }, { signal })
        .catch(() => undefined);
      return { ...found, earliestStart: offers?.items[0]?.start };
    },
    [start, user],
    CALENDAR_CHANGES,
  );
  const booking = (): LeaseRequest => ({
    ...terms,
    start: startText(start, now()),
    name: name.trim() || undefined,
    moveUp: moveUp || undefined,
    notBefore: moveUp && request.start !== undefined ? instantOf(request.start) : undefined,
  });
  const book = useAction(async () => {
    const lease = await client.leases.create(booking());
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
        {(data) => (
          <Summary forecast={data} offer={offer} request={request} project={project} user={terms.user} />
        )}
      </Loaded>
      <NameField value={name} onChange={setName} />
      <HolderField project={project} value={user} onChange={setUser} />
      {start > now() && start !== request.start && <MoveUpField value={moveUp} onChange={setMoveUp} />}
      {/* While the lease is being booked, the forecast could report it as its own obstacle. */}
      {!book.isBusy && (
        <WishRefusal
          wish={{ booking: booking(), period: { start, end: start + request.seconds } }}
          error={book.error}
          forecast={forecast.data}
          onStart={startLater}
        />
      )}
    </SubmitDialog>
  );
}
