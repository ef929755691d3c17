import { accountView } from './account/view.tsx';
import { findView } from './find/view.tsx';
import type { View } from './frame/view.ts';
import { jobsView } from './jobs/view.tsx';
import { leasesView } from './leases/view.tsx';
import { siteView } from './site/view.tsx';
import { timelineView } from './timeline/view.tsx';

/** In the order of the navigation. The first that is for the caller is their first screen. */
export const VIEWS: readonly View[] = [findView, timelineView, leasesView, jobsView, accountView, siteView];
