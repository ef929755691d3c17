import type { VNode } from 'preact';
import type { Job } from '../../client/index.ts';
import { Countdown } from '../holdings/countdown.tsx';
import { holderText, placesText, titleOf } from '../holdings/holding.ts';
import { StatusBadge } from '../parts/badge.tsx';
import type { Column } from '../parts/table.tsx';
import { href } from '../state/router.ts';
import { useSession } from '../state/session.ts';
import { useZone } from '../state/zone.ts';
import { headlineOf, needsText, nextOf, reasonText } from './outlook.ts';

function Name({ job }: { job: Job }): VNode {
  const { me, project } = useSession();
  return (
    <>
      <a href={href(['jobs', job.id])}>{titleOf('Job', job)}</a>
      {(job.user !== me.user || job.project !== project) && <p class="muted small">{holderText(job)}</p>}
    </>
  );
}

function Outlook({ job }: { job: Job }): VNode {
  const zone = useZone();
  const next = nextOf(job);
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

export const BRIEF_COLUMNS: readonly Column<Job>[] = [
  { title: 'Job', cell: (job) => <Name job={job} /> },
  { title: 'Status', cell: ({ status }) => <StatusBadge status={status} /> },
  { title: 'Outlook', cell: (job) => <Outlook job={job} /> },
];

export const JOB_COLUMNS: readonly Column<Job>[] = [
  ...BRIEF_COLUMNS,
  {
    title: 'What',
    cell: (job) => (
      <>
        {needsText(job)}
        <p class="muted small">{placesText(job.allocations)}</p>
      </>
    ),
  },
];
