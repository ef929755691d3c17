import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Split } from '../../../client/index.ts';
import { classTitle, quantityText } from '../../format/amounts.ts';
import { capitalised } from '../../format/text.ts';
import { DAY, HOUR, secondsOf } from '../../format/time.ts';
import type { Zone } from '../../format/zone.ts';
import { useZone } from '../../state/preferences.ts';
import { type Bucket, gridLevels, meanText, partsIn, Scale, totalOf } from './chart-data.ts';

/** The margin on each side, in percent of the width, in which a label would be cut off. */
const MARGIN = 4;

interface ChartProps {
  readonly className: string;
  readonly buckets: readonly Bucket[];
  readonly now: string;
  /** The amounts that the legend shows until a bucket is chosen. */
  readonly present: Split;
  readonly tickSeconds: number;
}

function ticksOf(scale: Scale, tickSeconds: number, zone: Zone): { x: number; text: string }[] {
  const ticks = [];
  const offset = zone.offsetSeconds(scale.start);
  const first = Math.ceil((scale.start + offset) / tickSeconds) * tickSeconds;
  for (let local = first; local - offset < scale.end; local += tickSeconds) {
    const time = local - zone.offsetSeconds(local - offset);
    const text =
      local % DAY === 0 ? zone.format(time + HOUR, { day: 'numeric', month: 'short' }) : zone.time(time);
    ticks.push({ x: scale.x(time), text });
  }
  return ticks.filter(({ x }) => x > MARGIN && x < 100 - MARGIN);
}

/**
 * Charts leased, lent and idle capacity as stacked bands. An invisible slider covers them, so that a mouse, a
 * finger and the arrow keys can all choose a bucket.
 */
export function Chart({ className, buckets, now, present, tickSeconds }: ChartProps): VNode {
  const zone = useZone();
  const [chosen, choose] = useState<number>();
  const parts = partsIn([present, ...buckets]);
  const levels = gridLevels(Math.max(...buckets.map(totalOf)), className);
  const scale = new Scale(buckets, levels.at(-1) ?? 1);
  const indexAt = (time: number): number =>
    Math.max(
      0,
      buckets.findLastIndex(({ start }) => secondsOf(start) <= time),
    );
  const index = Math.min(chosen ?? indexAt(secondsOf(now) - 1), buckets.length - 1);
  const bucket = buckets[index] as Bucket;
  const when = zone.window(bucket.start, bucket.end);
  const point = ({ offsetX, currentTarget }: PointerEvent): void =>
    choose(
      indexAt(scale.start + (offsetX / (currentTarget as Element).clientWidth) * (scale.end - scale.start)),
    );
  return (
    <figure class="split-chart card">
      <figcaption class="row spread small">
        <span class="split-legend">
          {parts.map((part) => (
            <span key={part}>
              <i class={`split-${part}`} /> {capitalised(part)}{' '}
              <strong>{meanText(className, (chosen === undefined ? present : bucket)[part])}</strong>
            </span>
          ))}
        </span>
        <span class="muted">{chosen === undefined ? 'At present' : `On average, ${when}`}</span>
      </figcaption>
      <div class="split-plot">
        <div aria-hidden="true">
          {parts.map((part, order) => (
            <div
              key={part}
              class={`split-band split-${part}`}
              style={{ clipPath: scale.band(buckets, order) }}
            />
          ))}
          {levels.map((level) => (
            <div key={level} class="split-level" style={{ top: `${scale.y(level)}%` }}>
              <span>{quantityText(className, level)}</span>
            </div>
          ))}
          {ticksOf(scale, tickSeconds, zone).map(({ x, text }) => (
            <span key={x} class="split-tick" style={{ left: `${x}%` }}>
              {text}
            </span>
          ))}
          <div class="split-now" style={{ left: `${scale.x(now)}%` }}>
            <span>Now</span>
          </div>
          <div
            class="split-cursor"
            style={{ left: `${scale.x(bucket.start)}%`, right: `${100 - scale.x(bucket.end)}%` }}
          />
        </div>
        <input
          type="range"
          aria-label={`${classTitle(className)} over time`}
          aria-valuetext={`${when}: ${parts.map((part) => `${meanText(className, bucket[part])} ${part}`).join(', ')}`}
          max={buckets.length - 1}
          value={index}
          onInput={(event) => choose(event.currentTarget.valueAsNumber)}
          onPointerMove={point}
          onPointerDown={point}
          onPointerLeave={({ pointerType }) => pointerType === 'mouse' && choose(undefined)}
          onFocus={() => choose((last) => last ?? index)}
          onBlur={() => choose(undefined)}
        />
      </div>
    </figure>
  );
}
