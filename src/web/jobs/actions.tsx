// The buttons that rename, release, finish and cancel a job.

import type { VNode } from 'preact';
import type { Job } from '../../client/index.ts';
import { ConfirmDialog, DialogButton } from '../components/dialog.tsx';
import { toast } from '../components/messages.tsx';
import { mayChange, titleOf } from '../holdings/holding.ts';
import { RenameButton } from '../holdings/naming.tsx';
import { client } from '../state/client.ts';
import { useSession } from '../state/session.ts';
import { afterReclaimText, isUnfinished } from './status-text.ts';

export interface JobProps {
  readonly job: Job;
  readonly onChange: () => void;
}

interface ConfirmedActionProps extends JobProps {
  readonly verb: string;
  readonly label: string;
  readonly effect: string;
  readonly done: string;
  readonly act: (id: string) => Promise<unknown>;
}

function ConfirmedAction({ job, onChange, verb, label, effect, done, act }: ConfirmedActionProps): VNode {
  async function onConfirm(): Promise<void> {
    await act(job.id);
    toast(done);
    onChange();
  }
  const dialog = (close: () => void): VNode => (
    <ConfirmDialog
      title={`${verb} ${titleOf('Job', job)}?`}
      verb={label}
      onConfirm={onConfirm}
      onClose={close}
    >
      <p>{effect}</p>
    </ConfirmDialog>
  );
  return <DialogButton dialog={dialog}>{label}</DialogButton>;
}

export function JobActions(props: JobProps): VNode | null {
  const { job, onChange } = props;
  const { me } = useSession();
  if (!isUnfinished(job) || !mayChange(me, job)) return null;
  return (
    <>
      <RenameButton
        name={job.name}
        onRename={(name) => client.jobs.update(job.id, { name }).then(onChange)}
      />
      {job.status === 'reclaiming' && (
        <ConfirmedAction
          {...props}
          verb="Release"
          label="Release now"
          effect={`It gives its capacity back without waiting for the deadline. ${afterReclaimText(job)}`}
          done="Released."
          act={client.jobs.release}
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
      <ConfirmedAction
        {...props}
        verb="Cancel"
        label="Cancel job"
        effect="It stops now, and does not run again."
        done="Cancelled."
        act={client.jobs.delete}
      />
    </>
  );
}
