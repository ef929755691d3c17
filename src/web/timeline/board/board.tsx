import './board.css';
import type { ComponentChildren, RefObject, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { LINE_PIXELS } from '../geometry/lines.ts';
import { surroundings } from '../geometry/period.ts';
import type { Row } from '../geometry/pieces.ts';
import { pressKey } from '../input/keys.ts';
import { Pointer } from '../input/pointer.ts';
import type { Verdict } from '../planning/forecast.ts';
import { rowsOf } from '../planning/requests.ts';
import type { Scene } from '../scene.ts';
import { Axis, Backdrop, useScale } from './axis.tsx';
import { Chart } from './chart.tsx';
import { Corner } from './corner.tsx';
import { cursorText, useCursor } from './cursor.ts';
import { LineView } from './line.tsx';
import { useResizing, useVisibleLines } from './scrolling.ts';

/** How many lines beyond those in sight are drawn, and how many are loaded. */
const SPARE_LINES = { drawn: 5, loaded: 16 };

interface BoardProps {
  readonly scene: Scene;
  readonly where: string;
  readonly verdict: Verdict;
  readonly scroller: RefObject<HTMLDivElement | null>;
  readonly onWidth: (pixels: number) => void;
  /** Shown in place of the rows. */
  readonly children?: ComponentChildren;
}

function plannedRows(scene: Scene): (row: Row) => boolean {
  const { plan } = scene;
  if (plan?.kind === 'edit')
    return ({ pieces }) => pieces.some(({ blocks }) => blocks.some(({ id }) => id === plan.id));
  const rows = new Set(plan && rowsOf(plan, scene));
  return (row) => rows.has(row);
}

/** Asks for the rows in sight, then for those near them, and for all that a booking spans. */
function wantRows({ lines, rows, view, plan }: Scene, first: number, last: number): void {
  const spanned =
    plan?.kind === 'booking'
      ? lines.between(Math.min(plan.line, plan.lastLine), Math.max(plan.line, plan.lastLine))
      : [];
  const near = [
    ...lines.between(first, last),
    ...lines.between(first - SPARE_LINES.loaded, last + SPARE_LINES.loaded),
    ...spanned,
  ];
  // Before the groups are known, the first rows are the best guess.
  rows.want(
    lines.count === 0 ? [0] : near.flatMap((line) => ('offset' in line ? line.offset : [])),
    surroundings(view),
  );
}

/** The chart, the axis and the rows. Only the lines in sight exist. */
export function Board({ scene, where, verdict, scroller, onWidth, children }: BoardProps): VNode {
  const [board, ruler] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const latest = useRef(scene);
  latest.current = scene;
  const scale = useScale(scene);
  const [first, last] = useVisibleLines(scroller, scene.lines.count > 0);
  const { cursor, moveTo } = useCursor(scene, scroller, first, last);
  // Focus that a click gave stays unseen even once keys are used, so `:focus-visible` is not enough.
  const [isKeyed, setKeyed] = useState(false);
  const isPlanned = plannedRows(scene);
  useResizing(ruler, ({ width }) => onWidth(Math.max(1, width)));
  useLayoutEffect(() => wantRows(scene, first, last));
  useLayoutEffect(
    () =>
      new Pointer(
        board.current as HTMLElement,
        scroller.current as HTMLElement,
        () => latest.current,
      ).listen(),
    [],
  );
  // The focus stays on the rows as a whole, because a piece that had it may scroll out of existence.
  const keepFocus = (event: MouseEvent): void => {
    if (event.target === event.currentTarget) return;
    event.preventDefault();
    setKeyed(false);
    scroller.current?.focus({ preventScroll: true, focusVisible: false } as FocusOptions);
  };
  return (
    <div ref={board} class="timeline-board">
      <Backdrop scene={scene} scale={scale} />
      <div class="timeline-head">
        <Chart scene={scene} where={where} />
        <div class="timeline-band">
          <Corner scene={scene} firstLine={first} />
          <div ref={ruler}>
            <Axis scene={scene} scale={scale} />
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
        data-keyed={isKeyed || undefined}
        onKeyDown={(event) => pressKey(event, { scene, cursor, moveTo }) && setKeyed(true)}
        onMouseDown={keepFocus}
      >
        <div style={{ height: `${scene.lines.count * LINE_PIXELS}px` }}>
          {scene.lines.between(first - SPARE_LINES.drawn, last + SPARE_LINES.drawn).map((line) => (
            <LineView
              key={line.index}
              scene={scene}
              line={line}
              isPlanned={isPlanned}
              verdict={verdict}
              cursor={line.index === cursor.line ? cursor : undefined}
            />
          ))}
        </div>
      </div>
      {children && <div class="timeline-instead">{children}</div>}
      <p class="visually-hidden" aria-live="polite">
        {document.activeElement === scroller.current && !scene.plan && cursorText(scene, cursor)}
      </p>
    </div>
  );
}
