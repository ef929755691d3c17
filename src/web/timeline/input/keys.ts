// The timeline's keyboard shortcuts.
import { now } from '../../state/clock.ts';
import type { Bar } from '../geometry/bars.ts';
import { canChange, type Draft } from '../geometry/draft.ts';
import { nextGridTime } from '../geometry/time-steps.ts';
import { clamp } from '../geometry/viewport.ts';
import { type Cursor, editDraftOf, rowAt, STEP_PIXELS, snapGridOn, type TimelineState } from '../state.ts';
import { bookingAt, nextZoomLength, nudge, nudgeHost, reveal, stretch, zoomTo } from './actions.ts';

const LINES_BY_KEY = new Map([
  ['ArrowUp', -1],
  ['ArrowDown', 1],
  ['PageUp', -10],
  ['PageDown', 10],
  ['Home', -Infinity],
  ['End', Infinity],
]);

export interface KeyboardContext {
  readonly timeline: TimelineState;
  readonly cursor: Cursor;
  moveTo(cursor: Cursor): void;
}

/** The handler of each key, by the key's name. */
type Keys = Readonly<Record<string, () => unknown>>;

/** Lent time can be booked, so a job's bar counts only if the cursor was moved to that very bar. */
export function barUnder(timeline: TimelineState, { line, time, key }: Cursor): Bar | undefined {
  const bars = rowAt(timeline, line)?.bars ?? [];
  return (
    bars.find((bar) => bar.key === key) ??
    bars.find(({ look, start, end }) => look !== 'lent' && start <= time && time < end)
  );
}

function draftKeys({ timeline, cursor, moveTo }: KeyboardContext, draft: Draft, isShifted: boolean): Keys {
  const part = isShifted || !canChange(draft, 'body') ? 'end' : 'body';
  const stretchBy = (direction: 1 | -1): void =>
    moveTo({
      ...cursor,
      line:
        draft.kind === 'edit'
          ? nudgeHost(timeline, draft, direction)
          : (stretch(timeline, direction) ?? cursor.line),
    });
  return {
    ArrowLeft: () => nudge(timeline, part, -1),
    ArrowRight: () => nudge(timeline, part, 1),
    ArrowUp: () => stretchBy(-1),
    ArrowDown: () => stretchBy(1),
    Enter: () => timeline.submitDraft(draft),
  };
}

function cursorKeys({ timeline, cursor, moveTo }: KeyboardContext): Keys {
  const { line, time } = cursor;
  const [here, row, bar] = [timeline.lines.at(line), rowAt(timeline, line), barUnder(timeline, cursor)];
  const goTo = (to: number, key?: string): void => {
    moveTo({ line, time: to, key });
    reveal(timeline, to);
  };
  const step = (direction: 1 | -1): void =>
    goTo(nextGridTime(snapGridOn(timeline, line, STEP_PIXELS.key), time, direction));
  const visit = (direction: 1 | -1): void => {
    const bars = row?.bars ?? [];
    const beyond =
      direction > 0 ? bars.find(({ end }) => end > time) : bars.findLast(({ start }) => start <= time);
    const next = bar ? bars[bars.indexOf(bar) + direction] : beyond;
    if (next)
      goTo(next.end > timeline.view.start ? Math.max(next.start, timeline.view.start) : next.start, next.key);
  };
  const book = (): void => timeline.setDraft(bookingAt(timeline, line, time));
  const enter = (): void =>
    here && 'section' in here ? timeline.toggle(here.section) : bar ? timeline.select(row, bar) : book();
  const vertical = Array.from(LINES_BY_KEY, ([key, lines]) => [
    key,
    () => moveTo({ line: clamp(line + lines, 0, timeline.lines.count - 1), time }),
  ]);
  return {
    ...Object.fromEntries(vertical),
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    Enter: enter,
    ' ': enter,
    n: () => visit(1),
    p: () => visit(-1),
    b: book,
    m: () => timeline.setDraft(bar && editDraftOf(bar, line)),
    t: () => goTo(now()),
  };
}

/** Handles a key press on the rows, and returns whether the key is a shortcut. */
export function handleKey(event: KeyboardEvent, keyboard: KeyboardContext): boolean {
  if (event.ctrlKey || event.metaKey || event.altKey || keyboard.timeline.isLocked) return false;
  const { timeline, cursor } = keyboard;
  const { view, draft } = timeline;
  const zoom = (direction: 1 | -1): void =>
    timeline.show(zoomTo(view, nextZoomLength(view, direction), draft?.start ?? cursor.time));
  const keys: Keys = {
    ...(draft ? draftKeys(keyboard, draft, event.shiftKey) : cursorKeys(keyboard)),
    '+': () => zoom(-1),
    '=': () => zoom(-1),
    '-': () => zoom(1),
  };
  const act = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (!act) return false;
  event.preventDefault();
  act();
  return true;
}
