// The page of one job.

import type { VNode } from 'preact';
import type { Job } from '../../client/index.ts';
import { commandLine } from '../../model/values/quoting.ts';
import { Countdown, StatusBadge } from '../components/indicators.tsx';
import { Page } from '../components/page.tsx';
import { type Fact, Facts, Section } from '../components/section.tsx';
import { countText, labelsText } from '../format/text.ts';
import { durationText } from '../format/time.ts';
import { Allocations, DetailPage, TwoColumns } from '../holdings/detail-page.tsx';
import { titleOf } from '../holdings/holding.ts';
import { client } from '../state/client.ts';
import { useNow } from '../state/clock.ts';
import { useLoad, usePoll } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import { href } from '../state/router.ts';
import { JobActions, type JobProps } from './actions.tsx';
import { Log } from './log.tsx';
import { explanationOf, headlineOf, nextMilestone, requestText } from './status-text.ts';

const ON_RECLAIM = { shelve: 'Resumes later', requeue: 'Starts again', stop: 'Stops' };

function Status({ job }: { job: Job }): VNode {
  const [zone, now] = [useZone(), useNow(5)];
  const next = nextMilestone(job);
  const clock = next && (
    <p class={`job-clock tone-${job.deadline ? 'warn' : 'neutral'}`}>
      {next.label} <Countdown to={next.at} />
    </p>
  );
  return (
    <>
      <Section title={headlineOf(job)} lead={explanationOf(job, zone, now)} action={clock} />
      <p class="visually-hidden" role="status">
        {job.deadline && `This job is reclaimed at ${zone.time(job.deadline)}.`}
      </p>
    </>
  );
}

function Details({ job }: { job: Job }): VNode {
  const zone = useZone();
  const code = (text: string | null | undefined): VNode | null => (text ? <code>{text}</code> : null);
  const facts: Fact[] = [
    ['Command', code(job.command && commandLine(job.command))],
    ['Image', code(job.image)],
    ['Folder', code(job.workdir)],
    ['Inside', job.lease && <a href={href(['leases', job.lease])}>See its lease</a>],
    ['Submitted', zone.dayAndTime(job.createdAt)],
    ['This run', job.runningSince && `Since ${zone.dayAndTime(job.runningSince)}`],
    ['Runs at most', job.duration && durationText(job.duration)],
    ['Notice', durationText(job.notice)],
    ['If reclaimed', ON_RECLAIM[job.onReclaim]],
    ['Reclaimed', job.reclaims > 0 && countText(job.reclaims, 'time')],
    ['Checkpoint', code(job.checkpoint)],
    ['Priority', job.priority !== 0 && String(job.priority)],
    ['Holder', job.user],
    ['Project', job.project],
    ['Labels', labelsText(job.labels)],
    ['Id', code(job.id)],
  ];
  return (
    <Section title="Details">
      <Facts facts={facts} />
    </Section>
  );
}

function JobPage(props: JobProps): VNode {
  const { job } = props;
  return (
    <Page
      title={titleOf('Job', job)}
      lead={<StatusBadge status={job.status} />}
      actions={<JobActions {...props} />}
    >
      <TwoColumns side={<Details job={job} />}>
        <Status job={job} />
        {(job.command || job.image) && <Log job={job} />}
        <Section title="Capacity" lead={`${requestText(job)}.`}>
          {job.allocations.length > 0 && <Allocations allocations={job.allocations} />}
        </Section>
      </TwoColumns>
    </Page>
  );
}

export function JobDetail({ id }: { id: string }): VNode {
  const load = useLoad((signal) => client.jobs.get(id, { signal }), [id], ['job.*', 'lease.*']);
  usePoll(load.reload, 10);
  return (
    <DetailPage noun="Job" list="jobs" load={load}>
      {(job) => <JobPage job={job} onChange={load.reload} />}
    </DetailPage>
  );
}
