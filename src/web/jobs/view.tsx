// The Jobs view: the list of jobs, or the page of one.
import type { VNode } from 'preact';
import type { Job } from '../../client/index.ts';
import { JOB_STATUSES, UNFINISHED_JOB_STATUSES } from '../../model/job.ts';
import { Page, type View, type ViewProps } from '../components/page.tsx';
import { EmptyState } from '../components/placeholders.tsx';
import {
  HoldingTable,
  newestFirst,
  type Scope,
  ScopeChoice,
  ScopeTabs,
  usePagedList,
  useScope,
} from '../holdings/list.tsx';
import { client } from '../state/client.ts';
import { JobDetail } from './detail.tsx';
import { JOB_COLUMNS } from './table.tsx';

/** Each group has its own query, most urgent first, so that a long queue cannot hide a reclaim. */
const CURRENT = [['reclaiming'], ['running'], ['queued', 'shelved']] as const;
const PAST = [JOB_STATUSES.slice(UNFINISHED_JOB_STATUSES.length)];

function NoJobs({ isPast }: Scope): VNode {
  return isPast ? (
    <EmptyState icon="job" title="No past jobs">
      A job is listed here once it has ended.
    </EmptyState>
  ) : (
    <EmptyState icon="job" title="No jobs are running or waiting">
      Start one from a terminal, with <code>leasehold run --gpus 1 -- python train.py</code>
    </EmptyState>
  );
}

function JobTable({ scope }: { scope: Scope }): VNode {
  const { filter, isPast } = scope;
  const order = isPast ? 'newest' : 'oldest';
  const paged = usePagedList({
    list: client.jobs.list,
    queries: (isPast ? PAST : CURRENT).map((status) => ({ ...filter, status, order }) as const),
    arrange: (jobs: Job[]) => (isPast ? newestFirst(jobs) : jobs),
    // A booking changes when a running job's capacity is needed back.
    refreshOn: ['job.*', 'lease.*'],
  });
  return <HoldingTable label="Jobs" paged={paged} columns={JOB_COLUMNS} whenEmpty={<NoJobs {...scope} />} />;
}

function JobList(): VNode {
  const scope = useScope();
  return (
    <Page title="Jobs" lead="Work that runs on borrowed capacity." actions={<ScopeChoice scope={scope} />}>
      <ScopeTabs scope={scope} />
      <JobTable key={JSON.stringify(scope)} scope={scope} />
    </Page>
  );
}

function Jobs({ rest: [id] }: ViewProps): VNode {
  return id === undefined ? <JobList /> : <JobDetail key={id} id={id} />;
}

export const jobsView: View = { name: 'jobs', title: 'Jobs', icon: 'job', component: Jobs };
