// The Timeline view: a row for each provider, with its leases as bars along a time axis.
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Label, Labels } from '../../client/index.ts';
import { Button } from '../components/button.tsx';
import { sortByUsefulness } from '../components/label-filter.tsx';
import { Notice } from '../components/messages.tsx';
import { Page, useTitle, type View } from '../components/page.tsx';
import { EmptyState, ErrorState, Loaded, Loading, NoHosts } from '../components/placeholders.tsx';
import { errorText } from '../format/errors.ts';
import { modelLabel } from '../format/selector.ts';
import { useSiteLabels } from '../state/load.ts';
import { route, setQuery, useRoute } from '../state/router.ts';
import { Board } from './board/board.tsx';
import { UNGROUPED } from './data/url-state.ts';
import { type LoadedTimeline, useTimeline } from './data/use-timeline.ts';
import { useDraftForecast } from './drafts/forecast.ts';
import { SubmitDraft } from './drafts/submit.tsx';
import { DetailsPanel } from './panels/details.tsx';
import { DraftPanel } from './panels/draft.tsx';
import { keysText, Legend } from './panels/legend.tsx';
import { Toolbar } from './toolbar.tsx';

const MAX_DEFAULT_GROUPS = 50;

/** Picks the label to group by. It prefers the GPU model, because users look for that first. */
function defaultGrouping(labels: readonly Label[]): string {
  const groupsWell = ({ distinct, hosts }: Label): boolean =>
    distinct > 1 && distinct <= Math.min(MAX_DEFAULT_GROUPS, hosts / 2);
  const candidates = sortByUsefulness(labels).filter(groupsWell);
  return (modelLabel({ labels: candidates }) ?? candidates[0])?.key ?? UNGROUPED;
}

/** Returns what to show if there are no rows. */
function rowsPlaceholder({ timeline, groups }: LoadedTimeline): VNode | undefined {
  if (timeline.lines.count > 0) return undefined;
  if (groups.error !== undefined) return <ErrorState error={groups.error} onRetry={groups.reload} />;
  if (groups.isLoading) return <Loading />;
  return (
    <EmptyState
      icon="search"
      title="No host matches"
      action={
        <Button onClick={() => setQuery({ where: null, search: null, mine: null }, 'push')}>
          Show all hosts
        </Button>
      }
    >
      {route.value.query.has('mine')
        ? 'You have no lease or job on a host that matches.'
        : 'Check the name, remove a filter, or tick more of its values.'}
    </EmptyState>
  );
}

function Calendar({ labels }: Pick<Labels, 'labels'>): VNode {
  const { query } = useRoute();
  const [usual] = useState(() => defaultGrouping(labels));
  const [where, group] = [query.get('where') ?? '', query.get('group') || usual];
  const [widthPixels, setWidth] = useState(innerWidth);
  const state = useTimeline(where, group === UNGROUPED ? undefined : group, widthPixels);
  const { timeline, isSubmitted } = state;
  const { draft, selection, rows } = timeline;
  const forecastState = useDraftForecast(timeline, draft);
  const scroller = useRef<HTMLDivElement>(null);
  const panel = isSubmitted ? 'submitted' : draft ? 'draft' : selection ? 'details' : 'legend';
  const lastPanel = useRef(panel);
  // The focused button may have been removed with its panel. The focus then returns to the rows.
  useLayoutEffect(() => {
    if (lastPanel.current !== panel && document.activeElement === document.body)
      scroller.current?.focus({ preventScroll: true });
    lastPanel.current = panel;
  }, [panel]);
  const cancelOnEscape = (event: KeyboardEvent): void => {
    if (event.key !== 'Escape' || isSubmitted) return;
    if (draft) timeline.setDraft();
    else timeline.select();
  };
  useTitle('Timeline');
  return (
    <div class="timeline">
      <h1 class="visually-hidden">Timeline</h1>
      <Toolbar timeline={timeline} labels={labels} where={where} onToday={state.showToday} />
      {rows.error !== undefined && timeline.lines.count > 0 && (
        <Notice tone="warn" isAlert>
          <div class="row spread">
            <p>These rows may be out of date. {errorText(rows.error, timeline.zone)}</p>
            <Button isSmall onClick={() => rows.refresh()}>
              Try again
            </Button>
          </div>
        </Notice>
      )}
      <section class="timeline-card" aria-label="Calendar" onKeyDown={cancelOnEscape}>
        <Board
          timeline={timeline}
          where={where}
          forecastState={forecastState}
          scroller={scroller}
          onWidth={setWidth}
        >
          {rowsPlaceholder(state)}
        </Board>
        <div class="timeline-footer">
          {draft ? (
            <DraftPanel timeline={timeline} draft={draft} forecastState={forecastState} />
          ) : selection ? (
            <DetailsPanel timeline={timeline} selection={selection} />
          ) : (
            <Legend canBook={timeline.canBook} />
          )}
        </div>
      </section>
      <p id="timeline-keys" hidden>
        {keysText(timeline.canBook)}
      </p>
      {draft && isSubmitted && <SubmitDraft timeline={timeline} draft={draft} />}
    </div>
  );
}

function Timeline(): VNode {
  const load = useSiteLabels();
  return (
    <Loaded load={load}>
      {({ hosts, pools, labels }) =>
        hosts + pools > 0 ? (
          <Calendar labels={labels} />
        ) : (
          <Page title="Timeline">
            <NoHosts />
          </Page>
        )
      }
    </Loaded>
  );
}

export const timelineView: View = {
  name: 'timeline',
  title: 'Timeline',
  icon: 'timeline',
  component: Timeline,
};
