// The account's API tokens and browser sessions.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { collect, type Token } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { SESSION_NAMES } from '../../model/credentials.ts';
import { shellQuoted } from '../../model/values/quoting.ts';
import { Copyable } from '../components/button.tsx';
import { DialogButton, FormDialog } from '../components/dialog.tsx';
import { SelectField, TextField } from '../components/field.tsx';
import { Badge } from '../components/indicators.tsx';
import { Loaded } from '../components/placeholders.tsx';
import { Section } from '../components/section.tsx';
import { type Column, Table } from '../components/table.tsx';
import { capitalised } from '../format/text.ts';
import { secondsOf } from '../format/time.ts';
import { client, SITE_URL, sessionApi } from '../state/client.ts';
import { now } from '../state/clock.ts';
import { useLoad } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import { createSecret, RemoveButton, SecretDialog } from './credentials.tsx';

const LIFETIMES = [
  { value: '7d', label: 'In 7 days' },
  { value: '90d', label: 'In 90 days' },
  { value: '365d', label: 'In a year' },
  { value: '', label: 'Never' },
];

function isSession({ name }: Token): boolean {
  return SESSION_NAMES.some((each) => each === name);
}

function tokenName(token: Token): string {
  const name = token.name ?? 'Unnamed token';
  return isSession(token) ? capitalised(name) : name;
}

function NewTokenDialog({ onChange, onClose }: { onChange: () => void; onClose: () => void }): VNode {
  const [name, setName] = useState('');
  const [expires, setExpires] = useState('90d');
  const [secret, setSecret] = useState<string>();
  async function submit(): Promise<void> {
    const request = { name: name.trim() || undefined, expires: expires || undefined };
    setSecret((await createSecret(client.tokens, request, ({ token }) => token)).token);
    onChange();
  }
  if (secret !== undefined) {
    return (
      <SecretDialog title="Your token" label="the token" secret={secret} onClose={onClose}>
        <p>To use it with the command line:</p>
        <Copyable
          label="the command"
          text={`export LEASEHOLD_URL=${shellQuoted(SITE_URL)} LEASEHOLD_TOKEN=${secret}`}
        />
      </SecretDialog>
    );
  }
  return (
    <FormDialog title="New token" verb="Make token" onSubmit={submit} onClose={onClose}>
      <TextField
        label="Name"
        hint="Where you will use it, such as laptop."
        required
        maxLength={BOUNDS.nameLength}
        value={name}
        onChange={setName}
      />
      <SelectField label="Expires" value={expires} options={LIFETIMES} onChange={setExpires} />
    </FormDialog>
  );
}

export function Tokens({ user }: { user: string }): VNode {
  const zone = useZone();
  const load = useLoad(
    (signal) => Promise.all([collect(client.tokens.all({ user }, { signal })), sessionApi.get()]),
    [user],
  );
  const isCurrent = ({ id }: Token): boolean => load.data?.[1].tokenIds.includes(id) ?? false;
  const expiry = ({ expires }: Token): string | VNode =>
    expires === null ? 'Never' : secondsOf(expires) > now() ? zone.day(expires) : <Badge>Expired</Badge>;
  const revoke = (token: Token): VNode => (
    <RemoveButton
      verb="Revoke"
      name={tokenName(token)}
      effect={`Whatever uses it is signed out at once${isCurrent(token) ? ', this browser included' : ''}.${isSession(token) ? '' : ' Calendar feeds that were made with it stop.'}`}
      onConfirm={() => client.tokens.delete(token.id).then(load.reload)}
    />
  );
  const columns: Column<Token>[] = [
    {
      title: 'Name',
      cell: (token) => (
        <span class="row">
          {tokenName(token)}
          {isCurrent(token) && <Badge tone="good">In use here</Badge>}
        </span>
      ),
    },
    { title: 'Made', cell: ({ createdAt }) => zone.dayAndTime(createdAt) },
    { title: 'Expires', cell: expiry },
    { title: 'Actions', kind: 'actions', cell: revoke },
  ];
  const add = (
    <DialogButton icon="plus" dialog={(close) => <NewTokenDialog onChange={load.reload} onClose={close} />}>
      New token
    </DialogButton>
  );
  return (
    <Section title="Tokens and sessions" lead="Each one can do all that you can." action={add}>
      <Loaded load={load}>
        {([tokens]) => (
          <Table
            label="Tokens and sessions"
            columns={columns}
            rows={tokens.toReversed()}
            keyOf={({ id }) => id}
          />
        )}
      </Loaded>
    </Section>
  );
}
