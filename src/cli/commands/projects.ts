import type { Command } from 'commander';
import { collect, LeaseholdError } from '../../client/index.ts';
import { flag, requireChange } from '../../terminal/flags.ts';
import { fields } from '../../terminal/output.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { addGroup, commandAdder } from '../command-tree.ts';
import { type ConfirmFlags, confirm, printList, type Session, yesFlag } from '../session.ts';

export function addProjectsCommand(program: Command, terminal: Terminal): void {
  const description = 'manage the projects that hold leases and jobs';
  const add = commandAdder(
    addGroup(program, 'projects', description, 'leasehold projects add vision'),
    terminal,
  );
  add({
    usage: 'list',
    aliases: ['ls'],
    description: 'list projects',
    examples: ['leasehold projects list'],
    run: list,
  });
  add({
    usage: 'show <name>',
    description: 'show a project, and those of its people whom you may see',
    examples: ['leasehold projects show vision'],
    run: show,
  });
  add({
    usage: 'add <name>',
    aliases: ['create'],
    description: 'add a project, unless it exists',
    examples: ['leasehold projects add vision'],
    run: create,
  });
  add({
    usage: 'edit <name>',
    description: 'change a project’s settings',
    flags: [
      flag('--login <account>', 'the account on the hosts for its programs’ jobs; "" removes it'),
      flag('--email <address>', 'where the notices of its programs’ leases go; "" removes it (leads)'),
    ],
    examples: [
      'leasehold projects edit vision --login vision-ci',
      'leasehold projects edit vision --email ci@example.org',
    ],
    run: edit,
  });
  add({
    usage: 'remove <name>',
    aliases: ['rm', 'delete'],
    description: 'remove a project that holds nothing, with its tokens and memberships',
    flags: [yesFlag()],
    examples: ['leasehold projects remove vision'],
    run: remove,
  });
}

async function list(session: Session): Promise<void> {
  await printList(
    session,
    session.client.projects.all(),
    () => [{ title: 'NAME', cell: ({ name }) => name }],
    'You belong to no project. Ask an administrator to add you.',
  );
}

async function show({ client, print }: Session, name: string): Promise<void> {
  const project = await client.projects.get(name);
  const people = (await collect(client.users.all()))
    .filter(({ projects }) => Object.hasOwn(projects, name))
    .map((user) => `${user.name} (${user.projects[name]})`);
  print(project, () =>
    fields([
      ['Project', project.name],
      ['People', people.join(', ')],
      ['Programs’ login', project.login],
      ['Programs’ address', project.email],
      [
        'Limits',
        project.limits.length > 0 && `${project.limits.length}; see "leasehold limits show ${name}"`,
      ],
    ]),
  );
}

async function create({ client, print, hint }: Session, name: string): Promise<void> {
  // A PUT would clear the limits of one that exists.
  const project = await client.projects.update(name, {}).catch((error) => {
    if (error instanceof LeaseholdError && error.code === 'not-found') return client.projects.put(name);
    throw error;
  });
  print(project, () => `Project ${name} is ready.`);
  hint(`To add someone: leasehold users add NAME --project ${name}`);
}

async function edit(
  { client, print }: Session,
  name: string,
  { login, email }: { login?: string; email?: string },
): Promise<void> {
  const patch = requireChange(
    { login: login === '' ? null : login, email: email === '' ? null : email },
    '--login or --email',
  );
  print(await client.projects.update(name, patch), () => `Changed project ${name}.`);
}

async function remove(session: Session, name: string, flags: ConfirmFlags): Promise<void> {
  await confirm(session, flags, `Remove ${name}, with its tokens and memberships?`);
  session.print(await session.client.projects.delete(name), () => `Removed project ${name}.`);
}
