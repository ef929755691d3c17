import './chart.css';
import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Calendar } from '../../../client/index.ts';
import { amountIn, amountText, classTitle, inClassOrder, quantityText } from '../../format/amounts.ts';
import { instantOf, secondsOf } from '../../format/time.ts';
import { Button } from '../../parts/button.tsx';
import { client } from '../../state/client.ts';
import { CALENDAR_CHANGES } from '../../state/live.ts';
import { type Load, useLoad } from '../../state/load.ts';
import { useNow } from '../../state/now.ts';
import { setQuery, useRoute } from '../../state/router.ts';
import { cellAt, stepFor } from '../geometry/boundaries.ts';
import { fractionOf, lengthOf, overlap, placeOf, surroundings, timeAt } from '../geometry/period.ts';
import { type Level, stairsPath } from '../geometry/stairs.ts';
import type { Scene } from '../scene.ts';

const MOST_BUCKETS = 180;

/** The calendar forgets leases that have ended, so the past is not charted. */
function useCalendar({ zone, view }: Scene, where: string, now: number): Load<Calendar> {
  const stepSeconds = stepFor(1, lengthOf(view) / MOST_BUCKETS);
  const around = surroundings(view);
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

/** What is free of hosts, or of one class, on the same axis as the rows. */
export function Chart({ scene, where }: { scene: Scene; where: string }): VNode {
  const { view, zone } = scene;
  const now = useNow();
  const { data, error, reload } = useCalendar(scene, where, now);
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
    setPointed((event.clientX - event.currentTarget.getBoundingClientRect().left) / scene.widthPixels);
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
            <path class="timeline-area" d={stairsPath(levels, view, capacity, true)} />
            <path class="timeline-stairs" d={stairsPath(levels, view, capacity, false)} />
          </svg>
        )}
        {now - view.start > lengthOf(view) / 2 && (
          <p class="timeline-bygone" style={placeOf(view, { start: view.start, end: now })}>
            Leases that have ended are not shown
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
