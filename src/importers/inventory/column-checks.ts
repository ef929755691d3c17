import { BOUNDS } from '../../model/bounds.ts';
import { groupBy } from '../../model/values/lists.ts';
import { quote } from '../../model/values/quoting.ts';
import { className, labelKey } from '../../model/wire/names.ts';
import { type Problem, Problems } from '../problems.ts';
import { isEmpty, type Table } from '../tables/table.ts';
import type { Column } from './columns.ts';
import { targetOf } from './roles.ts';

const MOST_HEADERS_LISTED = 12;

export function listHeaders({ headers }: Table): string {
  const shown = headers.filter(Boolean).slice(0, MOST_HEADERS_LISTED).map(quote).join(', ');
  return headers.length > MOST_HEADERS_LISTED ? `${shown}, …` : shown;
}

function* clashes(columns: readonly Column[]): Iterable<Problem> {
  const used = columns.filter(({ role }) => role.as !== 'ignore');
  for (const [target, [first, ...others]] of groupBy(used, ({ role }) => targetOf(role))) {
    for (const other of others) {
      const isTwin = other.header.toLowerCase() === first?.header.toLowerCase();
      yield {
        column: other.header,
        message: `both this and ${quote(first?.header)} would be read as ${target}; ignore one, or map it to something else`,
        suggestion: { option: 'map', value: `${isTwin ? columns.indexOf(other) + 1 : other.header}=ignore` },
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
  for (const { header, role } of columns) {
    if (!('key' in role)) continue;
    const issue = (role.as === 'label' ? labelKey : className).safeParse(role.key).error?.issues[0];
    if (!issue) continue;
    const cause = role.key === '' ? 'it has values but no name' : issue.message;
    yield {
      column: header,
      message: `${cause}; change its header, or ignore it`,
      suggestion: { option: 'map', value: `${header}=ignore` },
    };
  }
}

function* excesses(columns: readonly Column[], { rows }: Table): Iterable<Problem> {
  for (const [as, most] of [
    ['class', BOUNDS.classesPerProvider],
    ['label', BOUNDS.labels],
  ] as const) {
    const alike = columns.filter(({ role }) => role.as === as);
    const row = rows.find((_, index) => alike.filter(({ cells }) => !isEmpty(cells[index])).length > most);
    if (row) yield { place: row.place, message: `a provider has at most ${most} ${as} columns; ignore some` };
  }
}

/** Throws unless there is a name, and each other column fills in something valid that no other does. */
export function checkColumns(columns: readonly Column[], table: Table): void {
  const problems = new Problems();
  for (const check of [missingName, badKeys, clashes, excesses]) {
    for (const problem of check(columns, table)) problems.add({ place: table.headerPlace, ...problem });
  }
  problems.throwIfAny();
}
