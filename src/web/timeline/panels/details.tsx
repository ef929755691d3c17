// The panel below the timeline while a bar is selected.
import type { VNode } from 'preact';
import type { Block } from '../../../client/index.ts';
import { Button, LinkButton } from '../../components/button.tsx';
import { StatusBadge } from '../../components/indicators.tsx';
import { amountsText } from '../../format/amounts.ts';
import { numberText } from '../../format/text.ts';
import { href } from '../../state/router.ts';
import { blockPeriod } from '../geometry/bars.ts';
import { canChange } from '../geometry/draft.ts';
import { editDraftOf, type Selection, type TimelineState } from '../state.ts';
import { blockTitle, periodText } from '../text.ts';

const MAX_LISTED = 50;

function blockHolderText({ kind, project, user, lease }: Block): string {
  if (kind === 'maintenance') return 'Nothing can be booked here then';
  const holder = project === undefined ? 'Another project' : user ? `${user}, ${project}` : project;
  return kind === 'job' && !lease ? `${holder}. It gives way to a lease, so this time can be booked` : holder;
}

function BlockDetails({
  timeline,
  selection: { row, bar, line },
  block,
}: DetailsPanelProps & { block: Block }): VNode {
  const { kind, id, status, degraded, resources } = block;
  const period = blockPeriod(block);
  const edit = editDraftOf({ ...bar, ...period, blocks: [block] }, line);
  const isWhole = bar.blocks.length === 1 && !bar.isSlice;
  return (
    <li class="timeline-panel">
      <div>
        <p class="row">
          <strong>{blockTitle(block)}</strong>
          {status && <StatusBadge status={status} />}
          {degraded && <StatusBadge status="degraded" />}
          <span class="muted small">{blockHolderText(block)}</span>
        </p>
        <p class="small">
          {periodText(period, timeline.zone)} · {isWhole ? 'all' : amountsText(resources)} of {row.name}
        </p>
      </div>
      <div class="row">
        {edit && (canChange(edit, 'body') || canChange(edit, 'end')) && (
          <Button isSmall onClick={() => timeline.setDraft(edit)}>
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

interface DetailsPanelProps {
  readonly timeline: TimelineState;
  readonly selection: Selection;
}

/** Lists the blocks of the selected bar. Those that the user can open come first. */
export function DetailsPanel({ timeline, selection }: DetailsPanelProps): VNode {
  const blocks = selection.bar.blocks.toSorted((a, b) => Number(!a.id) - Number(!b.id));
  return (
    <section class="timeline-details" aria-label="Details">
      <ul tabIndex={blocks.length > 1 ? 0 : undefined}>
        {blocks.slice(0, MAX_LISTED).map((block, index) => (
          <BlockDetails key={block.id ?? index} timeline={timeline} selection={selection} block={block} />
        ))}
        {blocks.length > MAX_LISTED && (
          <li class="muted small">
            And {numberText(blocks.length - MAX_LISTED)} more. Zoom in to see fewer.
          </li>
        )}
      </ul>
      <Button
        kind="quiet"
        isSmall
        icon="close"
        aria-label="Close the details"
        onClick={() => timeline.select()}
      />
    </section>
  );
}
