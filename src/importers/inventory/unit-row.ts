import { isEmpty, type Table } from '../tables/table.ts';
import { guessRole } from './headers.ts';
import { amountUnit } from './units.ts';

function isUnitOf(header: string, text: string): boolean {
  const role = guessRole(header);
  const unit = role.as === 'class' ? amountUnit(role.key, text) : undefined;
  return role.as === 'class' && unit !== undefined && (role.unit ?? unit) === unit;
}

/** Moves a row of units under the header, such as `, cores, GiB`, into the headers that lack theirs. */
export function foldUnitRow(table: Table): Table {
  const [first, ...rows] = table.rows;
  if (!first || table.format.startsWith('JSON')) return table;
  const units = first.cells.map((cell) => (isEmpty(cell) ? '' : String(cell).replace(/^[([-]|[)\]]$/g, '')));
  const fits = table.headers.map((header, index) => isUnitOf(header, units[index] ?? ''));
  const isData = (header: string, index: number): boolean =>
    units[index] !== '' && !fits[index] && guessRole(header).as !== 'label';
  if (!fits.includes(true) || table.headers.some(isData)) return table;
  const headers = table.headers.map((header, index) => {
    const role = guessRole(header);
    return fits[index] && role.as === 'class' && role.unit === undefined
      ? `${header} (${units[index]})`
      : header;
  });
  return { ...table, headers, rows };
}
