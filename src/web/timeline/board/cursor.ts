import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { numberText } from '../../format/text.ts';
import { now } from '../../state/clock.ts';
import { LINE_PIXELS } from '../geometry/lines.ts';
import { clamp, overlap } from '../geometry/viewport.ts';
import { barUnder, type KeyboardContext } from '../input/keys.ts';
import { type Cursor, rowAt, type TimelineState } from '../state.ts';
import { barText, groupTitle } from '../text.ts';
import { closedPeriod } from './line.tsx';
import { scrollToLine } from './scrolling.ts';

/** The keyboard's cursor starts at now, jumps to the selected bar, and always stays in view. */
export function useCursor(
  { view, lines, selection }: TimelineState,
  scroller: RefObject<HTMLElement | null>,
  first: number,
  last: number,
): Omit<KeyboardContext, 'timeline'> {
  const [stored, setStored] = useState<Cursor>(() => ({ line: 0, time: now() }));
  useLayoutEffect(() => {
    if (!selection) return;
    const { line, bar } = selection;
    setStored({ line, time: Math.max(bar.start, view.start), key: bar.key });
  }, [selection?.line, selection?.bar.key]);
  const top = (scroller.current && Math.floor(scroller.current.scrollTop / LINE_PIXELS)) ?? first;
  const line = Math.min(clamp(stored.line, top, top + last - first), lines.count - 1);
  const time = stored.time >= view.start && stored.time < view.end ? stored.time : view.start;
  return {
    cursor: line === stored.line && time === stored.time ? stored : { line, time },
    moveTo(cursor) {
      if (scroller.current) scrollToLine(scroller.current, cursor.line);
      setStored(cursor);
    },
  };
}

/** Describes what is under the cursor, for a screen reader. */
export function cursorText(timeline: TimelineState, cursor: Cursor): string {
  const line = timeline.lines.at(cursor.line);
  if (line && 'section' in line) {
    const { section } = line;
    return `${groupTitle(section, timeline.groupBy ?? '')}, ${numberText(section.providers)}, ${section.isOpen ? 'open' : 'folded'}`;
  }
  const [row, bar] = [rowAt(timeline, cursor.line), barUnder(timeline, cursor)];
  if (!row) return '';
  if (bar) return barText(bar, row.name, timeline.zone);
  const closure = closedPeriod(row);
  const state =
    closure && overlap(closure, { start: cursor.time, end: cursor.time + 1 }) ? closure.reason : 'Free';
  return `${state}: ${row.name}, ${timeline.zone.dayAndTime(cursor.time)}`;
}
