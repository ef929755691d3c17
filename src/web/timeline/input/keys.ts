import { now } from '../../state/now.ts';
import { stepped } from '../geometry/grid.ts';
import { clamp } from '../geometry/period.ts';
import type { Piece } from '../geometry/pieces.ts';
import { canChange, type Plan } from '../geometry/plan.ts';
import { type Cursor, editOf, gridOn, rowAt, type Scene, STEP_PIXELS } from '../scene.ts';
import { atLength, bookingAt, nudge, reveal, stretch, zoomAfter } from './actions.ts';

const LINES_BY_KEY = new Map([
  ['ArrowUp', -1],
  ['ArrowDown', 1],
  ['PageUp', -10],
  ['PageDown', 10],
  ['Home', -Infinity],
  ['End', Infinity],
]);

export interface Keyboard {
  readonly scene: Scene;
  readonly cursor: Cursor;
  moveTo(cursor: Cursor): void;
}

/** What a key does, by its name. */
type Keys = Readonly<Record<string, () => unknown>>;

/** Lent time can be booked, so the cursor is on a job only if it was sent there. */
export function pieceUnder(scene: Scene, { line, time, key }: Cursor): Piece | undefined {
  const pieces = rowAt(scene, line)?.pieces ?? [];
  return (
    pieces.find((piece) => piece.key === key) ??
    pieces.find(({ look, start, end }) => look !== 'lent' && start <= time && time < end)
  );
}

function planKeys({ scene, cursor, moveTo }: Keyboard, plan: Plan, isShifted: boolean): Keys {
  const part = isShifted || !canChange(plan, 'body') ? 'end' : 'body';
  const stretchBy = (direction: 1 | -1): void =>
    moveTo({ ...cursor, line: stretch(scene, direction) ?? cursor.line });
  return {
    ArrowLeft: () => nudge(scene, part, -1),
    ArrowRight: () => nudge(scene, part, 1),
    ArrowUp: () => stretchBy(-1),
    ArrowDown: () => stretchBy(1),
    Enter: () => scene.drop(plan),
  };
}

function cursorKeys({ scene, cursor, moveTo }: Keyboard): Keys {
  const { line, time } = cursor;
  const [here, row, piece] = [scene.lines.at(line), rowAt(scene, line), pieceUnder(scene, cursor)];
  const goTo = (to: number, key?: string): void => {
    moveTo({ line, time: to, key });
    reveal(scene, to);
  };
  const step = (direction: 1 | -1): void =>
    goTo(stepped(gridOn(scene, line, STEP_PIXELS.key), time, direction));
  const visit = (direction: 1 | -1): void => {
    const pieces = row?.pieces ?? [];
    const beyond =
      direction > 0 ? pieces.find(({ end }) => end > time) : pieces.findLast(({ start }) => start <= time);
    const next = piece ? pieces[pieces.indexOf(piece) + direction] : beyond;
    if (next)
      goTo(next.end > scene.view.start ? Math.max(next.start, scene.view.start) : next.start, next.key);
  };
  const book = (): void => scene.draw(bookingAt(scene, line, time));
  const enter = (): void =>
    here && 'section' in here ? scene.toggle(here.section) : piece ? scene.select(row, piece) : book();
  const vertical = Array.from(LINES_BY_KEY, ([key, lines]) => [
    key,
    () => moveTo({ line: clamp(line + lines, 0, scene.lines.count - 1), time }),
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
    m: () => scene.draw(piece && editOf(piece, line)),
    t: () => goTo(now()),
  };
}

/** Does what a key means on the rows, and tells whether it meant anything. */
export function pressKey(event: KeyboardEvent, keyboard: Keyboard): boolean {
  if (event.ctrlKey || event.metaKey || event.altKey || keyboard.scene.isHeld) return false;
  const { scene, cursor } = keyboard;
  const { view, plan } = scene;
  const zoom = (direction: 1 | -1): void =>
    scene.show(atLength(view, zoomAfter(view, direction), plan?.start ?? cursor.time));
  const keys: Keys = {
    ...(plan ? planKeys(keyboard, plan, event.shiftKey) : cursorKeys(keyboard)),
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
