import { Option } from 'commander';
import { collect, LeaseholdError, type User } from '../../client/index.ts';
import { IMPORT_BOUNDS } from '../../importers/bounds.ts';
import type { Mapping } from '../../importers/inventory/columns.ts';
import { Problems } from '../../importers/problems.ts';
import type { RosterEntry } from '../../importers/roster.ts';
import { groupBy } from '../../model/values/lists.ts';
import { quote } from '../../model/values/quoting.ts';
import { Failure } from '../../terminal/failure.ts';
import { readInputFile } from '../../terminal/files.ts';
import { each, flag } from '../../terminal/flags.ts';
import { type Column, table } from '../../terminal/output.ts';
import { describeReading, parseMapping, refusingFile, sourceName } from '../../terminal/reading.ts';
import { counted } from '../../terminal/text.ts';
import type { AddCommand } from '../command-tree.ts';
import { rolesText } from '../display/user.ts';
import { formatInviteLink } from '../invite-link.ts';
import { createWithSecret, type Session } from '../session.ts';

interface Flags {
  readonly project?: string;
  readonly dryRun?: true;
  readonly map?: Mapping[];
}

/** One person of the roster, and what the import does for them. */
interface Step extends Pick<User, 'name' | 'email' | 'login'> {
  /** The roles that they do not have yet. */
  readonly projects: User['projects'];
  readonly isNew: boolean;
  readonly needsInvite: boolean;
  mailed?: boolean;
  /** It is given only if it was not mailed. */
  link?: string;
}

export function addUsersImport(add: AddCommand): void {
  add({
    usage: 'import <file>',
    description: 'add the people of a roster, and mail each an invite',
    flags: [
      flag('-p, --project <name>', 'the project of the rows that name none'),
      new Option('-n, --dry-run', 'show how the file reads and whom it would add'),
      flag(
        '--map <column=target>',
        'read a column as user, name, email, login, project, role or ignore (repeatable)',
        each(parseMapping),
      ),
    ],
    notes: 'A user who exists gains the roles that they lack, and keeps the rest.',
    examples: ['leasehold users import roster.csv --project vision'],
    run: importUsers,
  });
}

/** Compares the roster with the site. It throws an ImportError before anything is changed. */
async function stepsFor({ client }: Session, entries: readonly RosterEntry[]): Promise<Step[]> {
  const users = await collect(client.users.all());
  const byName = new Map(users.map((user) => [user.name.toLowerCase(), user]));
  const byAddress = new Map(users.flatMap((user) => (user.email ? [[user.email.toLowerCase(), user]] : [])));
  const projects = new Map(
    (await collect(client.projects.all())).map(({ name }) => [name.toLowerCase(), name]),
  );
  const credentials = [...(await collect(client.tokens.all())), ...(await collect(client.invites.all()))];
  const reached = new Set(credentials.map(({ user }) => user));
  const problems = new Problems();
  const steps = Array.from(groupBy(entries, ({ name }) => name).values(), (rows): Step => {
    const { place, name, email, login } = rows[0] as RosterEntry;
    const user = byAddress.get(email?.toLowerCase() ?? '') ?? byName.get(name.toLowerCase());
    if (email && user?.email && user.email.toLowerCase() !== email.toLowerCase())
      problems.add({
        place,
        message: `the user ${user.name} has another address; mend one, or give another name`,
      });
    const roles = rows.flatMap(({ place, project: written, role }) => {
      const project = projects.get(written.toLowerCase());
      if (!project) problems.add({ place, message: `there is no project ${quote(written)}; add it first` });
      return project && !Object.hasOwn(user?.projects ?? {}, project) ? [[project, role] as const] : [];
    });
    return {
      name: user?.name ?? name,
      email: user?.email ?? email,
      login: user?.login ?? login,
      projects: Object.fromEntries(roles),
      isNew: !user,
      needsInvite: !user || !(reached.has(user.name) || user.identity || user.disabled),
    };
  });
  problems.throwIfAny();
  return steps;
}

/** Invites a person. Returns why the invite could not be mailed, if there was an address to mail it to. */
async function invite({ client, url }: Session, step: Step, mayMail: boolean): Promise<string | undefined> {
  const { id, secret = '' } = await createWithSecret(client.invites, { user: step.name }, 'secret');
  try {
    step.mailed = mayMail && step.email !== null && Boolean(await client.invites.mail(id, { secret }));
    return undefined;
  } catch (error) {
    if (!(error instanceof LeaseholdError)) throw error;
    return error.detail;
  } finally {
    if (!step.mailed) step.link = formatInviteLink({ url, secret });
  }
}

async function take(session: Session, steps: readonly Step[]): Promise<void> {
  const { client, hint } = session;
  // Everyone is added before anyone is invited, so that a refusal cannot lose a link that is shown only once.
  for (const { name, email, login, projects, isNew } of steps)
    await (isNew ? client.users.put : client.users.update)(name, { email, login, projects });
  let failure: string | undefined;
  for (const step of steps.filter(({ needsInvite }) => needsInvite))
    failure = (await invite(session, step, failure === undefined)) ?? failure;
  if (failure) hint(`Not every invite was mailed: ${failure}`);
  if (steps.some(({ link }) => link))
    hint('Send each person their link. It works once, and is shown only now.');
}

const COLUMNS: readonly Column<Step>[] = [
  { title: 'USER', cell: ({ name, isNew }) => (isNew ? name : `${name} (exists)`) },
  { title: 'EMAIL', cell: ({ email }) => email ?? '' },
  { title: 'LOGIN', cell: ({ login }) => login ?? '' },
  { title: 'JOINS', cell: ({ projects }) => rolesText(projects) },
  {
    title: 'INVITE',
    cell: ({ needsInvite, mailed, link }) => link ?? (mailed ? 'mailed' : needsInvite ? 'due' : ''),
  },
];

async function importUsers(session: Session, file: string, { project, dryRun, map }: Flags): Promise<void> {
  const { client, terminal, print } = session;
  if (!(await client.me()).admin)
    throw new Failure(
      'forbidden',
      'Only an administrator may import a roster. A lead can use "leasehold invites create".',
    );
  const bytes = await readInputFile(terminal, file, IMPORT_BOUNDS.fileBytes);
  const { readRoster } = await import('../../importers/roster.ts');
  const { entries, reading } = await refusingFile(file, async () => readRoster(bytes, project, map));
  const items = await refusingFile(file, () => stepsFor(session, entries));
  if (!dryRun) await take(session, items);
  const added = counted(items.filter(({ isNew }) => isNew).length, 'user');
  const mailed = counted(items.filter(({ mailed }) => mailed).length, 'invite');
  print({ dryRun: dryRun === true, ...reading, items }, () => [
    ...describeReading(sourceName(file), reading),
    '',
    ...table(items, COLUMNS),
    '',
    dryRun
      ? `Would add ${added}. This was a dry run: nothing was changed.`
      : `Added ${added}, and mailed ${mailed}.`,
  ]);
}
