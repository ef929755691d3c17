// The account's calendar feeds: addresses from which a calendar app reads leases.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { collect, type Feed } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { LinkButton } from '../components/button.tsx';
import { DialogButton, FormDialog } from '../components/dialog.tsx';
import { SelectField, TextField } from '../components/field.tsx';
import { Loaded } from '../components/placeholders.tsx';
import { Section } from '../components/section.tsx';
import { type Column, Table } from '../components/table.tsx';
import { client } from '../state/client.ts';
import { useLoad } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import { useSession } from '../state/session.ts';
import { createSecret, RemoveButton, SecretDialog } from './credentials.tsx';

function scopeText(project: string | null): string {
  return project ? `All leases of ${project}` : 'My leases';
}

function NewFeedDialog({ onChange, onClose }: { onChange: () => void; onClose: () => void }): VNode {
  const { projects } = useSession();
  const [name, setName] = useState('');
  const [project, setProject] = useState('');
  const [url, setUrl] = useState<string>();
  async function submit(): Promise<void> {
    const request = { name: name.trim() || undefined, project: project || undefined };
    setUrl((await createSecret(client.feeds, request, (feed) => feed.url)).url);
    onChange();
  }
  if (url !== undefined) {
    return (
      <SecretDialog title="Your feed's address" label="the address" secret={url} onClose={onClose}>
        <p>
          In your calendar app, choose to add a calendar by its address, and paste it there. Or let this
          device do so:
        </p>
        <div>
          <LinkButton kind="primary" icon="calendar" href={url.replace(/^https?:/, 'webcal:')}>
            Open in my calendar app
          </LinkButton>
        </div>
      </SecretDialog>
    );
  }
  const options = ['', ...projects].map((value) => ({ value, label: scopeText(value) }));
  return (
    <FormDialog title="New calendar feed" verb="Make feed" onSubmit={submit} onClose={onClose}>
      <TextField
        label="Name"
        hint="What your calendar app calls it."
        placeholder="Leasehold"
        maxLength={BOUNDS.nameLength}
        value={name}
        onChange={setName}
      />
      <SelectField label="Shows" value={project} options={options} onChange={setProject} />
    </FormDialog>
  );
}

export function Feeds(): VNode {
  const [zone, { me }] = [useZone(), useSession()];
  const load = useLoad(
    async (signal) => {
      const feeds = await collect(client.feeds.all({ user: me.user ?? undefined }, { signal }));
      return feeds.filter(({ user }) => user === me.user);
    },
    [me.user],
  );
  const nameOf = ({ name }: Feed): string => name ?? 'Leasehold';
  const columns: Column<Feed>[] = [
    { title: 'Name', cell: nameOf },
    { title: 'Shows', cell: ({ project }) => scopeText(project) },
    { title: 'Made', cell: ({ createdAt }) => zone.day(createdAt) },
    {
      title: 'Actions',
      kind: 'actions',
      cell: (feed) => (
        <RemoveButton
          verb="Revoke"
          name={nameOf(feed)}
          effect="Its address stops working, and calendars that use it are no longer updated."
          onConfirm={() => client.feeds.delete(feed.id).then(load.reload)}
        />
      ),
    },
  ];
  const add = (
    <DialogButton icon="plus" dialog={(close) => <NewFeedDialog onChange={load.reload} onClose={close} />}>
      New feed
    </DialogButton>
  );
  return (
    <Section
      title="Calendar feeds"
      lead="See your leases in a calendar app, with a reminder before each ends."
      action={add}
    >
      <Loaded load={load}>
        {(feeds) =>
          feeds.length > 0 && (
            <Table label="Calendar feeds" columns={columns} rows={feeds} keyOf={({ id }) => id} />
          )
        }
      </Loaded>
    </Section>
  );
}
