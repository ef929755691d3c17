// The time axis, and the grid lines and shading behind the rows.
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Period } from '../../format/time.ts';
import { useNow } from '../../state/clock.ts';
import { type Mark, type Scale, scaleOf } from '../geometry/axis-scale.ts';
import { fractionOf, overlap, paddedPeriod, positionStyle } from '../geometry/viewport.ts';
import { secondsPerPixel, type TimelineState } from '../state.ts';

/** The estimated width of a letter. The sticky tier is bold. */
const PIXELS_PER_LETTER = { plain: 6.5, bold: 8 };

export function useScale(timeline: TimelineState): Scale {
  const { start, end } = paddedPeriod(timeline.view);
  const density = secondsPerPixel(timeline);
  return useMemo(() => scaleOf(timeline.zone, { start, end }, density), [timeline.zone, start, end, density]);
}

function within<T extends Period>(view: Period, periods: readonly T[]): T[] {
  return periods.filter((period) => overlap(period, view));
}

interface ScaleProps {
  readonly timeline: TimelineState;
  readonly scale: Scale;
}

/**
 * One row of labels on the axis. A label that the edge of the view would cut is hidden. Unless the tier
 * `sticks`, a label is also hidden once its tick is out of view.
 */
function Tier(props: { timeline: TimelineState; marks: readonly Mark[]; sticks: boolean }): VNode {
  const { timeline, marks, sticks } = props;
  const { view } = timeline;
  const isLegible = ({ start, end, label }: Mark): boolean => {
    if (start < view.start && !sticks) return false;
    const pixels = (Math.min(end, view.end) - Math.max(start, view.start)) / secondsPerPixel(timeline);
    return (
      (start >= view.start && end <= view.end) ||
      pixels >= label.length * PIXELS_PER_LETTER[sticks ? 'bold' : 'plain']
    );
  };
  return (
    <div class="timeline-tier">
      {within(view, marks).map((mark) => (
        <span key={mark.start} style={positionStyle(view, mark)}>
          {isLegible(mark) && mark.label}
        </span>
      ))}
    </div>
  );
}

export function Axis({ timeline, scale }: ScaleProps): VNode {
  return (
    <div class="timeline-track timeline-axis">
      <Tier timeline={timeline} marks={scale.coarse} sticks />
      <Tier timeline={timeline} marks={scale.fine} sticks={false} />
    </div>
  );
}

/** Draws the weekends, the past and the grid behind the chart and the rows, and the "now" line over them. */
export function Backdrop({ timeline: { view, widthPixels }, scale }: ScaleProps): VNode {
  const now = useNow(10);
  const size = { width: `${widthPixels}px` };
  const ticks = (marks: readonly Mark[], name: string): VNode[] =>
    marks
      .filter(({ start }) => start > view.start && start < view.end)
      .map(({ start }) => (
        <div key={name + start} class={name} style={{ left: `${fractionOf(view, start) * 100}%` }} />
      ));
  return (
    <>
      <div class="timeline-backdrop" style={size}>
        {within(view, scale.weekend).map((day) => (
          <div key={day.start} class="timeline-weekend" style={positionStyle(view, day)} />
        ))}
        <div class="timeline-past" style={positionStyle(view, { start: -Infinity, end: now })} />
        {ticks(scale.fine, 'timeline-tick')}
        {ticks(scale.coarse, 'timeline-tick timeline-tick-coarse')}
      </div>
      {now >= view.start && now < view.end && (
        <div class="timeline-backdrop timeline-front" style={size}>
          <div class="timeline-now" style={{ left: `${fractionOf(view, now) * 100}%` }} />
        </div>
      )}
    </>
  );
}
