// Reads a roster: a table with a row for each person.
import { ROLES, type Role } from '../model/people.ts';
import { ParseError } from '../model/refusal.ts';
import { quote } from '../model/values/quoting.ts';
import { accountName } from '../model/wire/names.ts';
import { userRequest } from '../model/wire/people.ts';
import { wordsOf } from './bookings/directory.ts';
import { decodeText } from './decode.ts';
import type { Mapping } from './inventory/columns.ts';
import { Problems, parseWithSchema, refuse } from './problems.ts';
import { NamedColumns, type Reading } from './tables/columns.ts';
import type { Row } from './tables/table.ts';

const MOST_PEOPLE = 1000;

// biome-ignore format: each column's headers read best as one list
const HEADERS = {
  user: ['user', 'username', 'user id', 'netid'],
  name: ['name', 'full name', 'display name', 'person', 'who', 'member', 'student'],
  firstName: ['first-name', 'given name', 'first'],
  lastName: ['last-name', 'family name', 'surname', 'last'],
  email: ['email', 'mail', 'email address', 'contact'],
  login: ['login', 'account', 'unix account', 'unix login', 'linux account', 'unix'],
  project: ['project', 'group', 'lab', 'team'],
  role: ['role'],
} as const;

type Key = keyof typeof HEADERS;

export interface RosterEntry {
  readonly place: string;
  readonly name: string;
  readonly email: string | null;
  readonly login: string | null;
  readonly project: string;
  readonly role: Role;
}

export interface Roster {
  readonly entries: readonly RosterEntry[];
  readonly reading: Reading;
}

/** Returns a row's user name: the one given, or else its login, its full name as `ada.lovelace`, or its address. */
function nameIn(columns: NamedColumns<Key>, row: Row, email: string | null): string {
  const text = (key: Key): string | null => columns.text(row, key);
  const full = text('name')?.split(',').reverse() ?? [text('firstName'), text('lastName')];
  const name =
    text('user') ?? (wordsOf(full.join(' ')).join('.') || (text('login') ?? email?.replace(/@.*/, '')));
  if (!name) throw new ParseError('the row has no name and no address; give one');
  return parseWithSchema(accountName, name, 'mend it');
}

/** `project` is the project of the rows that name none. It throws an ImportError for a file that cannot be read. */
export function readRoster(
  bytes: Uint8Array,
  project: string | undefined,
  mappings?: readonly Mapping[],
): Roster {
  const { text, encoding } = decodeText(bytes);
  const columns = new NamedColumns<Key>(text, HEADERS, mappings);
  columns.requireTargets(mappings);
  columns.require('a name or an address', 'name', 'user', 'email', 'firstName', 'login');
  const { rows } = columns.table;
  if (rows.length === 0) refuse('the file has a header and no rows');
  if (rows.length > MOST_PEOPLE) refuse(`a roster has at most ${MOST_PEOPLE} rows; split it`);
  if (project === undefined && !columns.has('project')) refuse('no column gives the project; give --project');
  const problems = new Problems();
  const otherRoles = new Set<string>();
  const firstRows = new Map<string, Omit<RosterEntry, 'role'>>();
  const entries = rows.flatMap((row): RosterEntry[] => {
    const { place } = row;
    const field = (key: 'email' | 'login'): string | null | undefined =>
      problems.attempt({ place, column: columns.headerOf(key) }, () => {
        const cell = columns.text(row, key)?.replace(/^mailto:|^.*<|>$/gi, '') ?? null;
        return parseWithSchema(userRequest.shape[key], cell, 'mend it') ?? null;
      });
    const [email, login] = [field('email'), field('login')];
    const written = columns.text(row, 'role') ?? 'member';
    const role = ROLES.find((each) => each === written.toLowerCase());
    if (!role) otherRoles.add(written);
    if (email === undefined || login === undefined) return [];
    const entry = problems.attempt({ place }, () => {
      const own = columns.text(row, 'project') ?? project;
      if (own === undefined) throw new ParseError('the row names no project; fill it in, or give --project');
      const read = { place, name: nameIn(columns, row, email), email, login, project: own };
      const first = firstRows.get(read.name.toLowerCase()) ?? read;
      firstRows.set(read.name.toLowerCase(), first);
      if (first.email?.toLowerCase() === email?.toLowerCase()) return { ...read, name: first.name };
      throw new ParseError(
        `${first.place} has the name ${quote(read.name)} too; give each person their own, in a column "user"`,
      );
    });
    return entry ? [{ ...entry, role: role ?? 'member' }] : [];
  });
  problems.throwIfAny();
  const reading = columns.reading();
  const message = `${[...otherRoles].slice(0, 5).map(quote).join(', ')} is read as member; the roles are ${ROLES.join(', ')}`;
  const warnings = otherRoles.size > 0 ? [{ column: columns.headerOf('role'), message }] : [];
  return { entries, reading: { ...reading, manner: [...reading.manner, encoding], warnings } };
}
