import type { VNode } from 'preact';
import type { View, ViewProps } from '../frame/view.ts';
import { LeaseDetail } from './detail.tsx';
import { LeaseList } from './list.tsx';
import { SeriesDetail } from './series/detail.tsx';

function Leases({ rest: [id, series] }: ViewProps): VNode {
  if (id === 'series' && series !== undefined) return <SeriesDetail key={series} id={series} />;
  return id === undefined ? <LeaseList /> : <LeaseDetail key={id} id={id} />;
}

export const leasesView: View = { name: 'leases', title: 'Leases', icon: 'calendar', component: Leases };
