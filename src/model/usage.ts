/** What one user of a project had of one class over a range, in amount-seconds. */
export interface UsageRow {
  readonly project: string;
  readonly user: string | null;
  readonly className: string;
  readonly leased: number;
  readonly used: number;
  readonly idle: number;
  readonly borrowed: number;
}

/** Capacity that leases hold, that only jobs hold, and that nothing holds. */
export interface Split {
  readonly leased: number;
  readonly lent: number;
  readonly idle: number;
}

export const USAGE_KEYS = ['project', 'user', 'class'] as const;
export const USAGE_MEASURES = ['leased', 'used', 'idle', 'borrowed'] as const;

/** What a spreadsheet would take for a formula, also after blanks and in full-width forms. */
const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;

function cellOf(value: string | number | null): string {
  if (typeof value !== 'string') return String(value ?? '');
  const text = FORMULA.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** A header and a line for each row, in which text stays text when a spreadsheet opens it. */
export function csvLines<Column extends string>(
  columns: readonly Column[],
  rows: readonly Readonly<Record<Column, string | number | null>>[],
): string[] {
  return [columns, ...rows.map((row) => columns.map((column) => row[column]))].map((cells) =>
    cells.map(cellOf).join(','),
  );
}
