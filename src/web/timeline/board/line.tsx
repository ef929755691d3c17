// Renders one line of the timeline: a heading, or a provider's row with its bars, the draft and the cursor.
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { Icon } from '../../components/icon.tsx';
import { amountsText } from '../../format/amounts.ts';
import { capitalised, numberText } from '../../format/text.ts';
import { type Period, secondsOf } from '../../format/time.ts';
import { now } from '../../state/clock.ts';
import { type ForecastState, toneOf } from '../drafts/forecast.ts';
import type { Bar, Row } from '../geometry/bars.ts';
import { canChange, type Draft } from '../geometry/draft.ts';
import { LINE_PIXELS, type Line, type Section } from '../geometry/lines.ts';
import { nextGridTime } from '../geometry/time-steps.ts';
import { overlap, positionStyle } from '../geometry/viewport.ts';
import { barUnder } from '../input/keys.ts';
import {
  type Cursor,
  editDraftOf,
  STEP_PIXELS,
  secondsPerPixel,
  snapGridOn,
  type TimelineState,
} from '../state.ts';
import { barLabel, barText, barTitle, groupTitle, headlineAmount } from '../text.ts';

const LABEL = { marginPixels: 14, letterPixels: 7, nameLetters: 5 };

/** A name may be cut short on a narrow bar, but a word such as "Booked" must fit whole. */
function hasRoomForLabel(timeline: TimelineState, bar: Bar): boolean {
  const letters = Math.min(barTitle(bar).length, bar.blocks[0].name ? LABEL.nameLetters : Infinity);
  const seconds = Math.min(bar.end, timeline.view.end) - Math.max(bar.start, timeline.view.start);
  return seconds / secondsPerPixel(timeline) >= LABEL.marginPixels + letters * LABEL.letterPixels;
}

/** Renders a drag handle on each edge that is visible and can be changed. */
function Handles({ draft, view }: { draft: Draft; view: Period }): VNode {
  return (
    <>
      {canChange(draft, 'start') && draft.start >= view.start && (
        <span class="timeline-handle" data-part="start" />
      )}
      {canChange(draft, 'end') && draft.end <= view.end && <span class="timeline-handle" data-part="end" />}
    </>
  );
}

function BarView({ timeline, row, bar, line }: RowProps & { bar: Bar }): VNode {
  const { view, draft, selection } = timeline;
  const [block] = bar.blocks;
  const edit = editDraftOf(bar, line);
  const text = useMemo(() => barText(bar, row.name, timeline.zone), [bar, timeline.zone]);
  // A lease with an id is selected on all of its rows.
  const isSelected =
    selection?.bar.key === bar.key && (block.id !== undefined || selection.row.name === row.name);
  return (
    <button
      type="button"
      tabIndex={-1}
      class={`timeline-bar look-${bar.look}`}
      style={{ ...positionStyle(view, bar), '--top': bar.top, '--height': bar.height }}
      title={text}
      aria-label={text}
      aria-current={isSelected}
      data-key={bar.key}
      data-state={block.degraded ? 'degraded' : block.status}
      data-past={(block.kind === 'lease' && bar.end <= now()) || undefined}
      data-movable={edit && canChange(edit, 'body') ? '' : undefined}
      data-leaving={draft?.kind === 'edit' && draft.id === bar.key ? '' : undefined}
      onClick={() => timeline.select(row, bar)}
    >
      {hasRoomForLabel(timeline, bar) && <span>{barLabel(bar)}</span>}
      {edit && <Handles draft={edit} view={view} />}
    </button>
  );
}

/** Returns the period in which a provider accepts no lease from this user, with the reason. */
export function closedPeriod({ status, openUntil }: Row): (Period & { reason: string }) | undefined {
  if (status !== 'up') return { start: -Infinity, end: Infinity, reason: capitalised(status) };
  return openUntil
    ? { start: secondsOf(openUntil), end: Infinity, reason: 'Kept for another project' }
    : undefined;
}

interface RowProps {
  readonly timeline: TimelineState;
  readonly row: Row;
  readonly line: number;
}

function RowView({ timeline, row, line }: RowProps): VNode {
  const { view, draft, selection } = timeline;
  // Scrolling and dragging render the board again but change few rows, so each row is memoised.
  return useMemo(() => {
    const closure = closedPeriod(row);
    return (
      <>
        <div class="timeline-name" title={`${row.name}: ${amountsText(row.resources)}`}>
          <span>
            <bdi>{row.name}</bdi>
          </span>
          <small data-status={row.status}>
            {row.status === 'up' ? headlineAmount(row) : capitalised(row.status)}
          </small>
        </div>
        <div class="timeline-track">
          {closure && overlap(closure, view) && (
            <div class="timeline-closure look-closed" style={positionStyle(view, closure)}>
              <span>{closure.reason}</span>
            </div>
          )}
          {row.bars
            .filter((bar) => overlap(bar, view))
            .map((bar) => (
              <BarView key={bar.key} timeline={timeline} row={row} bar={bar} line={line} />
            ))}
        </div>
      </>
    );
  }, [
    row,
    line,
    view,
    timeline.zone,
    timeline.widthPixels,
    selection?.bar,
    draft?.kind === 'edit' && draft.id,
  ]);
}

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
