import type { VNode } from 'preact';
import type { View, ViewProps } from '../frame/view.ts';
import { Loaded } from '../parts/states.tsx';
import { useLoad } from '../state/load.ts';

/** Most people never open it, so it is no part of the first screen's download. */
function LazySite({ rest }: ViewProps): VNode {
  const code = useLoad(() => import('./site.tsx'), []);
  return (
    <Loaded load={{ ...code, reload: () => location.reload() }}>{({ Site }) => <Site rest={rest} />}</Loaded>
  );
}

export const siteView: View = {
  name: 'site',
  title: 'Site',
  icon: 'site',
  component: LazySite,
  isFor: ({ me }) => me.admin || Object.values(me.projects).includes('lead'),
};
