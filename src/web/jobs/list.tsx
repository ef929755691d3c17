import type { VNode } from 'preact';
import type { Job } from '../../client/index.ts';
import { JOB_STATUSES, UNFINISHED_JOB_STATUSES } from '../../model/job.ts';
import { HoldingTable } from '../holdings/holding-table.tsx';
import { newestFirst, usePaged } from '../holdings/paged.ts';
import { type Scope, ScopeChoice, ScopeTabs, useScope } from '../holdings/scope.tsx';
import { Page } from '../parts/page.tsx';
import { Empty } from '../parts/states.tsx';
import { client } from '../state/client.ts';
import { JOB_COLUMNS } from './columns.tsx';

/** Most pressing first. Each is asked for apart, so that a long queue hides no reclaim. */
const CURRENT = [['reclaiming'], ['running'], ['queued', 'shelved']] as const;
const PAST = [JOB_STATUSES.slice(UNFINISHED_JOB_STATUSES.length)];

function NoJobs({ isPast }: Scope): VNode {
  return isPast ? (
    <Empty icon="job" title="No past jobs">
      A job is listed here once it has ended.
    </Empty>
  ) : (
    <Empty icon="job" title="No jobs are running or waiting">
      Start one from a terminal, with <code>leasehold run --gpus 1 -- python train.py</code>
    </Empty>
  );
}

function Jobs({ scope }: { scope: Scope }): VNode {
  const { filter, isPast } = scope;
  const order = isPast ? 'newest' : 'oldest';
  const paged = usePaged({
    list: client.jobs.list,
    queries: (isPast ? PAST : CURRENT).map((status) => ({ ...filter, status, order }) as const),
    arrange: (jobs: Job[]) => (isPast ? newestFirst(jobs) : jobs),
    // A booking changes when a running job's capacity is needed back.
    refreshOn: ['job.*', 'lease.*'],
  });
  return <HoldingTable label="Jobs" paged={paged} columns={JOB_COLUMNS} whenEmpty={<NoJobs {...scope} />} />;
}

export function JobList(): VNode {
  const scope = useScope();
  return (
    <Page title="Jobs" lead="Work that runs on borrowed capacity." actions={<ScopeChoice scope={scope} />}>
      <ScopeTabs scope={scope} />
      <Jobs key={JSON.stringify(scope)} scope={scope} />
    </Page>
  );
}
