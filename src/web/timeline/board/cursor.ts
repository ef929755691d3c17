import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { numberText } from '../../format/words.ts';
import { now } from '../../state/now.ts';
import { LINE_PIXELS } from '../geometry/lines.ts';
import { clamp, overlap } from '../geometry/period.ts';
import { type Keyboard, pieceUnder } from '../input/keys.ts';
import { type Cursor, rowAt, type Scene } from '../scene.ts';
import { groupTitle, pieceText } from '../words.ts';
import { closureOf } from './row.tsx';
import { scrollToLine } from './scrolling.ts';

/** The cursor starts at now, and goes to what is selected. When the view is moved from under it, it comes along. */
export function useCursor(
  { view, lines, selection }: Scene,
  scroller: RefObject<HTMLElement | null>,
  first: number,
  last: number,
): Omit<Keyboard, 'scene'> {
  const [stored, setStored] = useState<Cursor>(() => ({ line: 0, time: now() }));
  useLayoutEffect(() => {
    if (!selection) return;
    const { line, piece } = selection;
    setStored({ line, time: Math.max(piece.start, view.start), key: piece.key });
  }, [selection?.line, selection?.piece.key]);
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

/** What is under the cursor, for a screen reader. */
export function cursorText(scene: Scene, cursor: Cursor): string {
  const line = scene.lines.at(cursor.line);
  if (line && 'section' in line) {
    const { section } = line;
    return `${groupTitle(section, scene.groupBy ?? '')}, ${numberText(section.providers)}, ${section.isOpen ? 'open' : 'folded'}`;
  }
  const [row, piece] = [rowAt(scene, cursor.line), pieceUnder(scene, cursor)];
  if (!row) return '';
  if (piece) return pieceText(piece, row.name, scene.zone);
  const closure = closureOf(row);
  const state =
    closure && overlap(closure, { start: cursor.time, end: cursor.time + 1 }) ? closure.reason : 'Free';
  return `${state}: ${row.name}, ${scene.zone.dayAndTime(cursor.time)}`;
}
