// The list of the page's views.

import type { VNode } from 'preact';
import { accountView } from './account/view.tsx';
import type { View, ViewProps } from './components/page.tsx';
import { Loaded } from './components/placeholders.tsx';
import { findView } from './find/view.tsx';
import { jobsView } from './jobs/view.tsx';
import { leasesView } from './leases/view.tsx';
import { noticesView } from './notices/view.tsx';
import { useLoad } from './state/load.ts';
import { timelineView } from './timeline/view.tsx';

/** Loads the Site view on demand. Most users never open it, so it stays out of the first download. */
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

/** The views, in the order of the navigation. The first one that a user may see is their home screen. */
export const VIEWS: readonly View[] = [
  findView,
  timelineView,
  leasesView,
  jobsView,
  noticesView,
  accountView,
  siteView,
];
