// Renders one line of the timeline, with the draft's outline or the cursor over it.

import type { VNode } from 'preact';
import { Icon } from '../../components/icon.tsx';
import { numberText } from '../../format/text.ts';
import { type ForecastState, toneOf } from '../drafts/forecast.ts';
import type { Row } from '../geometry/bars.ts';
import type { Draft } from '../geometry/draft.ts';
import { LINE_PIXELS, type Line, type Section } from '../geometry/lines.ts';
import { nextGridTime } from '../geometry/time-steps.ts';
import { overlap, positionStyle } from '../geometry/viewport.ts';
import { barUnder } from '../input/keys.ts';
import { type Cursor, STEP_PIXELS, snapGridOn, type TimelineState } from '../state.ts';
import { groupTitle } from '../text.ts';
import { Handles, RowView } from './row.tsx';

const MARKS = { neutral: undefined, good: ['check', 'Fits'], bad: ['alert', 'Does not fit'] } as const;

function Heading({ timeline, section }: { timeline: TimelineState; section: Section }): VNode {
  return (
    <button
      type="button"
      tabIndex={-1}
      class="timeline-heading"
      aria-expanded={section.isOpen}
      onClick={() => timeline.toggle(section)}
    >
      <Icon name={section.isOpen ? 'down' : 'right'} size={16} />
      <strong>{groupTitle(section, timeline.groupBy ?? '')}</strong>
      <span class="muted">{numberText(section.providers)}</span>
    </button>
  );
}

function Outline({
  timeline: { view, isLocked },
  draft,
  forecastState,
}: {
  timeline: TimelineState;
  draft: Draft;
  forecastState: ForecastState;
}): VNode {
  const tone = toneOf(forecastState);
  const mark = MARKS[tone];
  return (
    <div class={`timeline-outline tone-${tone}`} style={positionStyle(view, draft)}>
      {mark && (
        <span>
          <Icon name={mark[0]} size={14} />
          {mark[1]}
        </span>
      )}
      {!isLocked && <Handles draft={draft} view={view} />}
    </div>
  );
}

function CursorMark({ timeline, cursor }: { timeline: TimelineState; cursor: Cursor }): VNode {
  const bar = barUnder(timeline, cursor);
  const step = {
    start: cursor.time,
    end: nextGridTime(snapGridOn(timeline, cursor.line, STEP_PIXELS.key), cursor.time, 1),
  };
  return (
    <div
      class="timeline-cursor"
      style={{ ...positionStyle(timeline.view, step), '--top': bar?.top ?? 0, '--height': bar?.height ?? 1 }}
    />
  );
}

interface LineProps {
  readonly timeline: TimelineState;
  readonly line: Line;
  readonly hasDraft: (row: Row) => boolean;
  readonly forecastState: ForecastState;
  /** The cursor, if it is on this line. */
  readonly cursor: Cursor | undefined;
}

/** Renders a group's heading, a provider's row, or a placeholder for a row that is still loading. */
export function LineView({ timeline, line, hasDraft, forecastState, cursor }: LineProps): VNode {
  const { draft, view } = timeline;
  const row = 'offset' in line ? timeline.rows.at(line.offset) : undefined;
  const outline = row && draft && hasDraft(row) && overlap(draft, view) && (
    <Outline timeline={timeline} draft={draft} forecastState={forecastState} />
  );
  const mark = row && cursor && !draft && <CursorMark timeline={timeline} cursor={cursor} />;
  return (
    <div
      class="timeline-band timeline-line"
      style={{ top: `${line.index * LINE_PIXELS}px`, height: `${LINE_PIXELS}px` }}
      data-provider={row?.name}
      data-current={cursor && ''}
    >
      {'section' in line ? (
        <Heading timeline={timeline} section={line.section} />
      ) : row ? (
        <RowView timeline={timeline} row={row} line={line.index} />
      ) : (
        <div class="timeline-name timeline-loading" />
      )}
      {(outline || mark) && <div class="timeline-track timeline-overlay">{outline || mark}</div>}
    </div>
  );
}
