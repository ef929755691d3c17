import type { VNode } from 'preact';
import { amountIn, classTitle, quantityText } from '../format/amounts.ts';
import { DAY, HOUR, instantOf, secondsOf } from '../format/time.ts';
import type { Zone } from '../format/zone.ts';
import { client } from '../state/client.ts';
import { now } from '../state/clock.ts';
import { useLoad } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import { href } from '../state/router.ts';
import type { SearchRequest } from './layouts.ts';
import type { Offer } from './offer-search.ts';

const STEPS = 168;
const TICKS = 7;
/** The offer's least height, in percent of the chart's, so that one GPU among thousands is still visible. */
const THINNEST_OFFER = 5;

/**
 * Returns the range to chart: enough whole weeks to hold the offer with a margin. It begins now, or a day
 * before a start that is more than two weeks away.
 */
function chartRange(
  { start = 0, seconds }: SearchRequest,
  offer: Offer | undefined,
): { from: number; span: number } {
  const from = Math.floor((start > now() + 14 * DAY ? start - DAY : now()) / HOUR) * HOUR;
  const end = Math.max(start, offer?.start ?? from) + seconds;
  return { from, span: Math.ceil((1.2 * (end - from)) / (7 * DAY)) * 7 * DAY };
}

/** Returns evenly spaced midnights for the axis. One that is too near the end for its label is left out. */
function midnightsIn(from: number, span: number, zone: Zone): number[] {
  const local = from + zone.offsetSeconds(from);
  return Array.from({ length: TICKS }, (_, index) => Math.ceil(local / DAY) * DAY + (index * span) / TICKS)
    .map((midnight) => midnight - zone.offsetSeconds(midnight))
    .filter((tick) => tick < from + 0.95 * span);
}

/** Links to the timeline from a little before the start that was searched for, or else that was offered. */
function timelineLink({ where, start, seconds }: SearchRequest, offer: Offer | undefined): string {
  const days = Math.max(3, Math.ceil((2 * seconds) / DAY));
  const from = Math.floor((start ?? offer?.start ?? now()) / HOUR - days) * HOUR;
  return href(['timeline'], { where, from: instantOf(from), span: `${days}d` });
}

/** Charts free capacity against the requested amount, which explains the offers' times. */
export function AvailabilityChart(props: { request: SearchRequest; offer: Offer | undefined }): VNode | null {
  const { request, offer } = props;
  const zone = useZone();
  const { className, where } = request;
  const range = chartRange(request, offer);
  const { data } = useLoad(
    async (signal) => {
      const { from, span } = range;
      const query = { from: instantOf(from), to: instantOf(from + span), step: `${span / STEPS}s`, where };
      return { ...range, ...(await client.calendar.get(query, { signal })) };
    },
    [range.from, range.span, where],
    ['lease.*', 'provider.*', 'unseen'],
  );
  const capacity = data ? amountIn(data.capacity, className) : 0;
  if (!data || capacity === 0) return null;
  const { from, span, slots } = data;
  const needed = request.count * (request.resources ? amountIn(request.resources, className) : 1);
  const x = (seconds: number): number => (100 * (seconds - from)) / span;
  const y = (amount: number): number => 100 - (100 * amount) / capacity;
  const offerTop = Math.min(y(needed), 100 - THINNEST_OFFER);
  const steps = slots
    .map(({ end, free }) => `V${y(amountIn(free, className))}H${x(secondsOf(end))}`)
    .join('');
  const amounts = slots.map(({ free }) => amountIn(free, className));
  const [least, most] = [Math.min(...amounts), Math.max(...amounts)].map((amount) =>
    quantityText(className, amount),
  );
  const ticks = midnightsIn(from, span, zone);
  return (
    <section class="card stack tight availability" aria-labelledby="availability">
      <div class="row spread">
        <h2 id="availability">{classTitle(className)} free</h2>
        <a class="small" href={timelineLink(request, offer)}>
          See the timeline
        </a>
      </div>
      <div class="availability-chart">
        <p class="availability-scale" aria-hidden="true">
          <span>{quantityText(className, capacity)}</span>
          <span>0</span>
        </p>
        <svg
          viewBox="0 0 100 100"
          preserveAspectRatio="none"
          role="img"
          aria-label={`Between ${least} and ${most} are free from ${zone.day(from)} to ${zone.day(from + span)}`}
        >
          <path
            class="availability-grid"
            d={`M0 0H100${ticks.map((tick) => `M${x(tick)} 0V100`).join('')}`}
          />
          <path class="availability-free" d={`M0 100${steps}V100Z`} />
          {needed <= capacity && <path class="availability-need" d={`M0 ${y(needed)}H100`} />}
          {offer && (
            <rect
              class="availability-offer"
              x={x(offer.start)}
              y={offerTop}
              width={(100 * request.seconds) / span}
              height={100 - offerTop}
            />
          )}
        </svg>
        <p class="availability-days" aria-hidden="true">
          {ticks.map((tick) => (
            <span key={tick} style={{ left: `${x(tick)}%` }}>
              {zone.format(tick, { day: 'numeric', month: 'short' })}
            </span>
          ))}
        </p>
      </div>
      <p class="row availability-key" aria-hidden="true">
        <span data-mark="free">Free</span>
        {needed <= capacity && <span data-mark="need">What you need</span>}
        {offer && <span data-mark="offer">The offer</span>}
      </p>
    </section>
  );
}
