import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { shellQuoted } from '../../../model/values/quoting.ts';
import { Button } from '../../parts/button.tsx';
import { Copyable } from '../../parts/copy.tsx';
import { Dialog } from '../../parts/dialog.tsx';
import { Choice, TextField } from '../../parts/field.tsx';
import { FormDialog } from '../../parts/form-dialog.tsx';
import { client, SITE_URL } from '../../state/client.ts';
import { useForm } from '../parts/forms.ts';
import { LoopbackWarning } from '../parts/loopback.tsx';

const KINDS = {
  agent: { label: 'Linux servers', command: 'agent', place: 'on each server, as root' },
  kubernetes: {
    label: 'Kubernetes',
    command: 'driver kubernetes',
    place: 'with a kubeconfig, once the cluster is set up as the package’s docs/kubernetes.md says',
  },
  slurm: { label: 'Slurm', command: 'driver slurm', place: 'as root or SlurmUser, where scontrol works' },
};

type Kind = keyof typeof KINDS;

const OPTIONS = Object.entries(KINDS).map(([value, { label }]) => ({ value: value as Kind, label }));

export function AddDriver({ onClose }: { onClose: () => void }): VNode {
  const [values, bind] = useForm({ name: '', kind: 'agent' as Kind });
  const [token, setToken] = useState<string>();
  const driver = values.name.trim();
  const submit = async (): Promise<void> =>
    setToken((await client.tokens.create({ role: 'driver', driver })).token);
  if (token === undefined)
    return (
      <FormDialog title="Add a driver" verb="Make its token" onSubmit={submit} onClose={onClose}>
        <TextField
          label="Name"
          required
          placeholder="lab"
          hint="Its token reaches only the hosts under this name."
          {...bind('name')}
        />
        <Choice label="It enforces leases on" options={OPTIONS} {...bind('kind')} />
      </FormDialog>
    );
  const { command, place } = KINDS[values.kind];
  return (
    <Dialog
      title={`Start ${driver}`}
      onClose={onClose}
      isWide
      actions={
        <Button kind="primary" onClick={onClose}>
          Done
        </Button>
      }
    >
      <p>Run this {place}. Copy it now: the token is not shown again.</p>
      <Copyable
        label="the command"
        text={`LEASEHOLD_URL=${shellQuoted(SITE_URL)} LEASEHOLD_TOKEN=${token} leasehold ${command}`}
      />
      <p class="muted">
        It registers new hosts itself. For those that are in the inventory already, choose “Give hosts” next.
        With <code>--dry-run</code> it only says what it would do.
      </p>
      <LoopbackWarning />
    </Dialog>
  );
}
