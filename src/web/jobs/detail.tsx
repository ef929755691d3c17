// The page of one job, and the buttons that rename, release, finish and cancel it.

import type { VNode } from 'preact';
import type { Job } from '../../client/index.ts';
import type { MatchOptions } from '../../client/transport.ts';
import { carriedFolderOf } from '../../model/job.ts';
import { costText } from '../../model/statement.ts';
import { commandLine } from '../../model/values/quoting.ts';
import { Button } from '../components/button.tsx';
import { ConfirmEditDialog, DialogButton } from '../components/dialog.tsx';
import { Countdown, StatusBadge } from '../components/indicators.tsx';
import { ErrorNotice, toast } from '../components/messages.tsx';
import { Page } from '../components/page.tsx';
import { ProviderWarnings } from '../components/provider-warnings.tsx';
import { type Fact, Facts, Section } from '../components/section.tsx';
import { countText, labelsText } from '../format/text.ts';
import { durationText } from '../format/time.ts';
import { Allocations, DetailPage, TwoColumns } from '../holdings/detail-page.tsx';
import { mayChange, titleOf } from '../holdings/holding.ts';
import { RenameButton } from '../holdings/naming.tsx';
import { useReason } from '../holdings/people.tsx';
import { useAction } from '../state/action.ts';
import { client } from '../state/client.ts';
import { useNow } from '../state/clock.ts';
import { JOB } from '../state/edit.ts';
import { useLoad, usePoll } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import { href } from '../state/router.ts';
import { useSession } from '../state/session.ts';
import { Log } from './log.tsx';
import {
  afterReclaimText,
  explanationOf,
  headlineOf,
  isUnfinished,
  nextMilestone,
  requestText,
} from './status-text.ts';

export interface JobProps {
  readonly job: Job;
  readonly onChange: () => void;
}

interface ConfirmedActionProps extends JobProps {
  readonly verb: string;
  readonly label: string;
  readonly effect: string;
  readonly done: string;
  readonly field?: VNode | null;
  readonly act: (id: string, match: MatchOptions) => Promise<unknown>;
}

function ConfirmedAction({
  job,
  onChange,
  verb,
  label,
  effect,
  field,
  done,
  act,
}: ConfirmedActionProps): VNode {
  async function onConfirm(match: MatchOptions): Promise<void> {
    await act(job.id, match);
    toast(done);
    onChange();
  }
  const dialog = (close: () => void): VNode => (
    <ConfirmEditDialog
      kind={JOB}
      record={job}
      title={`${verb} ${titleOf('Job', job)}?`}
      verb={label}
      onConfirm={onConfirm}
      onClose={close}
    >
      <p>{effect}</p>
      {field}
    </ConfirmEditDialog>
  );
  return <DialogButton dialog={dialog}>{label}</DialogButton>;
}

function NotifyButton({ job, onChange }: JobProps): VNode {
  const action = useAction(async () => {
    await client.jobs.update(job.id, { notify: !job.notify });
    toast(job.notify ? 'You will not be told.' : 'You will get a notice when it ends.');
    onChange();
  });
  return (
    <>
      <Button icon="bell" isBusy={action.isBusy} onClick={() => action.run()}>
        {job.notify ? 'Do not tell me' : 'Tell me when it ends'}
      </Button>
      <ErrorNotice error={action.error} />
    </>
  );
}

function JobActions(props: JobProps): VNode | null {
  const { job, onChange } = props;
  const { me } = useSession();
  const [reason, reasonField] = useReason(job);
  const { data: lease } = useLoad(
    async (signal) => (job.lease === null ? undefined : client.leases.get(job.lease, { signal })),
    [job.lease],
  );
  const isOwnInside = job.lease !== null && job.user !== null && job.user === me.user;
  const cancel = (
    <ConfirmedAction
      {...props}
      verb="Cancel"
      label="Cancel job"
      effect="It stops now, and does not run again."
      done="Cancelled."
      act={(id, match) => client.jobs.delete(id, { ...match, reason })}
      field={reasonField}
    />
  );
  if (!isUnfinished(job)) return null;
  // The holder of a lease may cancel any job in it.
  if (!mayChange(me, job) && !isOwnInside) return lease && mayChange(me, lease) ? cancel : null;
  return (
    <>
      {job.user !== null && job.user === me.user && <NotifyButton {...props} />}
      <RenameButton kind={JOB} record={job} update={client.jobs.update} onChange={onChange} />
      {job.status === 'reclaiming' && (
        <ConfirmedAction
          {...props}
          verb="Release"
          label="Release now"
          effect={`It gives its capacity back without waiting for the deadline. ${afterReclaimText(job)}`}
          done="Released."
          act={(id, match) => client.jobs.release(id, undefined, match)}
        />
      )}
      {job.status === 'running' && !job.command && !job.image && (
        <ConfirmedAction
          {...props}
          verb="Finish"
          label="Finish"
          effect="It is marked as done, and its capacity goes back."
          done="Finished."
          act={client.jobs.finish}
        />
      )}
      {cancel}
    </>
  );
}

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
    ['Command', job.shell ? 'A shell over SSH' : code(job.command && commandLine(job.command))],
    ['Image', code(job.image)],
    ['Folder', code(job.folder ? `~/${carriedFolderOf(job.id)}` : job.workdir)],
    ['Secrets', code(Object.keys(job.secretEnv ?? {}).join(', '))],
    ['All copies share one', code(job.together)],
    ['No two copies share one', code(job.apart)],
    ['Inside', job.lease && <a href={href(['leases', job.lease])}>See its lease</a>],
    ['Submitted', zone.dayAndTime(job.createdAt)],
    ['This run', job.runningSince && `Since ${zone.dayAndTime(job.runningSince)}`],
    ['Runs at most', job.duration && durationText(job.duration)],
    ['Notice', durationText(job.notice)],
    ['If reclaimed', ON_RECLAIM[job.onReclaim]],
    ['Reclaimed', job.reclaims > 0 && countText(job.reclaims, 'time')],
    ['Failed on', job.failures.map(({ provider, message }) => `${provider}: ${message}`).join('; ')],
    ['Cost so far', costText(job)],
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
        <ProviderWarnings warnings={job.warnings} />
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
