import { BOUNDS } from '../../model/bounds.ts';
import { GPU } from '../../model/provider.ts';
import { ParseError } from '../../model/refusal.ts';
import { UNIT } from '../../model/values/amounts.ts';
import { quote } from '../../model/values/quoting.ts';
import type { LabelValue } from '../../model/values/selectors.ts';
import { providerName } from '../../model/wire/names.ts';
import type { Entry, Settings } from '../entry.ts';
import { bracketedRange, expandHostRanges } from '../host-ranges.ts';
import { plainDigits, readNumeral } from '../numbers.ts';
import { Problems, refuse } from '../problems.ts';
import { type Cell, isEmpty, type Row, tidy } from '../tables/table.ts';
import {
  type Notation,
  readAmount,
  readAttachedTo,
  readGpus,
  readItems,
  readKind,
  readNumaCells,
  readSeconds,
  readStatus,
  saysNone,
} from './cells.ts';
import type { Column } from './columns.ts';

/**
 * Reads a label. Text stays text, but a decimal comma becomes a point so that selectors can compare the
 * number.
 */
function readLabel(cell: LabelValue, { format, decimalMark }: Notation): LabelValue | null {
  if (cell === '') return null;
  if (String(cell).length > BOUNDS.textLength) {
    throw new ParseError(
      `a label has at most ${BOUNDS.textLength} characters; shorten it, or ignore the column`,
    );
  }
  const hasDecimalComma = decimalMark === ',' && !format.startsWith('JSON') && /^\d+,\d+$/.test(`${cell}`);
  const numeral = hasDecimalComma ? readNumeral(`${cell}`) : undefined;
  return (numeral && plainDigits(numeral, ',')) ?? cell;
}

function readSetting(cell: Cell, column: Column, { decimalMark }: Notation): Settings {
  const { header, role } = column;
  if (role.as === 'attachedTo') return { attachedTo: readAttachedTo(String(cell).trim()) };
  const text = tidy(String(cell));
  if (role.as === 'numa') return { numa: readNumaCells(text) };
  if (role.as === 'owner' || role.as === 'driver') return { [role.as]: saysNone(text) ? null : text };
  if (saysNone(text)) return {};
  if (role.as === 'kind') return { kind: readKind(text, column) };
  if (role.as === 'status') return { status: readStatus(text, column) };
  if (
    role.as !== 'cleaningTime' &&
    role.as !== 'reclaimMargin' &&
    role.as !== 'openWithin' &&
    role.as !== 'confirmWithin' &&
    role.as !== 'downGrace'
  )
    return {};
  const seconds = readSeconds(text, { ...role, header }, decimalMark);
  if (role.as === 'openWithin') return { openWithinSeconds: seconds };
  if (role.as === 'downGrace') return { downGraceSeconds: seconds };
  if (role.as === 'confirmWithin') return { confirmWithinSeconds: seconds };
  return role.as === 'cleaningTime' ? { cleaningSeconds: seconds } : { reclaimMarginSeconds: seconds };
}

function readRow(
  row: Row,
  columns: readonly Column[],
  notation: Notation,
  problems: Problems,
): Omit<Entry, 'name'> {
  const resources = new Map<string, number | null>();
  const labels = new Map<string, LabelValue | null>();
  const named = { items: new Map<string, string[] | null>(), downItems: new Map<string, string[] | null>() };
  const settings: Settings = {};
  let model: string | undefined;
  for (const [index, column] of columns.entries()) {
    const { header, role, cells } = column;
    const cell = row.cells[index];
    if (cell === undefined) continue;
    problems.attempt({ place: row.place, column: header }, () => {
      if (role.as === 'class') {
        const gpus = role.key === GPU ? readGpus(tidy(String(cell))) : undefined;
        resources.set(
          role.key,
          readAmount(gpus?.count ?? cell, { ...role, header, cells }, notation) || null,
        );
        model = gpus?.model || model;
      } else if (role.as === 'label') {
        labels.set(role.key, readLabel(cell, notation));
        if (role.isModel) labels.set('model', saysNone(String(cell)) ? null : readLabel(cell, notation));
      } else if (role.as === 'items' || role.as === 'downItems')
        named[role.as].set(role.key, readItems(String(cell).trim()));
      else Object.assign(settings, readSetting(cell, column, notation));
    });
  }
  if (model) labels.set(labels.get('model') ? 'gpu_model' : 'model', model);
  for (const [key, names] of named.items)
    if (names && !resources.get(key)) resources.set(key, names.length * UNIT);
  return {
    ...settings,
    resources: Object.fromEntries(resources),
    labels: Object.fromEntries(labels),
    items: Object.fromEntries(named.items),
    downItems: Object.fromEntries(named.downItems),
  };
}

function namesIn(cell: Cell): string[] {
  const text = isEmpty(cell) ? '' : tidy(String(cell));
  if (text === '') throw new ParseError('the name is missing; fill it in, or remove the row');
  const range = bracketedRange(text);
  if (range && !providerName.safeParse(text).success)
    throw new ParseError(`${quote(text)} cannot be a name; write a range as ${range}`);
  return expandHostRanges(text, BOUNDS.providersPerRequest);
}

/**
 * Records where each name is, and refuses a repeated or invalid one. Host names ignore case, so `N1` repeats
 * `n1`.
 */
function registerNames(names: readonly string[], place: string, placeByName: Map<string, string>): void {
  for (const name of names) {
    const earlier = placeByName.get(name.toLowerCase());
    if (earlier) throw new ParseError(`${quote(name)} is already in ${earlier}; rename or remove one`);
    const issue = providerName.safeParse(name).error?.issues[0];
    if (issue) throw new ParseError(`${quote(name)} cannot be a name: ${issue.message}`);
    placeByName.set(name.toLowerCase(), place);
  }
}

/** Returns an entry for each name, or throws an ImportError that lists the wrong cells. */
export function readEntries(rows: readonly Row[], columns: readonly Column[], notation: Notation): Entry[] {
  const nameIndex = columns.findIndex(({ role }) => role.as === 'name');
  const column = columns[nameIndex]?.header ?? '';
  const placeByName = new Map<string, string>();
  const problems = new Problems();
  const entries: Entry[] = [];
  let previous: { readonly cells: Row['cells']; readonly fields: Omit<Entry, 'name'> } | undefined;
  for (const row of rows) {
    const { place, cells } = row;
    const names = problems.attempt({ place, column }, () => namesIn(cells[nameIndex])) ?? [];
    if (entries.length + names.length > BOUNDS.providersPerRequest) {
      refuse(`one import has at most ${BOUNDS.providersPerRequest} providers; split the file here`, place);
    }
    problems.attempt({ place, column }, () => registerNames(names, place, placeByName));
    // Neighbouring hosts are often alike, and then share their fields, as the hosts of one range do.
    const isAlike =
      problems.isEmpty && cells.every((cell, at) => at === nameIndex || cell === previous?.cells[at]);
    const fields = (isAlike && previous?.fields) || readRow(row, columns, notation, problems);
    previous = { cells, fields };
    for (const name of names) entries.push({ name, ...fields });
  }
  problems.throwIfAny();
  return entries;
}
