import type { VNode } from 'preact';
import type { View, ViewProps } from '../frame/view.ts';
import { JobDetail } from './detail.tsx';
import { JobList } from './list.tsx';

function Jobs({ rest: [id] }: ViewProps): VNode {
  return id === undefined ? <JobList /> : <JobDetail key={id} id={id} />;
}

export const jobsView: View = { name: 'jobs', title: 'Jobs', icon: 'job', component: Jobs };
