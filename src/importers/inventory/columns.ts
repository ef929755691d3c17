import { BOUNDS } from '../../model/bounds.ts';
import { GPU } from '../../model/provider.ts';
import { ParseError } from '../../model/refusal.ts';
import { groupBy } from '../../model/values/lists.ts';
import { quote } from '../../model/values/quoting.ts';
import { className, labelKey } from '../../model/wire/names.ts';
import { readNumeral } from '../numbers.ts';
import { type Problem, Problems } from '../problems.ts';
import { type Cell, isEmpty, type Table, tidy } from '../tables/table.ts';
import { readGpus } from './cells.ts';
import { guessRole, isGpuModelHeader, nameRank } from './headers.ts';
import { IGNORE, labelRole, parseRole, type Role, targetOf } from './roles.ts';

export interface Column {
  /** Its header, or its position from 1 if it has none. */
  readonly header: string;
  readonly role: Role;
  readonly byHand: boolean;
  readonly cells: readonly Cell[];
}

/**
 * A person's choice of how to read one column. The column is named by its header, or by its position from 1.
 */
export interface Mapping {
  readonly column: string;
  readonly target: string;
}

function indexOf(table: Table, column: string): number {
  const wanted = tidy(column).toLowerCase();
  const named = table.headers.flatMap((header, index) => (header.toLowerCase() === wanted ? [index] : []));
  const index = named[0] ?? (/^\d+$/.test(wanted) ? Number(wanted) - 1 : -1);
  if (table.headers[index] === undefined) {
    throw new ParseError(`there is no such column to map; the columns are ${listHeaders(table)}`);
  }
  if (named.length > 1) throw new ParseError('several columns have this header; name one by its position');
  return index;
}

function rolesByHand(table: Table, mappings: readonly Mapping[]): Map<number, Role> {
  const roles = new Map<number, Role>();
  const problems = new Problems();
  for (const { column, target } of mappings) {
    problems.attempt({ column }, () => {
      const index = indexOf(table, column);
      if (roles.has(index)) throw new ParseError('it is mapped twice; keep one');
      roles.set(index, parseRole(target, table.headers[index] ?? ''));
    });
  }
  problems.throwIfAny();
  return roles;
}

/**
 * Says whether a column has no data about providers: it is empty, numbers the rows, or is the `version` or
 * `owned` of an API listing.
 */
function isFiller(header: string, cells: readonly Cell[], table: Table): boolean {
  if (header === 'version' || header === 'owned')
    return table.format.startsWith('JSON') && table.headers.includes('reclaimMargin');
  if (header !== '' && header !== '#') return false;
  return (
    cells.every(isEmpty) || (table.headers[0] === header && cells.every((cell) => /^\d+$/.test(`${cell}`)))
  );
}

function isNovaName(header: string): boolean {
  return /^hypervisor[ _]hostname$/i.test(header);
}

/**
 * Guesses a column's role from its header and cells. A `numa` column is a label, such as a count, unless it
 * has the API's lists of cells.
 */
function roleOf(header: string, cells: readonly Cell[], table: Table): Role {
  if (isFiller(header, cells, table)) return IGNORE;
  // In a spreadsheet, an owner is more often a person to ask than a project.
  if (header === 'owner' && table.format.startsWith('JSON')) return { as: 'owner' };
  // The API's own listing also says what is wrong with a provider now, which is no setting.
  if (/^(?:grace|quarantine)(?:\.|$)/.test(header) && table.headers.includes('downGrace')) return IGNORE;
  // Outside the API's own listing, a driver is more often a GPU's.
  if (header === 'driver' && table.headers.includes('confirmWithin')) return { as: 'driver' };
  const role = guessRole(header);
  // Nova writes MB for MiB, and GB for GiB.
  if (role.as === 'class' && /^[MG]B$/.test(role.unit ?? '') && table.headers.some(isNovaName))
    return { ...role, unit: role.unit === 'MB' ? 'MiB' : 'GiB' };
  if (role.as !== 'numa') return role;
  const hasLists = cells.some((cell) => `${cell}`.startsWith('['));
  return hasLists || (table.format.startsWith('JSON') && cells.every(isEmpty)) ? role : labelRole(header);
}

/** A column's cells never change, and it is compared with every rival. */
const amountsFound = new WeakMap<Column, boolean>();

function hasAmounts(column: Column): boolean {
  const { role, cells } = column;
  const isAmount = (cell: Cell): boolean =>
    readNumeral(`${cell}`) !== undefined || (targetOf(role) === GPU && readGpus(`${cell}`) !== undefined);
  const found = amountsFound.get(column) ?? cells.some(isAmount);
  amountsFound.set(column, found);
  return found;
}

function outranks(rival: Column, column: Column): boolean {
  if (column.byHand || targetOf(rival.role) !== targetOf(column.role)) return false;
  if (column.role.as === 'label' || column.role.as === 'ignore') return false;
  if (rival.byHand) return true;
  if (column.role.as === 'name') return nameRank(rival.header) < nameRank(column.header);
  return column.role.as === 'class' && hasAmounts(rival) && !hasAmounts(column);
}

