import { type Decoded, decodeText } from '../decode.ts';
import type { Entry } from '../entry.ts';
import { type DecimalMark, provenMarks } from '../numbers.ts';
import { type Problem, refuse } from '../problems.ts';
import { asSlurmMeansIt } from '../slurm/listings.ts';
import { readTable } from '../tables/read-table.ts';
import { isEmpty, type SkippedRow, type Table } from '../tables/table.ts';
import { type Column, type Mapping, readColumns } from './columns.ts';
import { readEntries } from './entries.ts';
import { foldUnitRow, isKnownHeader } from './headers.ts';
import { unlessOtherFormat } from './other-formats.ts';
import type { Role } from './roles.ts';
import { warningsAbout } from './warnings.ts';

interface ReadOptions {
  readonly mappings?: readonly Mapping[];
  readonly decimalMark?: DecimalMark | undefined;
}

export type ColumnReport = Role & {
  readonly header: string;
  readonly byHand: boolean;
  /** Its first cell that is not empty. */
  readonly example: string | null;
};

/** How a file was read, for a person to check. */
export interface Report {
  readonly format: Table['format'];
  readonly encoding: Decoded['encoding'];
  readonly decimalMark: DecimalMark | null;
  readonly rows: number;
  readonly columns: readonly ColumnReport[];
  readonly skipped: readonly SkippedRow[];
  /** What was read without an error, but may not be what the file means. */
  readonly warnings: readonly Problem[];
}

export interface Inventory {
  readonly entries: readonly Entry[];
  readonly report: Report;
}

/**
 * Returns the decimal mark that the amounts prove. If they prove none, semicolons together with a label such
 * as `2,4` prove a comma.
 */
function findDecimalMark(columns: readonly Column[], format: Table['format']): DecimalMark | undefined {
  const marksIn = (as: Role['as']): DecimalMark[] =>
    provenMarks(
      columns.flatMap(({ role, cells }) =>
        role.as === as
          ? cells.filter((cell): cell is string => typeof cell === 'string' && /[.,]/.test(cell))
          : [],
      ),
    );
  const marks = marksIn('class');
  if (marks.length > 0) return marks.length === 1 ? marks[0] : undefined;
  return format === 'semicolon-separated' && marksIn('label').join('') === ',' ? ',' : undefined;
}

function reportColumn({ header, role, byHand, cells }: Column): ColumnReport {
  return { header, ...role, byHand, example: cells.find((cell) => !isEmpty(cell))?.toString() ?? null };
}

function inventoryIn({ text, encoding }: Decoded, options: ReadOptions): Inventory {
  const { mappings = [] } = options;
  const mapped = new Set(
    mappings.map(({ column }) => column.toLowerCase()).filter((column) => /\D/.test(column)),
  );
  const knows = (header: string): boolean => isKnownHeader(header) || mapped.has(header.toLowerCase());
  const table = asSlurmMeansIt(foldUnitRow(readTable(text, knows)));
  const { format, rows, skipped } = table;
  if (rows.length === 0) {
    refuse('the file lists no providers; it needs a header such as name,cpu,memory and then a row for each');
  }
  const columns = readColumns(table, mappings);
  const decimalMark = options.decimalMark ?? findDecimalMark(columns, format);
  const entries = readEntries(rows, columns, { format, decimalMark });
  return {
    entries,
    report: {
      format,
      encoding,
      decimalMark: decimalMark ?? null,
      rows: rows.length,
      columns: columns.map(reportColumn),
      skipped,
      warnings: warningsAbout(table, columns, entries),
    },
  };
}

/** Reads a list of providers from a file's bytes. It reads the whole file or throws an ImportError. */
export function readInventory(bytes: Uint8Array, options: ReadOptions = {}): Inventory {
  const decoded = decodeText(bytes);
  return unlessOtherFormat(decoded.text, () => inventoryIn(decoded, options));
}
