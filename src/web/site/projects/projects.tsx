// The Projects tab, where an administrator adds and deletes projects.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { collect, type Project } from '../../../client/index.ts';
import { ADMIN_PROJECT } from '../../../model/people.ts';
import { groupBy } from '../../../model/values/lists.ts';
import { Button, LinkButton } from '../../components/button.tsx';
import { ConfirmEditDialog, FormDialog } from '../../components/dialog.tsx';
import { TextField } from '../../components/field.tsx';
import { toast } from '../../components/messages.tsx';
import type { ViewProps } from '../../components/page.tsx';
import { Loaded } from '../../components/placeholders.tsx';
import { Pane } from '../../components/section.tsx';
import { type Column, PagedTable } from '../../components/table.tsx';
import { Mistake } from '../../format/causes.ts';
import { countText } from '../../format/text.ts';
import { client } from '../../state/client.ts';
import { addNamed, PROJECT } from '../../state/edit.ts';
import { useLoad } from '../../state/load.ts';
import { href } from '../../state/router.ts';
import { refreshSession } from '../../state/session.ts';
import { effectiveRoles } from '../people/roles.tsx';
import { Limits, SiteLimitList } from './limits.tsx';

type Row = Project & { readonly people: number };

async function loadRows(signal: AbortSignal): Promise<Row[]> {
  const [projects, users] = await Promise.all([
    collect(client.projects.all({}, { signal })),
    collect(client.users.all({}, { signal })),
  ]);
  const memberships = groupBy(
    users.flatMap((user) => Object.keys(effectiveRoles(user).projects)),
    (name) => name,
  );
  return projects.map((project) => ({ ...project, people: memberships.get(project.name)?.length ?? 0 }));
}

function AddProject({ onClose }: { onClose: () => void }): VNode {
  const [typed, setTyped] = useState('');
  const submit = async (): Promise<void> => {
    const name = typed.trim();
    if (name === ADMIN_PROJECT) throw new Mistake('name', `The name ${name} is taken. Choose another`);
    await addNamed(name, (match) => client.projects.put(name, {}, match));
    toast(`Added ${name}. Invite people to it next.`);
    onClose();
  };
  return (
    <FormDialog title="Add a project" verb="Add" onSubmit={submit} onClose={onClose}>
      <TextField
        label="Name"
        path="name"
        required
        placeholder="vision"
        hint="With no spaces."
        value={typed}
        onChange={setTyped}
      />
    </FormDialog>
  );
}

function ProjectList(): VNode {
  const projects = useLoad(loadRows, []);
  const [dialog, setDialog] = useState<'add' | Project>();
  const close = (): void => {
    setDialog(undefined);
    projects.reload();
    void refreshSession();
  };
  const columns: Column<Row>[] = [
    { title: 'Name', cell: ({ name }) => name },
    {
      title: 'People',
      cell: ({ name, people }) =>
        name === ADMIN_PROJECT
          ? 'Administrators book here by default'
          : people > 0
            ? countText(people, 'person', 'people')
            : 'Nobody yet',
    },
    {
      title: 'Limits',
      cell: ({ limits }) => (limits.length > 0 ? countText(limits.length, 'limit') : 'None'),
    },
    { title: 'Account for its programs', cell: ({ login }) => login ?? 'None' },
    {
      title: 'Actions',
      kind: 'actions',
      cell: (project) => (
        <>
          {project.name !== ADMIN_PROJECT && (
            <Button isSmall aria-label={`Delete ${project.name}`} onClick={() => setDialog(project)}>
              Delete
            </Button>
          )}
          <LinkButton isSmall href={href(['site', 'projects', project.name])}>
            Limits<span class="visually-hidden"> of {project.name}</span>
          </LinkButton>
        </>
      ),
    },
  ];
  return (
    <Pane
      title="Projects"
      lead="A project holds leases and jobs, and may have limits."
      action={
        <Button kind="primary" icon="plus" onClick={() => setDialog('add')}>
          Add a project
        </Button>
      }
    >
      <Loaded load={projects}>
        {(rows) => <PagedTable label="Projects" columns={columns} rows={rows} keyOf={({ name }) => name} />}
      </Loaded>
      {dialog === 'add' && <AddProject onClose={close} />}
      {typeof dialog === 'object' && (
        <ConfirmEditDialog
          kind={PROJECT}
          record={dialog}
          title={`Delete ${dialog.name}?`}
          verb="Delete"
          onConfirm={(match) => client.projects.delete(dialog.name, match)}
          onClose={close}
        >
          <p>
            Its limits, tokens and webhooks go with it, and its people lose their roles in it. Its history
            stays.
          </p>
        </ConfirmEditDialog>
      )}
    </Pane>
  );
}

export function Projects({ rest: [name] }: ViewProps): VNode {
  if (name !== undefined) return <Limits key={name} project={name} />;
  return (
    <div class="stack">
      <ProjectList />
      <SiteLimitList />
    </div>
  );
}