/**
 * Turns a column that lost its role into a label. The key gets a suffix if selectors would take it for the
 * name or the class.
 */
function demote(column: Column): Column {
  const isHidden = column.header.toLowerCase() === targetOf(column.role);
  const suffix = column.role.as === 'class' && !hasAmounts(column) ? '_model' : '_label';
  return { ...column, role: labelRole(isHidden ? column.header + suffix : column.header) };
}

/** Lets a column such as `GPU type` give the label `model` too, unless another column does. */
function withModelColumn(columns: Column[]): Column[] {
  if (columns.some(({ role }) => targetOf(role) === 'label model')) return columns;
  const chosen = columns.find(({ role, byHand, header }) => {
    const isOwnKey = header.startsWith('labels.');
    return role.as === 'label' && !byHand && !isOwnKey && isGpuModelHeader(role.key);
  });
  return columns.map((column) =>
    column === chosen && column.role.as === 'label'
      ? { ...column, role: { ...column.role, isModel: true } }
      : column,
  );
}

/**
 * Gives each column one role. If two columns have the same role, the clearly better one keeps it; with no
 * clear winner, the file is refused.
 */
export function readColumns(table: Table, mappings: readonly Mapping[]): Column[] {
  const byHand = rolesByHand(table, mappings);
  const guessed = table.headers.map((header, index): Column => {
    const cells = table.rows.map((row) => row.cells[index]);
    const role = byHand.get(index) ?? roleOf(header, cells, table);
    return { header: header || String(index + 1), role, byHand: byHand.has(index), cells };
  });
  const columns = guessed.map((one) => (guessed.some((rival) => outranks(rival, one)) ? demote(one) : one));
  checkColumns(columns, table);
  return withModelColumn(columns);
}

const MOST_HEADERS_LISTED = 12;

function listHeaders({ headers }: Table): string {
  const shown = headers.filter(Boolean).slice(0, MOST_HEADERS_LISTED).map(quote).join(', ');
  return headers.length > MOST_HEADERS_LISTED ? `${shown}, …` : shown;
}

function* clashes(columns: readonly Column[]): Iterable<Problem> {
  const used = columns.filter(({ role }) => role.as !== 'ignore');
  for (const [target, [first, ...others]] of groupBy(used, ({ role }) => targetOf(role))) {
    for (const other of others) {
      const isSameHeader = other.header.toLowerCase() === first?.header.toLowerCase();
      const value = `${isSameHeader ? columns.indexOf(other) + 1 : other.header}=ignore`;
      // Only a person can tell which of two columns that disagree is right.
      const agree = other.cells.every((cell, index) => cell === first?.cells[index]);
      yield {
        column: other.header,
        message: `both this and ${quote(first?.header)} would be read as ${target}; keep the one that is true of a whole provider, and ignore the other or map it to a label`,
        suggestion: agree ? { option: 'map', value } : undefined,
      };
    }
  }
}

function* missingName(columns: readonly Column[], table: Table): Iterable<Problem> {
  if (!columns.some(({ role }) => role.as === 'name')) {
    yield {
      message: `no column holds the names among ${listHeaders(table)}; the header needs one called name, hostname or node, or one mapped by hand`,
      suggestion: { option: 'map', value: 'COLUMN=name' },
    };
  }
}

function* badKeys(columns: readonly Column[]): Iterable<Problem> {
  for (const column of columns) {
    const { header, role } = column;
    if (!('key' in role)) continue;
    const issue = (role.as === 'label' ? labelKey : className).safeParse(role.key).error?.issues[0];
    if (!issue) continue;
    const cause = role.key === '' ? 'it has values but no name' : issue.message;
    yield {
      column: header,
      message: `${cause}; change its header, map it, or ignore it`,
      suggestion: hasAmounts(column) ? undefined : { option: 'map', value: `${header}=ignore` },
    };
  }
}

function* tooManyColumns(columns: readonly Column[], { rows }: Table): Iterable<Problem> {
  for (const [as, most] of [
    ['class', BOUNDS.classesPerProvider],
    ['label', BOUNDS.labels],
  ] as const) {
    const alike = columns.filter(({ role }) => role.as === as);
    const row = rows.find((_, index) => alike.filter(({ cells }) => !isEmpty(cells[index])).length > most);
    if (row) yield { place: row.place, message: `a provider has at most ${most} ${as} columns; ignore some` };
  }
}

/** Throws unless one column has the names, every key is valid, and no two columns fill the same field. */
function checkColumns(columns: readonly Column[], table: Table): void {
  const problems = new Problems();
  for (const check of [missingName, badKeys, clashes, tooManyColumns]) {
    for (const problem of check(columns, table)) problems.add({ place: table.headerPlace, ...problem });
  }
  problems.throwIfAny();
}
