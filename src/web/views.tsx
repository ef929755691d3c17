import type { VNode } from 'preact';
import { accountView } from './account/view.tsx';
import type { View, ViewProps } from './components/page.tsx';
import { Loaded } from './components/placeholders.tsx';
import { findView } from './find/view.tsx';
import { jobsView } from './jobs/view.tsx';
import { leasesView } from './leases/view.tsx';
import { useLoad } from './state/load.ts';
import { timelineView } from './timeline/view.tsx';

/** Most people never open it, so it is no part of the first screen's download. */
function LazySite({ rest }: ViewProps): VNode {
  const code = useLoad(() => import('./site/site.tsx'), []);
  return (
    <Loaded load={{ ...code, reload: () => location.reload() }}>{({ Site }) => <Site rest={rest} />}</Loaded>
  );
}

const siteView: View = {
  name: 'site',
  title: 'Site',
  icon: 'site',
  component: LazySite,
  isFor: ({ me }) => me.admin || Object.values(me.projects).includes('lead'),
};

/** In the order of the navigation. The first that is for the caller is their first screen. */
export const VIEWS: readonly View[] = [findView, timelineView, leasesView, jobsView, accountView, siteView];
