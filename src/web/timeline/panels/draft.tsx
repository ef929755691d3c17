// The panel below the timeline while there is a draft.
import type { VNode } from 'preact';
import { Button } from '../../components/button.tsx';
import type { IconName } from '../../components/icon.tsx';
import { amountsText } from '../../format/amounts.ts';
import { errorText } from '../../format/errors.ts';
import { listText } from '../../format/text.ts';
import { changesUnderWay } from '../../state/sending.ts';
import { useStore } from '../../state/store.ts';
import { type ForecastState, toneOf } from '../drafts/forecast.ts';
import { bookingTermsFor, rowsOf } from '../drafts/requests.ts';
import { canChange, type Draft, type DraftPart, isUnchanged } from '../geometry/draft.ts';
import { lengthOf } from '../geometry/viewport.ts';
import { nudge, nudgeHost } from '../input/actions.ts';
import { rowAt, type TimelineState } from '../state.ts';
import { forecastText, periodText } from '../text.ts';

const NUDGES: readonly (readonly [label: string, icon: IconName, part: DraftPart, direction: 1 | -1])[] = [
  ['Earlier', 'left', 'body', -1],
  ['Later', 'right', 'body', 1],
  ['Shorter', 'minus', 'end', -1],
  ['Longer', 'plus', 'end', 1],
];

const HOST_NUDGES = [
  ['To the host above', 'up', -1],
  ['To the host below', 'down', 1],
] as const;

interface DraftPanelProps {
  readonly timeline: TimelineState;
  readonly draft: Draft;
  readonly forecastState: ForecastState;
}

function titleOf(timeline: TimelineState, draft: Draft): string {
  if (draft.kind === 'booking') {
    const { providers, resources } = bookingTermsFor(rowsOf(draft, timeline), draft);
    return `Book ${resources ? `${amountsText(resources)} of ` : ''}${listText(providers, 2)}`;
  }
  if (draft.move) return `Move ${draft.name} from ${draft.move.from} to ${draft.move.to}`;
  const longer = lengthOf(draft) - lengthOf(draft.was);
  return `${isUnchanged(draft) ? 'Change' : longer > 0 ? 'Extend' : longer < 0 ? 'Shorten' : 'Move'} ${draft.name}`;
}

function statusText({ timeline, draft, forecastState: { forecast, error } }: DraftPanelProps): string {
  if (isUnchanged(draft))
    return timeline.isLocked ? 'As it is now.' : 'Drag its outline, or use the arrow keys or the buttons.';
  if (draft.kind === 'edit' && draft.move) return 'It keeps its times. The host is checked when you save.';
  if (error !== undefined) return errorText(error, timeline.zone);
  const row = draft.kind === 'edit' ? rowAt(timeline, draft.line) : undefined;
  return forecast ? forecastText(forecast, row ? [row.name] : [], timeline.zone) : 'Checking…';
}

/** Describes the draft and its forecast. It also shows buttons, unless the draft is locked. */
export function DraftPanel(props: DraftPanelProps): VNode {
  const { timeline, draft, forecastState } = props;
  const isSending = useStore(changesUnderWay) > 0;
  return (
    <section class="timeline-panel timeline-draft" aria-label="Plan">
      <div role="status">
        <p>
          <strong>{titleOf(timeline, draft)}</strong>{' '}
          <span class="small">{periodText(draft, timeline.zone)}</span>
        </p>
        {isSending ? (
          <p class="timeline-forecast small tone-neutral">Sending…</p>
        ) : (
          <p class={`timeline-forecast small tone-${toneOf(forecastState)}`}>{statusText(props)}</p>
        )}
      </div>
      {!timeline.isLocked && (
        <div class="row">
          {NUDGES.filter(([, , part]) => canChange(draft, part)).map(([label, icon, part, direction]) => (
            <Button
              key={label}
              isSmall
              icon={icon}
              aria-label={label}
              title={label}
              onClick={() => nudge(timeline, part, direction)}
            />
          ))}
          {draft.kind === 'edit' &&
            !draft.hasStarted &&
            HOST_NUDGES.map(([label, icon, direction]) => (
              <Button
                key={label}
                isSmall
                icon={icon}
                aria-label={label}
                title={label}
                onClick={() => nudgeHost(timeline, draft, direction)}
              />
            ))}
          <Button isSmall kind="quiet" onClick={() => timeline.setDraft()}>
            Cancel
          </Button>
          <Button isSmall kind="primary" onClick={() => timeline.submitDraft(draft)}>
            {draft.kind === 'booking' ? 'Book…' : 'Save'}
          </Button>
        </div>
      )}
    </section>
  );
}
