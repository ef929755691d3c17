// The results of a search: the offers, or the reason why there are none.

import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Forecast } from '../../client/index.ts';
import { isByteClass } from '../../model/values/amounts.ts';
import { Button } from '../components/button.tsx';
import { Badge } from '../components/indicators.tsx';
import { Notice } from '../components/messages.tsx';
import { EmptyState, Loaded } from '../components/placeholders.tsx';
import { amountText, findClass, GIB } from '../format/amounts.ts';
import { refusalText } from '../format/errors.ts';
import { capitalised, countText } from '../format/text.ts';
import { durationText, instantOf, MINUTE, relativeText, startText } from '../format/time.ts';
import { now as currentTime, useNow } from '../state/clock.ts';
import { useLoad, usePoll } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import { useSession } from '../state/session.ts';
import { NextSteps, WishRefusal } from '../waitlist/next-steps.tsx';
import type { Wish } from '../waitlist/wish.ts';
import { AvailabilityChart } from './availability-chart.tsx';
import { layoutsOf, type SearchRequest } from './layouts.ts';
import { type Offer, type SearchResult, searchOffers } from './offer-search.ts';
import { ReviewDialog } from './review-dialog.tsx';
import { durationFields, type SearchForm } from './search-form.ts';

interface OversizedRequest {
  readonly cause: string;
  /** The largest amount that exists, as text. */
  readonly most: string;
  /** The changes to the form that ask for that amount. */
  readonly changes: Partial<SearchForm>;
}

/** Finds out whether a request exceeds the hardware that it selects. If so, no other time would help. */
function findOversized({
  request: { kind, count, resources = {} },
  matching,
}: SearchResult): OversizedRequest | undefined {
  if (kind === 'gpu' || kind === 'hosts') {
    const total = kind === 'hosts' ? matching.hosts : (findClass(matching, 'gpu')?.total ?? 0);
    if (total === 0 || count <= total) return undefined;
    const most = kind === 'hosts' ? countText(total, 'host') : amountText('gpu', total);
    return { cause: `What matches comes to ${most} in all.`, most, changes: { count: String(total) } };
  }
  const [name, largest] =
    Object.entries(resources)
      .map(([name, amount]) => [name, findClass(matching, name)?.largest ?? Infinity, amount] as const)
      .find(([, largest, amount]) => amount > largest) ?? [];
  if (name === undefined || largest === undefined) return undefined;
  const most = amountText(name, largest);
  const typed = String(isByteClass(name) ? Math.floor((largest / GIB) * 100) / 100 : largest);
  const remark = kind === 'cpu' ? ' To use several hosts, ask for more copies.' : '';
  return {
    cause: `It must come from one place, and the largest that matches has ${most}.${remark}`,
    most,
    changes: { [kind === 'cpu' ? name : 'amount']: typed },
  };
}

function OversizedNotice(props: {
  oversized: OversizedRequest;
  onChange: (changes: Partial<SearchForm>) => void;
}): VNode {
  const { oversized, onChange } = props;
  return (
    <Notice tone="warn" isAlert title="That is more than there is">
      <p>{oversized.cause}</p>
      <div class="row">
        <Button onClick={() => onChange(oversized.changes)}>Take {oversized.most} instead</Button>
      </div>
    </Notice>
  );
}

const TYPING_PAUSE_MS = 150;

interface ResultsProps {
  /** Undefined while the form has an error. */
  readonly request: SearchRequest | undefined;
  readonly project: string;
  readonly onChange: (changes: Partial<SearchForm>) => void;
}

interface OfferProps {
  readonly offer: Offer;
  readonly seconds: number;
  readonly isBest: boolean;
  readonly onPick: (() => void) | undefined;
}

function OfferRow({ offer, seconds, isBest, onPick }: OfferProps): VNode {
  const zone = useZone();
  const now = useNow();
  const isNow = offer.start < now + MINUTE;
  const start = isNow ? 'now' : zone.dayAndTime(offer.start);
  return (
    <li class="offer">
      <div>
        <p class="row">
          <strong class="offer-start">{capitalised(start)}</strong>
          {!isNow && <span class="muted">{relativeText(offer.start, now)}</span>}
          {offer.isSpread && <Badge tone="info">Sooner, on more hosts</Badge>}
        </p>
        <p class="muted">
          {offer.text}, until {zone.dayAndTime(Math.max(offer.start, now) + seconds)}
        </p>
      </div>
      {onPick && (
        <Button
          kind={isBest ? 'primary' : 'plain'}
          aria-label={`Choose the offer that starts ${start}`}
          onClick={onPick}
        >
          Choose
        </Button>
      )}
    </li>
  );
}

function matchingText({ request, matching }: SearchResult): string {
  const providers = [
    matching.hosts > 0 || matching.pools === 0 ? countText(matching.hosts, 'host') : '',
    matching.pools > 0 && request.kind !== 'hosts' ? countText(matching.pools, 'pool') : '',
  ];
  const total = findClass(matching, request.className)?.total;
  return `${providers.filter(Boolean).join(' and ')}${total ? ` with ${amountText(request.className, total)}` : ''}`;
}

