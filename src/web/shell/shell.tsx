import type { VNode } from 'preact';
import { useEffect, useErrorBoundary, useLayoutEffect, useRef } from 'preact/hooks';
import { LinkButton } from '../components/button.tsx';
import { Page, type View, type ViewProps } from '../components/page.tsx';
import { EmptyState, ErrorState } from '../components/placeholders.tsx';
import { openEventStream } from '../state/event-stream.ts';
import { keepZoneInAddress } from '../state/preferences.ts';
import { href, navigate, useRoute } from '../state/router.ts';
import { useSession } from '../state/session.ts';
import { VIEWS } from '../views.tsx';
import { Header } from './header.tsx';
import { useFreshRoles, useKeptFocus } from './upkeep.ts';

function NoSuchView(): VNode {
  return (
    <Page title="Nothing here">
      <EmptyState
        icon="search"
        title="This address leads nowhere"
        action={<LinkButton href={href([])}>Go to the first screen</LinkButton>}
      >
        It may be mistyped, or meant for someone with another role.
      </EmptyState>
    </Page>
  );
}

/** Catches a view's errors, so that the navigation keeps working. */
function ViewErrorBoundary({ view, rest }: ViewProps & { view: View }): VNode {
  const [error] = useErrorBoundary(reportError);
  return error ? (
    <ErrorState error={error} onRetry={() => location.reload()} />
  ) : (
    <view.component rest={rest} />
  );
}

/** Renders the header and the current view, once someone is signed in. */
export function Shell(): VNode {
  const session = useSession();
  useFreshRoles();
  useKeptFocus();
  const { path, query } = useRoute();
  const main = useRef<HTMLElement>(null);
  const views = VIEWS.filter(({ isFor }) => isFor?.(session) ?? true);
  const view = path.length === 0 ? views[0] : views.find(({ name }) => name === path[0]);
  const place = path.length === 0 ? view?.name : path.join('/');
  const lastPlace = useRef(place);

  useLayoutEffect(keepZoneInAddress, []);
  useEffect(openEventStream, []);
  useLayoutEffect(() => {
    if (path.length === 0 && view) navigate(href([view.name], Object.fromEntries(query)), 'replace');
  });
  // A new path moves the focus and the scroll position to the top, as loading a new page would.
  useLayoutEffect(() => {
    if (lastPlace.current === place) return;
    lastPlace.current = place;
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);

  return (
    <>
      <Header views={views} current={view} onSkip={() => main.current?.focus()} />
      <main ref={main} class="shell-main" tabIndex={-1}>
        {view ? <ViewErrorBoundary key={view.name} view={view} rest={path.slice(1)} /> : <NoSuchView />}
      </main>
    </>
  );
}
