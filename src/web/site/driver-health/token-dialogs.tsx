// The dialogs that create and revoke a driver's tokens.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { collect } from '../../../client/index.ts';
import { installLine } from '../../../model/host-commands.ts';
import { shellQuoted } from '../../../model/values/quoting.ts';
import { createSecret } from '../../account/credentials.tsx';
import { Button, Copyable } from '../../components/button.tsx';
import { ConfirmDialog, Dialog, FormDialog } from '../../components/dialog.tsx';
import { SegmentedControl, TextField } from '../../components/field.tsx';
import { LoopbackWarning, toast } from '../../components/messages.tsx';
import { countText } from '../../format/text.ts';
import { client, SITE_URL } from '../../state/client.ts';
import { useForm } from '../components/form-values.ts';

const KINDS = {
  agent: { label: 'Linux servers', command: null, place: 'on each server, which needs Node 20.19 or later' },
  kubernetes: {
    label: 'Kubernetes',
    command: 'driver kubernetes',
    place: 'with a kubeconfig, once the cluster is set up as the package’s docs/kubernetes.md says',
  },
  slurm: { label: 'Slurm', command: 'driver slurm', place: 'as root or SlurmUser, where scontrol works' },
};

type Kind = keyof typeof KINDS;

const OPTIONS = Object.entries(KINDS).map(([value, { label }]) => ({ value: value as Kind, label }));

export function AddDriverDialog({ onClose }: { onClose: () => void }): VNode {
  const [values, bind] = useForm({ name: '', kind: 'agent' as Kind });
  const [token, setToken] = useState<string>();
  const driver = values.name.trim();
  const submit = async (): Promise<void> =>
    setToken((await createSecret(client.tokens, { role: 'driver', driver }, (made) => made.token)).token);
  if (token === undefined)
    return (
      <FormDialog title="Add a driver" verb="Make its token" onSubmit={submit} onClose={onClose}>
        <TextField
          label="Name"
          required
          placeholder="lab"
          hint="Its token reaches only the hosts under this name."
          {...bind('name')}
          path="driver"
        />
        <SegmentedControl label="It enforces leases on" options={OPTIONS} {...bind('kind')} />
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
        text={
          command === null
            ? installLine(SITE_URL, token)
            : `LEASEHOLD_URL=${shellQuoted(SITE_URL)} LEASEHOLD_TOKEN=${token} leasehold ${command}`
        }
      />
      {command === null && (
        <p class="muted">
          From then on only you, root and those who hold a lease can log in there. Leave out{' '}
          <code>--enforce</code> to keep nobody out. Add <code>--make-accounts</code> to have people’s
          accounts made.
        </p>
      )}
      <p class="muted">
        It registers new hosts itself. For those that are in the inventory already, choose “Give hosts” first.
        With <code>--dry-run</code> it only says what it would do.
      </p>
      <LoopbackWarning />
    </Dialog>
  );
}

async function revokeTokens(driver: string): Promise<void> {
  const tokens = (await collect(client.tokens.all())).filter((token) => token.driver === driver);
  for (const { id } of tokens) await client.tokens.delete(id);
  toast(`Revoked ${countText(tokens.length, 'token')} of ${driver}.`);
}

export function RevokeDriverDialog({ driver, onClose }: { driver: string; onClose: () => void }): VNode {
  return (
    <ConfirmDialog
      title={`Revoke the tokens of ${driver}?`}
      verb="Revoke"
      onConfirm={() => revokeTokens(driver)}
      onClose={onClose}
    >
      <p>
        It can no longer reach this server, so no lease starts on its hosts. For a new token, add it again
        under the same name.
      </p>
    </ConfirmDialog>
  );
}