/** Says why the soonest offer is not now. A limit and a lack of room are each told once. */
function WhyNotSooner({
  obstacles,
  children,
}: {
  obstacles: readonly Forecast[];
  children: ComponentChildren;
}): VNode | null {
  const zone = useZone();
  const causes = obstacles.filter(
    ({ limit }, index) => index === 0 || limit?.rule !== obstacles[0]?.limit?.rule,
  );
  if (causes.length === 0) return null;
  return (
    <Notice title="Why not sooner">
      {causes.map((forecast, index) => (
        <p key={forecast.start}>
          {index > 0 && 'Later on: '}
          {refusalText(forecast, zone)}
        </p>
      ))}
      {children}
    </Notice>
  );
}

/** Returns the search as a booking, laid out as its soonest offer is. */
function wishOf({ request, matching, offers }: SearchResult, project: string | undefined): Wish | undefined {
  const layout = offers[0] ?? layoutsOf(request, matching)[0];
  const start = request.start ?? currentTime();
  const window = { start: startText(request.start, currentTime()), duration: `${request.seconds}s` };
  return (
    layout && {
      booking: { project, reservations: layout.reservations, ...window },
      period: { start, end: start + request.seconds },
    }
  );
}

function Offers({
  result,
  isStale,
  onChange,
  onPick,
}: Pick<ResultsProps, 'onChange'> & {
  result: SearchResult;
  isStale: boolean;
  onPick: (offer: Offer) => void;
}): VNode {
  const { request, offers, forecast, refusal, obstacles = [] } = result;
  const { canBook, project } = useSession();
  const oversized = findOversized(result);
  const best = offers.find(({ isSpread }) => !isSpread);
  // The result of an earlier search must not be booked with one click.
  const wish = canBook && !isStale ? wishOf(result, project) : undefined;
  const earliestStart = offers[0] && instantOf(offers[0].start);
  return (
    <>
      {oversized ? (
        <OversizedNotice oversized={oversized} onChange={onChange} />
      ) : (
        <WishRefusal
          wish={wish}
          error={refusal}
          forecast={forecast && { ...forecast, earliestStart }}
          asked={request}
          onStart={canBook ? () => offers[0] && onPick(offers[0]) : undefined}
          onCount={request.kind === 'other' ? undefined : (count) => onChange({ count: String(count) })}
          onDuration={(seconds) => onChange(durationFields(seconds))}
        />
      )}
      <WhyNotSooner obstacles={obstacles}>
        {wish && <NextSteps wish={wish} findings={{ ...obstacles[0], earliestStart }} />}
      </WhyNotSooner>
      {offers.length > 0 && (
        <section class="card offers" aria-labelledby="offers">
          <div class="row spread">
            <h2 id="offers">
              {forecast ? 'Later offers' : 'Earliest offers'} for {durationText(request.seconds)}
            </h2>
            <p class="muted small offers-source">From {matchingText(result)}</p>
          </div>
          <ul>
            {offers.map((offer, index) => (
              <OfferRow
                key={index}
                offer={offer}
                seconds={request.seconds}
                isBest={offer === best}
                onPick={canBook ? () => onPick(offer) : undefined}
              />
            ))}
          </ul>
        </section>
      )}
      {!canBook && (
        <Notice tone="neutral">
          As a reader of {project} you can look, but not book. Ask an administrator to make you a member.
        </Notice>
      )}
      <AvailabilityChart request={request} offer={best} />
    </>
  );
}

export function Results({ request, project, onChange }: ResultsProps): VNode {
  const [picked, setPicked] = useState<{ offer: Offer; request: SearchRequest }>();
  const result = useLoad(
    async (signal) => {
      await new Promise((paused) => setTimeout(paused, TYPING_PAUSE_MS));
      return request && searchOffers(request, project, signal);
    },
    [JSON.stringify(request), project],
    ['lease.*', 'provider.*', 'unseen'],
  );
  // An offer can expire just because time passes, and no event reports that.
  usePoll(result.reload, MINUTE);
  const count = result.isLoading ? undefined : result.data?.offers.length;
  return (
    <div class="stack find-results" aria-busy={result.isLoading}>
      {request ? (
        <Loaded load={result} label="Looking for offers…">
          {(data) =>
            data && (
              <Offers
                result={data}
                isStale={result.isLoading}
                onChange={onChange}
                onPick={(offer) => result.isLoading || setPicked({ offer, request: data.request })}
              />
            )
          }
        </Loaded>
      ) : (
        <EmptyState icon="search" title="Offers appear here">
          Correct the marked field to see them.
        </EmptyState>
      )}
      <p class="visually-hidden" role="status">
        {count !== undefined && countText(count, 'offer')}
      </p>
      {picked && <ReviewDialog {...picked} project={project} onClose={() => setPicked(undefined)} />}
    </div>
  );
}
