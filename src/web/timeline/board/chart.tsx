// The chart of free capacity above the timeline's rows.
import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Calendar } from '../../../client/index.ts';
import { Button } from '../../components/button.tsx';
import { amountIn, amountText, classTitle, inClassOrder, quantityText } from '../../format/amounts.ts';
import { instantOf, secondsOf } from '../../format/time.ts';
import { client } from '../../state/client.ts';
import { useNow } from '../../state/clock.ts';
import { CALENDAR_CHANGES } from '../../state/event-stream.ts';
import { type Load, useLoad } from '../../state/load.ts';
import { setQuery, useRoute } from '../../state/router.ts';
import { cellAt, stepFor } from '../geometry/time-steps.ts';
import {
  fractionOf,
  type Level,
  lengthOf,
  overlap,
  paddedPeriod,
  positionStyle,
  stepChartPath,
  timeAt,
} from '../geometry/viewport.ts';
import type { TimelineState } from '../state.ts';

const MAX_BUCKETS = 180;

/** Loads free capacity from now on. Past time cannot be booked, so it is not charted. */
function useCalendar({ zone, view }: TimelineState, where: string, now: number): Load<Calendar> {
  const stepSeconds = stepFor(1, lengthOf(view) / MAX_BUCKETS);
  const around = paddedPeriod(view);
  const earliest = Math.max(around.start, now);
  const start = useMemo(() => cellAt(zone, earliest, stepSeconds).start, [zone, earliest, stepSeconds]);
  const end = Math.max(around.end, start + stepSeconds);
  const query = { where, from: instantOf(start), to: instantOf(end), step: `${stepSeconds}s` };
  return useLoad((signal) => client.calendar.get(query, { signal }), Object.values(query), CALENDAR_CHANGES);
}

function levelsOf({ slots }: Calendar, className: string, now: number): Level[] {
  return slots
    .map(({ start, end, free }) => ({
      start: Math.max(secondsOf(start), now),
      end: secondsOf(end),
      amount: amountIn(free, className),
    }))
    .filter(({ end }) => end > now);
}

/** Charts the free hosts, or the free amount of one class, on the same axis as the rows. */
export function FreeCapacityChart({ timeline, where }: { timeline: TimelineState; where: string }): VNode {
  const { view, zone } = timeline;
  const now = useNow();
  const { data, error, reload } = useCalendar(timeline, where, now);
  const [pointed, setPointed] = useState<number>();
  const classes = inClassOrder(Object.keys(data?.capacity ?? {})).filter(
    (name) => amountIn(data?.capacity ?? {}, name) > 0,
  );
  const asked = useRoute().query.get('chart');
  const className = classes.find((name) => name === asked) ?? classes[0] ?? 'hosts';
  const capacity = amountIn(data?.capacity ?? {}, className);
  const minute = now - (now % 60);
  const all = useMemo(() => (data ? levelsOf(data, className, minute) : []), [data, className, minute]);
  const levels = all.filter((level) => overlap(level, view));
  const least = quantityText(className, Math.min(capacity, ...levels.map(({ amount }) => amount)));
  const summary = levels.length > 0 ? `At least ${least} of ${quantityText(className, capacity)}` : '';
  const level = pointed === undefined ? undefined : levels.find(({ end }) => end > timeAt(view, pointed));
  const point = (event: PointerEvent & { currentTarget: Element }): void =>
    setPointed((event.clientX - event.currentTarget.getBoundingClientRect().left) / timeline.widthPixels);
  return (
    <div class="timeline-band timeline-chart">
      <div class="timeline-corner">
        <select
          aria-label="What to chart"
          class="input"
          value={className}
          onChange={(event) => setQuery({ chart: event.currentTarget.value })}
        >
          {(classes.length > 0 ? classes : [className]).map((name) => (
            <option key={name} value={name}>
              Free {classTitle(name).replace(/^.(?![A-Z])/, (first) => first.toLowerCase())}
            </option>
          ))}
        </select>
        <p>{summary}</p>
      </div>
      <div
        class="timeline-track"
        onPointerMove={point}
        onPointerDown={point}
        onPointerLeave={(event) => event.pointerType === 'touch' || setPointed(undefined)}
      >
        {levels.length > 0 && capacity > 0 && (
          <svg
            role="img"
            aria-label={`${classTitle(className)} free in this period: ${summary}`}
            viewBox="0 0 1000 100"
            preserveAspectRatio="none"
          >
            <path class="timeline-area" d={stepChartPath(levels, view, capacity, true)} />
            <path class="timeline-step-line" d={stepChartPath(levels, view, capacity, false)} />
          </svg>
        )}
        {now - view.start > lengthOf(view) / 2 && (
          <p class="timeline-past-note" style={positionStyle(view, { start: view.start, end: now })}>
            Free capacity is charted from now on
          </p>
        )}
        {level && (
          <p
            class="timeline-reading"
            style={{ '--at': `${Math.max(0, fractionOf(view, level.start)) * 100}%` }}
          >
            <strong>{amountText(className, level.amount)} free</strong> {zone.window(level.start, level.end)}
          </p>
        )}
        {error !== undefined && (
          <Button isSmall icon="alert" onClick={reload}>
            Load the chart again
          </Button>
        )}
      </div>
    </div>
  );
}
