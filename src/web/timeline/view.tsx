import './dock/dock.css';
import './timeline.css';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Label, Labels } from '../../client/index.ts';
import { modelLabel } from '../find/stock.ts';
import { errorText } from '../format/errors.ts';
import type { View } from '../frame/view.ts';
import { Button } from '../parts/button.tsx';
import { byUsefulness } from '../parts/label-filter.tsx';
import { NoHosts } from '../parts/no-hosts.tsx';
import { Notice } from '../parts/notice.tsx';
import { Page, useTitle } from '../parts/page.tsx';
import { Empty, Failure, Loaded, Loading } from '../parts/states.tsx';
import { client } from '../state/client.ts';
import { useLoad } from '../state/load.ts';
import { setQuery, useRoute } from '../state/router.ts';
import { Board } from './board/board.tsx';
import { UNGROUPED } from './data/address.ts';
import { type SceneState, useScene } from './data/scene-state.ts';
import { Details } from './dock/details.tsx';
import { keysText, Legend } from './dock/legend.tsx';
import { PlanBar } from './dock/plan-bar.tsx';
import { Dropped } from './planning/dropped.tsx';
import { usePlanVerdict } from './planning/plan-verdict.ts';
import { Toolbar } from './toolbar.tsx';

const MOST_GROUPS_UNASKED = 50;

/** People look for a model first. */
function usualGrouping(labels: readonly Label[]): string {
  const isTidy = ({ distinct, hosts }: Label): boolean =>
    distinct > 1 && distinct <= Math.min(MOST_GROUPS_UNASKED, hosts / 2);
  const tidy = byUsefulness(labels).filter(isTidy);
  return (modelLabel({ labels: tidy }) ?? tidy[0])?.key ?? UNGROUPED;
}

/** What takes the place of the rows, if there are none. */
function insteadOfRows({ scene, groups }: SceneState): VNode | undefined {
  if (scene.lines.count > 0) return undefined;
  if (groups.error !== undefined) return <Failure error={groups.error} onRetry={groups.reload} />;
  if (groups.isLoading) return <Loading />;
  return (
    <Empty
      icon="search"
      title="No host matches"
      action={<Button onClick={() => setQuery({ where: null }, 'push')}>Show all hosts</Button>}
    >
      Remove a filter, or tick more of its values.
    </Empty>
  );
}

function Calendar({ labels }: Pick<Labels, 'labels'>): VNode {
  const { query } = useRoute();
  const [usual] = useState(() => usualGrouping(labels));
  const [where, group] = [query.get('where') ?? '', query.get('group') || usual];
  const [widthPixels, setWidth] = useState(innerWidth);
  const state = useScene(where, group === UNGROUPED ? undefined : group, widthPixels);
  const { scene, isDropped } = state;
  const { plan, selection, rows } = scene;
  const verdict = usePlanVerdict(scene, plan);
  const scroller = useRef<HTMLDivElement>(null);
  const docked = isDropped ? 'dropped' : plan ? 'plan' : selection ? 'details' : 'legend';
  const lastDocked = useRef(docked);
  // The button that had the focus may have left with its panel.
  useLayoutEffect(() => {
    if (lastDocked.current !== docked && document.activeElement === document.body)
      scroller.current?.focus({ preventScroll: true });
    lastDocked.current = docked;
  }, [docked]);
  const backOut = (event: KeyboardEvent): void => {
    if (event.key !== 'Escape' || isDropped) return;
    if (plan) scene.draw();
    else scene.select();
  };
  useTitle('Timeline');
  return (
    <div class="timeline">
      <h1 class="visually-hidden">Timeline</h1>
      <Toolbar scene={scene} labels={labels} where={where} onToday={state.showToday} />
      {rows.error !== undefined && scene.lines.count > 0 && (
        <Notice tone="warn" isAlert>
          <div class="row spread">
            <p>These rows may be out of date. {errorText(rows.error, scene.zone)}</p>
            <Button isSmall onClick={() => rows.refresh()}>
              Try again
            </Button>
          </div>
        </Notice>
      )}
      <section class="timeline-card" aria-label="Calendar" onKeyDown={backOut}>
        <Board scene={scene} where={where} verdict={verdict} scroller={scroller} onWidth={setWidth}>
          {insteadOfRows(state)}
        </Board>
        <div class="timeline-dock">
          {plan ? (
            <PlanBar scene={scene} plan={plan} verdict={verdict} />
          ) : selection ? (
            <Details scene={scene} selection={selection} />
          ) : (
            <Legend canBook={scene.canBook} />
          )}
        </div>
      </section>
      <p id="timeline-keys" hidden>
        {keysText(scene.canBook)}
      </p>
      {plan && isDropped && <Dropped scene={scene} plan={plan} />}
    </div>
  );
}

function Timeline(): VNode {
  const load = useLoad((signal) => client.labels({}, { signal }), [], ['provider.*']);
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
