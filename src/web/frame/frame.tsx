import './frame.css';
import type { VNode } from 'preact';
import { useEffect, useErrorBoundary, useLayoutEffect, useRef } from 'preact/hooks';
import { LinkButton } from '../parts/button.tsx';
import { Page } from '../parts/page.tsx';
import { Empty, Failure } from '../parts/states.tsx';
import { stayLive } from '../state/live.ts';
import { href, navigate, useRoute } from '../state/router.ts';
import { useSession } from '../state/session.ts';
import { keepZoneInAddress } from '../state/zone.ts';
import { VIEWS } from '../views.ts';
import { Header } from './header.tsx';
import type { View, ViewProps } from './view.ts';

function NoSuchView(): VNode {
  return (
    <Page title="Nothing here">
      <Empty
        icon="search"
        title="This address leads nowhere"
        action={<LinkButton href={href([])}>Go to the first screen</LinkButton>}
      >
        It may be mistyped, or meant for someone with another role.
      </Empty>
    </Page>
  );
}

/** A view that breaks leaves the navigation working. */
function Guarded({ view, rest }: ViewProps & { view: View }): VNode {
  const [error] = useErrorBoundary(reportError);
  return error ? <Failure error={error} onRetry={() => location.reload()} /> : <view.component rest={rest} />;
}

/** What surrounds every view, once someone is signed in. */
export function Frame(): VNode {
  const session = useSession();
  const { path, query } = useRoute();
  const main = useRef<HTMLElement>(null);
  const views = VIEWS.filter(({ isFor }) => isFor?.(session) ?? true);
  const view = path.length === 0 ? views[0] : views.find(({ name }) => name === path[0]);
  const place = path.length === 0 ? view?.name : path.join('/');
  const lastPlace = useRef(place);

  useLayoutEffect(keepZoneInAddress, []);
  useEffect(stayLive, []);
  useLayoutEffect(() => {
    if (path.length === 0 && view) navigate(href([view.name], Object.fromEntries(query)), 'replace');
  });
  // As after following a link between pages, reading starts again at the top.
  useLayoutEffect(() => {
    if (lastPlace.current === place) return;
    lastPlace.current = place;
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);

  return (
    <>
      <Header views={views} current={view} onSkip={() => main.current?.focus()} />
      <main ref={main} class="frame-main" tabIndex={-1}>
        {view ? <Guarded key={view.name} view={view} rest={path.slice(1)} /> : <NoSuchView />}
      </main>
    </>
  );
}
