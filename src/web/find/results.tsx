import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { amountText } from '../format/amounts.ts';
import { durationText, instantOf, MINUTE, relativeText } from '../format/time.ts';
import { capitalised, counted } from '../format/words.ts';
import { Badge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { Notice } from '../parts/notice.tsx';
import { Refusal } from '../parts/refusal.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { useLoad } from '../state/load.ts';
import { useNow } from '../state/now.ts';
import { usePoll } from '../state/poll.ts';
import { useSession } from '../state/session.ts';
import { useZone } from '../state/zone.ts';
import type { Need } from './layouts.ts';
import { Outlook } from './outlook.tsx';
import { Review } from './review.tsx';
import { type Findings, type Offer, search } from './search.ts';
import { classIn } from './stock.ts';
import { excessIn, TooMuch } from './too-much.tsx';
import { lasting, type Wish } from './wish.ts';

const TYPING_PAUSE_MS = 150;

interface ResultsProps {
  /** Undefined while the form has a fault. */
  readonly need: Need | undefined;
  readonly project: string;
  readonly onChange: (changes: Partial<Wish>) => void;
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

function matchingText({ need, matching }: Findings): string {
  const providers = [
    matching.hosts > 0 || matching.pools === 0 ? counted(matching.hosts, 'host') : '',
    matching.pools > 0 && need.kind !== 'hosts' ? counted(matching.pools, 'pool') : '',
  ];
  const total = classIn(matching, need.className)?.total;
  return `${providers.filter(Boolean).join(' and ')}${total ? ` with ${amountText(need.className, total)}` : ''}`;
}

function Offers({
  findings,
  onChange,
  onPick,
}: Pick<ResultsProps, 'onChange'> & { findings: Findings; onPick: (offer: Offer) => void }): VNode {
  const { need, offers, forecast, refusal } = findings;
  const { canBook, project } = useSession();
  const excess = excessIn(findings);
  const best = offers.find(({ isSpread }) => !isSpread);
  return (
    <>
      {excess ? (
        <TooMuch excess={excess} onChange={onChange} />
      ) : (
        <Refusal
          error={refusal}
          forecast={forecast && { ...forecast, earliestStart: offers[0] && instantOf(offers[0].start) }}
          asked={need}
          onStart={canBook ? () => offers[0] && onPick(offers[0]) : undefined}
          onCount={need.kind === 'other' ? undefined : (count) => onChange({ count: String(count) })}
          onDuration={(seconds) => onChange(lasting(seconds))}
        />
      )}
      {offers.length > 0 && (
        <section class="card offers" aria-labelledby="offers">
          <div class="row spread">
            <h2 id="offers">
              {forecast ? 'Later offers' : 'Earliest offers'} for {durationText(need.seconds)}
            </h2>
            <p class="muted small offers-source">From {matchingText(findings)}</p>
          </div>
          <ul>
            {offers.map((offer, index) => (
              <OfferRow
                key={index}
                offer={offer}
                seconds={need.seconds}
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
      <Outlook need={need} offer={best} />
    </>
  );
}

export function Results({ need, project, onChange }: ResultsProps): VNode {
  const [picked, setPicked] = useState<{ offer: Offer; need: Need }>();
  const findings = useLoad(
    async (signal) => {
      await new Promise((paused) => setTimeout(paused, TYPING_PAUSE_MS));
      return need && search(need, project, signal);
    },
    [JSON.stringify(need), project],
    ['lease.*', 'provider.*', 'unseen'],
  );
  // Time alone closes gaps.
  usePoll(findings.reload, MINUTE);
  const count = findings.isLoading ? undefined : findings.data?.offers.length;
  return (
    <div class="stack find-results" aria-busy={findings.isLoading}>
      {need ? (
        <Loaded load={findings} label="Looking for offers…">
          {(data) =>
            data && (
              <Offers
                findings={data}
                onChange={onChange}
                onPick={(offer) => findings.isLoading || setPicked({ offer, need: data.need })}
              />
            )
          }
        </Loaded>
      ) : (
        <Empty icon="search" title="Offers appear here">
          Correct the marked field to see them.
        </Empty>
      )}
      <p class="visually-hidden" role="status">
        {count !== undefined && counted(count, 'offer')}
      </p>
      {picked && <Review {...picked} project={project} onClose={() => setPicked(undefined)} />}
    </div>
  );
}
