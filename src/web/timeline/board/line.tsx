import type { VNode } from 'preact';
import { numberText } from '../../format/words.ts';
import { Icon } from '../../parts/icon.tsx';
import { stepped } from '../geometry/grid.ts';
import { LINE_PIXELS, type Line, type Section } from '../geometry/lines.ts';
import { overlap, placeOf } from '../geometry/period.ts';
import type { Row } from '../geometry/pieces.ts';
import type { Plan } from '../geometry/plan.ts';
import { pieceUnder } from '../input/keys.ts';
import { toneOf, type Verdict } from '../planning/forecast.ts';
import { type Cursor, gridOn, type Scene, STEP_PIXELS } from '../scene.ts';
import { groupTitle } from '../words.ts';
import { Handles, RowView } from './row.tsx';

const MARKS = { neutral: undefined, good: ['check', 'Fits'], bad: ['alert', 'Does not fit'] } as const;

function Heading({ scene, section }: { scene: Scene; section: Section }): VNode {
  return (
    <button
      type="button"
      tabIndex={-1}
      class="timeline-heading"
      aria-expanded={section.isOpen}
      onClick={() => scene.toggle(section)}
    >
      <Icon name={section.isOpen ? 'down' : 'right'} size={16} />
      <strong>{groupTitle(section, scene.groupBy ?? '')}</strong>
      <span class="muted">{numberText(section.providers)}</span>
    </button>
  );
}

function Outline({
  scene: { view, isHeld },
  plan,
  verdict,
}: {
  scene: Scene;
  plan: Plan;
  verdict: Verdict;
}): VNode {
  const tone = toneOf(verdict);
  const mark = MARKS[tone];
  return (
    <div class={`timeline-outline tone-${tone}`} style={placeOf(view, plan)}>
      {mark && (
        <span>
          <Icon name={mark[0]} size={14} />
          {mark[1]}
        </span>
      )}
      {!isHeld && <Handles plan={plan} view={view} />}
    </div>
  );
}

function CursorMark({ scene, cursor }: { scene: Scene; cursor: Cursor }): VNode {
  const piece = pieceUnder(scene, cursor);
  const step = {
    start: cursor.time,
    end: stepped(gridOn(scene, cursor.line, STEP_PIXELS.key), cursor.time, 1),
  };
  return (
    <div
      class="timeline-cursor"
      style={{ ...placeOf(scene.view, step), '--top': piece?.top ?? 0, '--height': piece?.height ?? 1 }}
    />
  );
}

interface LineProps {
  readonly scene: Scene;
  readonly line: Line;
  readonly isPlanned: (row: Row) => boolean;
  readonly verdict: Verdict;
  /** Only if it is on this line. */
  readonly cursor: Cursor | undefined;
}

/** A heading, a row, or the place of a row that has not arrived. */
export function LineView({ scene, line, isPlanned, verdict, cursor }: LineProps): VNode {
  const { plan, view } = scene;
  const row = 'offset' in line ? scene.rows.at(line.offset) : undefined;
  const outline = row && plan && isPlanned(row) && overlap(plan, view) && (
    <Outline scene={scene} plan={plan} verdict={verdict} />
  );
  const mark = row && cursor && !plan && <CursorMark scene={scene} cursor={cursor} />;
  return (
    <div
      class="timeline-band timeline-line"
      style={{ top: `${line.index * LINE_PIXELS}px`, height: `${LINE_PIXELS}px` }}
      data-provider={row?.name}
      data-current={cursor && ''}
    >
      {'section' in line ? (
        <Heading scene={scene} section={line.section} />
      ) : row ? (
        <RowView scene={scene} row={row} line={line.index} />
      ) : (
        <div class="timeline-name timeline-awaited" />
      )}
      {(outline || mark) && <div class="timeline-track timeline-overlay">{outline || mark}</div>}
    </div>
  );
}
