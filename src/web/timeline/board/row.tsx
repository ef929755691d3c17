// Renders one provider's row and its bars.

import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { amountsText } from '../../format/amounts.ts';
import { capitalised } from '../../format/text.ts';
import { type Period, secondsOf } from '../../format/time.ts';
import type { Bar, Row } from '../geometry/bars.ts';
import { canChange, type Draft } from '../geometry/draft.ts';
import { overlap, positionStyle } from '../geometry/viewport.ts';
import { editDraftOf, secondsPerPixel, type TimelineState } from '../state.ts';
import { barLabel, barText, barTitle, headlineAmount } from '../text.ts';

const LABEL = { marginPixels: 14, letterPixels: 7, nameLetters: 5 };

/**
 * Tells whether a bar is wide enough for its label. A name may be cut short, but a word such as "Booked" must
 * fit whole.
 */
function hasRoomForLabel(timeline: TimelineState, bar: Bar): boolean {
  const letters = Math.min(barTitle(bar).length, bar.blocks[0].name ? LABEL.nameLetters : Infinity);
  const seconds = Math.min(bar.end, timeline.view.end) - Math.max(bar.start, timeline.view.start);
  return seconds / secondsPerPixel(timeline) >= LABEL.marginPixels + letters * LABEL.letterPixels;
}

/** Renders a drag handle on each edge that is visible and can be changed. */
export function Handles({ draft, view }: { draft: Draft; view: Period }): VNode {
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

export function RowView({ timeline, row, line }: RowProps): VNode {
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
