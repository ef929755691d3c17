import type { VNode } from 'preact';
import type { Block } from '../../../client/index.ts';
import { amountsText } from '../../format/amounts.ts';
import { secondsOf } from '../../format/time.ts';
import { numberText } from '../../format/words.ts';
import { StatusBadge } from '../../parts/badge.tsx';
import { Button, LinkButton } from '../../parts/button.tsx';
import { href } from '../../state/router.ts';
import { canChange } from '../geometry/plan.ts';
import { editOf, type Scene, type Selection } from '../scene.ts';
import { blockTitle, periodText } from '../words.ts';

const MOST_LISTED = 50;

function holderText({ kind, project, user, lease }: Block): string {
  if (kind === 'maintenance') return 'Nothing can be booked here then';
  const holder = project === undefined ? 'Another project' : user ? `${user}, ${project}` : project;
  return kind === 'job' && !lease ? `${holder}. It gives way to a lease, so this time can be booked` : holder;
}

function BlockDetails({
  scene,
  selection: { row, piece, line },
  block,
}: DetailsProps & { block: Block }): VNode {
  const { kind, id, status, degraded, resources } = block;
  const period = { start: secondsOf(block.start), end: block.end === null ? Infinity : secondsOf(block.end) };
  const edit = editOf({ ...piece, ...period, blocks: [block] }, line);
  const isWhole = piece.blocks.length === 1 && !piece.isSlice;
  return (
    <li class="timeline-panel">
      <div>
        <p class="row">
          <strong>{blockTitle(block)}</strong>
          {status && <StatusBadge status={status} />}
          {degraded && <StatusBadge status="degraded" />}
          <span class="muted small">{holderText(block)}</span>
        </p>
        <p class="small">
          {periodText(period, scene.zone)} · {isWhole ? 'all' : amountsText(resources)} of {row.name}
        </p>
      </div>
      <div class="row">
        {edit && (canChange(edit, 'body') || canChange(edit, 'end')) && (
          <Button isSmall onClick={() => scene.draw(edit)}>
            {edit.hasStarted ? 'Change its end' : 'Move or resize'}
          </Button>
        )}
        {id && kind !== 'maintenance' && (
          <LinkButton isSmall href={href([`${kind}s`, id])}>
            Open the {kind}
          </LinkButton>
        )}
      </div>
    </li>
  );
}

interface DetailsProps {
  readonly scene: Scene;
  readonly selection: Selection;
}

/** The blocks of the selected piece, one's own first. */
export function Details({ scene, selection }: DetailsProps): VNode {
  const blocks = selection.piece.blocks.toSorted((a, b) => Number(!a.id) - Number(!b.id));
  return (
    <section class="timeline-details" aria-label="Details">
      <ul tabIndex={blocks.length > 1 ? 0 : undefined}>
        {blocks.slice(0, MOST_LISTED).map((block, index) => (
          <BlockDetails key={block.id ?? index} scene={scene} selection={selection} block={block} />
        ))}
        {blocks.length > MOST_LISTED && (
          <li class="muted small">
            And {numberText(blocks.length - MOST_LISTED)} more. Zoom in to see fewer.
          </li>
        )}
      </ul>
      <Button
        kind="quiet"
        isSmall
        icon="close"
        aria-label="Close the details"
        onClick={() => scene.select()}
      />
    </section>
  );
}
