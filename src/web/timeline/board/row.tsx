import './piece.css';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { amountsText } from '../../format/amounts.ts';
import { secondsOf } from '../../format/time.ts';
import { capitalised } from '../../format/words.ts';
import { overlap, type Period, placeOf } from '../geometry/period.ts';
import type { Piece, Row } from '../geometry/pieces.ts';
import { canChange, type Plan } from '../geometry/plan.ts';
import { editOf, type Scene, secondsPerPixel } from '../scene.ts';
import { headlineAmount, pieceLabel, pieceText, pieceTitle } from '../words.ts';

const LABEL = { marginPixels: 14, letterPixels: 7, nameLetters: 5 };

/** A name may be cut short. A word such as "Booked" is shown whole, or not at all. */
function hasRoomForLabel(scene: Scene, piece: Piece): boolean {
  const letters = Math.min(pieceTitle(piece).length, piece.blocks[0].name ? LABEL.nameLetters : Infinity);
  const seconds = Math.min(piece.end, scene.view.end) - Math.max(piece.start, scene.view.start);
  return seconds / secondsPerPixel(scene) >= LABEL.marginPixels + letters * LABEL.letterPixels;
}

/** The edges that can be dragged, where they are in sight. */
export function Handles({ plan, view }: { plan: Plan; view: Period }): VNode {
  return (
    <>
      {canChange(plan, 'start') && plan.start >= view.start && (
        <span class="timeline-handle" data-part="start" />
      )}
      {canChange(plan, 'end') && plan.end <= view.end && <span class="timeline-handle" data-part="end" />}
    </>
  );
}

function PieceView({ scene, row, piece, line }: RowProps & { piece: Piece }): VNode {
  const { view, plan, selection } = scene;
  const [block] = piece.blocks;
  const edit = editOf(piece, line);
  const text = useMemo(() => pieceText(piece, row.name, scene.zone), [piece, scene.zone]);
  // A lease with an id is selected on all of its rows.
  const isSelected =
    selection?.piece.key === piece.key && (block.id !== undefined || selection.row.name === row.name);
  return (
    <button
      type="button"
      tabIndex={-1}
      class={`timeline-piece look-${piece.look}`}
      style={{ ...placeOf(view, piece), '--top': piece.top, '--height': piece.height }}
      title={text}
      aria-label={text}
      aria-current={isSelected}
      data-key={piece.key}
      data-state={block.degraded ? 'degraded' : block.status}
      data-movable={edit && canChange(edit, 'body') ? '' : undefined}
      data-leaving={plan?.kind === 'edit' && plan.id === piece.key ? '' : undefined}
      onClick={() => scene.select(row, piece)}
    >
      {hasRoomForLabel(scene, piece) && <span>{pieceLabel(piece)}</span>}
      {edit && <Handles plan={edit} view={view} />}
    </button>
  );
}

/** The time in which a provider takes no lease of the reader's, and why. */
export function closureOf({ status, openUntil }: Row): (Period & { reason: string }) | undefined {
  if (status !== 'up') return { start: -Infinity, end: Infinity, reason: capitalised(status) };
  return openUntil
    ? { start: secondsOf(openUntil), end: Infinity, reason: 'Kept for another project' }
    : undefined;
}

interface RowProps {
  readonly scene: Scene;
  readonly row: Row;
  readonly line: number;
}

export function RowView({ scene, row, line }: RowProps): VNode {
  const { view, plan, selection } = scene;
  // Scrolling and dragging draw the board again, and leave most rows as they are.
  return useMemo(() => {
    const closure = closureOf(row);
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
            <div class="timeline-closure look-closed" style={placeOf(view, closure)}>
              <span>{closure.reason}</span>
            </div>
          )}
          {row.pieces
            .filter((piece) => overlap(piece, view))
            .map((piece) => (
              <PieceView key={piece.key} scene={scene} row={row} piece={piece} line={line} />
            ))}
        </div>
      </>
    );
  }, [row, line, view, scene.zone, scene.widthPixels, selection?.piece, plan?.kind === 'edit' && plan.id]);
}
