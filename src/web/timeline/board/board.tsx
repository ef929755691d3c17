// The board is the timeline's main area: the chart, the axis and the scrolling rows.
import type { ComponentChildren, RefObject, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Icon } from '../../components/icon.tsx';
import { setQuery, useRoute } from '../../state/router.ts';
import type { ForecastState } from '../drafts/forecast.ts';
import { rowsOf } from '../drafts/requests.ts';
import type { Row } from '../geometry/bars.ts';
import { LINE_PIXELS } from '../geometry/lines.ts';
import { paddedPeriod } from '../geometry/viewport.ts';
import { handleKey } from '../input/keys.ts';
import { PointerGestures } from '../input/pointer.ts';
import type { TimelineState } from '../state.ts';
import { groupTitle } from '../text.ts';
import { Axis, Backdrop, useScale } from './axis.tsx';
import { FreeCapacityChart } from './chart.tsx';
import { cursorText, useCursor } from './cursor.ts';
import { LineView } from './line.tsx';
import { useResizeObserver, useVisibleLines } from './scrolling.ts';

/** Folds or opens every group, and names the group whose heading has scrolled away. */
function FoldControls({
  timeline: { lines, groupBy },
  firstLine,
}: {
  timeline: TimelineState;
  firstLine: number;
}): VNode {
  const areClosed = useRoute().query.get('closed') === '*';
  const section = lines.sectionAt(firstLine);
  return (
    <div class="timeline-corner timeline-folding">
      {groupBy !== undefined && section && (
        <>
          <button
            type="button"
            onClick={() => setQuery({ closed: areClosed ? null : '*', open: null, row: null })}
          >
            <Icon name={areClosed ? 'right' : 'down'} size={14} />
            {areClosed ? 'Open all' : 'Fold all'}
          </button>
          {section.firstLine < firstLine && <strong>{groupTitle(section, groupBy)}</strong>}
        </>
      )}
    </div>
  );
}

/** The number of lines beyond the visible ones that are rendered, and the number that are loaded. */
const SPARE_LINES = { drawn: 5, loaded: 16 };

interface BoardProps {
  readonly timeline: TimelineState;
  readonly where: string;
  readonly forecastState: ForecastState;
  readonly scroller: RefObject<HTMLDivElement | null>;
  readonly onWidth: (pixels: number) => void;
  /** Shown in place of the rows. */
  readonly children?: ComponentChildren;
}

function draftRowTest(timeline: TimelineState): (row: Row) => boolean {
  const { draft } = timeline;
  if (draft?.kind === 'edit' && draft.move) return ({ name }) => name === draft.move?.to;
  if (draft?.kind === 'edit')
    return ({ bars }) => bars.some(({ blocks }) => blocks.some(({ id }) => id === draft.id));
  const rows = new Set(draft && rowsOf(draft, timeline));
  return (row) => rows.has(row);
}

/** Requests the visible rows first, then those near them, and then all that a booking draft covers. */
function requestRows({ lines, rows, view, draft }: TimelineState, first: number, last: number): void {
  const spanned =
    draft?.kind === 'booking'
      ? lines.between(Math.min(draft.line, draft.lastLine), Math.max(draft.line, draft.lastLine))
      : [];
  const near = [
    ...lines.between(first, last),
    ...lines.between(first - SPARE_LINES.loaded, last + SPARE_LINES.loaded),
    ...spanned,
  ];
  // Before the groups are known, the first rows are the best guess.
  rows.request(
    lines.count === 0 ? [0] : near.flatMap((line) => ('offset' in line ? line.offset : [])),
    paddedPeriod(view),
  );
}

/** Renders the board. Only the lines in or near the viewport are in the DOM. */
export function Board({ timeline, where, forecastState, scroller, onWidth, children }: BoardProps): VNode {
  const [board, ruler] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const latest = useRef(timeline);
  latest.current = timeline;
  const scale = useScale(timeline);
  const [first, last] = useVisibleLines(scroller, timeline.lines.count > 0);
  const { cursor, moveTo } = useCursor(timeline, scroller, first, last);
  // After a click, `:focus-visible` stays off even when keys are used, so the board tracks that itself.
  const [usesKeyboard, setUsesKeyboard] = useState(false);
  const hasDraft = draftRowTest(timeline);
  useResizeObserver(ruler, ({ width }) => onWidth(Math.max(1, width)));
  useLayoutEffect(() => requestRows(timeline, first, last));
  useLayoutEffect(
    () =>
      new PointerGestures(
        board.current as HTMLElement,
        scroller.current as HTMLElement,
        () => latest.current,
      ).listen(),
    [],
  );
  // The focus stays on the container, because a focused bar could scroll away and be removed from the DOM.
  const keepFocus = (event: MouseEvent): void => {
    if (event.target === event.currentTarget) return;
    event.preventDefault();
    setUsesKeyboard(false);
    scroller.current?.focus({ preventScroll: true, focusVisible: false } as FocusOptions);
  };
  return (
    <div ref={board} class="timeline-board">
      <Backdrop timeline={timeline} scale={scale} />
      <div class="timeline-head">
        <FreeCapacityChart timeline={timeline} where={where} />
        <div class="timeline-band">
          <FoldControls timeline={timeline} firstLine={first} />
          <div ref={ruler}>
            <Axis timeline={timeline} scale={scale} />
          </div>
        </div>
      </div>
      <div
        ref={scroller}
        class="timeline-rows"
        role="application"
        aria-label="Hosts against time"
        aria-describedby="timeline-keys"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: an application is worked by its own keys
        tabIndex={0}
        data-keyed={usesKeyboard || undefined}
        onKeyDown={(event) => handleKey(event, { timeline, cursor, moveTo }) && setUsesKeyboard(true)}
        onMouseDown={keepFocus}
      >
        <div style={{ height: `${timeline.lines.count * LINE_PIXELS}px` }}>
          {timeline.lines.between(first - SPARE_LINES.drawn, last + SPARE_LINES.drawn).map((line) => (
            <LineView
              key={line.index}
              timeline={timeline}
              line={line}
              hasDraft={hasDraft}
              forecastState={forecastState}
              cursor={line.index === cursor.line ? cursor : undefined}
            />
          ))}
        </div>
      </div>
      {children && <div class="timeline-placeholder">{children}</div>}
      <p class="visually-hidden" aria-live="polite">
        {document.activeElement === scroller.current && !timeline.draft && cursorText(timeline, cursor)}
      </p>
    </div>
  );
}
