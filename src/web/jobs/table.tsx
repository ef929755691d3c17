// The columns of a table of jobs, and the table on a lease's page.
import type { VNode } from 'preact';
import type { Job } from '../../client/index.ts';
import { Button } from '../components/button.tsx';
import { Countdown, StatusBadge } from '../components/indicators.tsx';
import { Section } from '../components/section.tsx';
import { type Column, Table } from '../components/table.tsx';
import { holderText, providersText, titleOf } from '../holdings/holding.ts';
import { newestFirst, usePagedList } from '../holdings/list.tsx';
import { client } from '../state/client.ts';
import { useZone } from '../state/preferences.ts';
import { href } from '../state/router.ts';
import { useSession } from '../state/session.ts';
import { headlineOf, nextMilestone, reasonText, requestText } from './status-text.ts';

function NameCell({ job }: { job: Job }): VNode {
  const { me, project } = useSession();
  return (
    <>
      <a href={href(['jobs', job.id])}>{titleOf('Job', job)}</a>
      {(job.user !== me.user || job.project !== project) && <p class="muted small">{holderText(job)}</p>}
    </>
  );
}

function ProgressCell({ job }: { job: Job }): VNode {
  const zone = useZone();
  const next = nextMilestone(job);
  const plain =
    job.runningSince && job.status === 'running'
      ? `Since ${zone.dayAndTime(job.runningSince)}`
      : headlineOf(job);
  return (
    <>
      {next ? (
        <>
          {next.label} <Countdown to={next.at} />
        </>
      ) : (
        plain
      )}
      <p class="muted small">{reasonText(job, zone)}</p>
    </>
  );
}

const BRIEF_COLUMNS: readonly Column<Job>[] = [
  { title: 'Job', cell: (job) => <NameCell job={job} /> },
  { title: 'Status', cell: ({ status }) => <StatusBadge status={status} /> },
  { title: 'Outlook', cell: (job) => <ProgressCell job={job} /> },
];

export const JOB_COLUMNS: readonly Column<Job>[] = [
  ...BRIEF_COLUMNS,
  {
    title: 'What',
    cell: (job) => (
      <>
        {requestText(job)}
        <p class="muted small">{providersText(job.allocations)}</p>
      </>
    ),
  },
];

/** Lists the jobs that run, or ran, inside a lease. It renders nothing if there are none. */
export function JobsInside({ lease }: { lease: string }): VNode | null {
  const { data, isLoading, showMore } = usePagedList({
    list: client.jobs.list,
    queries: [{ lease, order: 'newest' } as const],
    arrange: newestFirst,
    refreshOn: ['job.*'],
  });
  if (!data?.items.length) return null;
  return (
    <Section title="Jobs inside it">
      <Table label="Jobs" columns={BRIEF_COLUMNS} rows={data.items} keyOf={({ id }) => id} />
      {data.hasMore && (
        <div>
          <Button isSmall isBusy={isLoading} onClick={showMore}>
            Show more
          </Button>
        </div>
      )}
    </Section>
  );
}
