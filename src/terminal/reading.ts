// Tells a person how a file was read, for every command that reads a table.
import type { Mapping } from '../importers/inventory/columns.ts';
import type { ColumnReport, Report } from '../importers/inventory/read-inventory.ts';
import { targetOf } from '../importers/inventory/roles.ts';
import { describeProblem, ImportError, type Suggestion } from '../importers/problems.ts';
import type { Reading } from '../importers/tables/columns.ts';
import { ParseError } from '../model/refusal.ts';
import { Failure } from './failure.ts';
import { table } from './output.ts';
import { counted, shortened } from './text.ts';

const MOST_SKIPPED = 10;
const MOST_WARNINGS = 20;
const EXAMPLE_WIDTH = 40;

/** Reads `column=target`. It splits at the last `=`, since a header may contain one and a target cannot. */
export function parseMapping(text: string): Mapping {
  const at = text.lastIndexOf('=');
  if (at < 1) throw new ParseError(`${JSON.stringify(text)} is not a pair; write it like COLUMN=TARGET`);
  return { column: text.slice(0, at), target: text.slice(at + 1) };
}

export function atMost(most: number, lines: readonly string[], indent = ''): string[] {
  const rest = lines.length - most;
  return rest > 0
    ? [...lines.slice(0, most), `${indent}and ${rest.toLocaleString('en-US')} more`]
    : [...lines];
}

/**
 * Words a suggestion as a flag to paste. The value is quoted for a shell, because it contains text from the
 * file.
 */
function asFlag({ option, value }: Suggestion, mapFlag: string): string {
  if (option === 'decimal') return '--decimal point or --decimal comma';
  if (option === 'date-order') return '--date-order day-first or --date-order month-first';
  const [name, pair] = option === 'person' ? ['--person', `${value}=USER`] : [mapFlag, value];
  return `${name} ${/^[\w=:./-]+$/.test(pair) ? pair : `'${pair.replaceAll("'", "'\\''")}'`}`;
}

export function describeRefusal(source: string, { problems, count }: ImportError, mapFlag = '--map'): string {
  const flags = new Set(
    problems.flatMap(({ suggestion }) => (suggestion ? [asFlag(suggestion, mapFlag)] : [])),
  );
  return [
    `${source} has ${counted(count, 'problem')}.`,
    ...problems.map((problem) => `  ${describeProblem(problem)}`),
    ...(count > problems.length ? [`  and ${(count - problems.length).toLocaleString('en-US')} more`] : []),
    ...(flags.size > 0 ? ['Flags that may help, if they say what the file means:'] : []),
    ...[...flags].map((text) => `  ${text}`),
  ].join('\n');
}

export function sourceName(file: string): string {
  return file === '-' ? 'standard input' : file;
}

/** Runs a step of an import, and turns the problems of its file into the command's failure. */
export async function refusingFile<T>(file: string, step: () => Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (error) {
    if (!(error instanceof ImportError)) throw error;
    const { problems, count } = error;
    const message = `Nothing was imported: ${describeRefusal(sourceName(file), error)}`;
    throw new Failure('invalid-request', message, { problems, count });
  }
}

export function describeReading(source: string, reading: Reading, mapFlag = '--map'): string[] {
  const skipped = reading.skipped.map(
    ({ place, reason, text }) => `Skipped ${place} (${reason}): ${shortened(text, EXAMPLE_WIDTH)}`,
  );
  const warnings = reading.warnings.map((warning) => {
    const flag = warning.suggestion ? ` (${asFlag(warning.suggestion, mapFlag)})` : '';
    return `Warning: ${describeProblem(warning)}${flag}`;
  });
  const hasColumns = reading.columns.length > 0;
  return [
    `Read ${counted(reading.rows, hasColumns ? 'row' : 'event')} from ${source} (${reading.manner.join(', ')}).`,
    ...atMost(MOST_SKIPPED, skipped),
    ...(hasColumns
      ? [
          '',
          ...table(reading.columns, [
            { title: 'COLUMN', cell: ({ header }) => shortened(header, EXAMPLE_WIDTH) },
            { title: 'READ AS', cell: ({ readAs, byHand }) => (byHand ? `${readAs} (by hand)` : readAs) },
            { title: 'EXAMPLE', cell: ({ example }) => shortened(example ?? '', EXAMPLE_WIDTH) },
          ]),
        ]
      : []),
    ...(warnings.length > 0 ? ['', ...atMost(MOST_WARNINGS, warnings)] : []),
  ];
}

function describeRole(column: ColumnReport): string {
  if (column.as === 'ignore') return 'ignored';
  if (column.as === 'label' && column.isModel) return `label model, and ${column.key}`;
  const unit = 'unit' in column ? column.unit : undefined;
  const unitName = unit === 'm' ? (column.as === 'class' ? 'thousandths' : 'min') : unit;
  return unitName ? `${targetOf(column)} in ${unitName}` : targetOf(column);
}

export function describeInventory(source: string, report: Report, mapFlag = '--map'): string[] {
  const manner = [report.format, report.encoding, ...(report.decimalMark === ',' ? ['decimal commas'] : [])];
  const columns = report.columns.map((column) => ({ ...column, readAs: describeRole(column) }));
  return describeReading(source, { ...report, manner, columns }, mapFlag);
}
