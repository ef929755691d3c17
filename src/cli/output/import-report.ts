import type { Totals } from '../../importers/entry.ts';
import type { ColumnReport, Report } from '../../importers/inventory/read-inventory.ts';
import { targetOf } from '../../importers/inventory/roles.ts';
import type { Difference, Plan } from '../../importers/plan.ts';
import { describeProblem, type ImportError, type Suggestion } from '../../importers/problems.ts';
import { table } from '../../terminal/output.ts';
import { counted, shortened } from '../../terminal/text.ts';
import { amountText } from '../display/values.ts';

const MOST_LINES = 10;
const MOST_NAMES = 3;
const EXAMPLE_WIDTH = 40;

function atMost(most: number, lines: readonly string[], indent = ''): string[] {
  const rest = lines.length - most;
  return rest > 0
    ? [...lines.slice(0, most), `${indent}and ${rest.toLocaleString('en-US')} more`]
    : [...lines];
}

function describeColumn(column: ColumnReport): string {
  const unit = 'unit' in column ? column.unit : undefined;
  const unitName = unit === 'm' ? (column.as === 'class' ? 'thousandths' : 'min') : unit;
  const target = column.as === 'ignore' ? 'ignored' : targetOf(column);
  return [target, unitName && `in ${unitName}`, column.byHand && '(by hand)'].filter(Boolean).join(' ');
}

export function describeReading(source: string, report: Report): string[] {
  const manner = [report.format, report.encoding, ...(report.decimalMark === ',' ? ['decimal commas'] : [])];
  const skipped = report.skipped.map(
    ({ place, reason, text }) => `Skipped ${place} (${reason}): ${shortened(text, EXAMPLE_WIDTH)}`,
  );
  return [
    `Read ${counted(report.rows, 'row')} from ${source} (${manner.join(', ')}).`,
    ...atMost(MOST_LINES, skipped),
    '',
    ...table(report.columns, [
      { title: 'COLUMN', cell: ({ header }) => shortened(header, EXAMPLE_WIDTH) },
      { title: 'READ AS', cell: describeColumn },
      { title: 'EXAMPLE', cell: ({ example }) => shortened(example ?? '', EXAMPLE_WIDTH) },
    ]),
  ];
}

export function describeTotals({ hosts, pools, resources }: Totals): string {
  const providers = [hosts > 0 && counted(hosts, 'host'), pools > 0 && counted(pools, 'pool')].filter(
    Boolean,
  );
  const amounts = Object.entries(resources).map(([key, amount]) => `${amountText(key, amount)} ${key}`);
  return `${providers.join(' and ')}: ${amounts.join(', ') || 'no resources'}`;
}

function describeDifference({ field, from, to }: Difference): string {
  const className = /^resources\.(.+)$/.exec(field)?.[1];
  const show = (value: Difference['to']): string => {
    if (value === null) return 'none';
    return className ? amountText(className, Number(value)) : shortened(String(value), EXAMPLE_WIDTH);
  };
  return `${className ?? field.replace(/^labels\./, 'label ')} ${show(from)} → ${show(to)}`;
}

export function describePlan({ created, changed, unchanged, unlisted }: Plan, dryRun: boolean): string[] {
  const [create, change, leave] = dryRun
    ? (['Would create', 'Would change', 'Would leave alone'] as const)
    : (['Created', 'Changed', 'Left alone'] as const);
  const examples = atMost(MOST_NAMES, created).join(', ');
  const changes = changed.map(
    ({ name, differences }) => `  ${name}: ${differences.map(describeDifference).join(', ')}`,
  );
  return [
    ...(created.length > 0 ? [`${create} ${counted(created.length, 'provider')}: ${examples}`] : []),
    ...(changed.length > 0 ? [`${change} ${counted(changed.length, 'provider')}:`] : []),
    ...atMost(MOST_LINES, changes, '  '),
    ...(unchanged.length > 0 ? [`${leave} ${counted(unchanged.length, 'provider')} with no change.`] : []),
    ...(unlisted.length > 0 ? [`${leave} ${counted(unlisted.length, 'provider')} not in the file.`] : []),
  ];
}

/** Quoted for a shell, because a header is the file's own text and the flag is meant to be pasted. */
function asFlag({ option, value }: Suggestion): string {
  if (option === 'decimal') return '--decimal point or --decimal comma';
  return `--map ${/^[\w=:./-]+$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`}`;
}

export function describeRefusal(source: string, { problems, count }: ImportError): string {
  const flags = new Set(problems.flatMap(({ suggestion }) => (suggestion ? [asFlag(suggestion)] : [])));
  return [
    `Nothing was imported: ${source} has ${counted(count, 'problem')}.`,
    ...problems.map((problem) => `  ${describeProblem(problem)}`),
    ...(count > problems.length ? [`  and ${(count - problems.length).toLocaleString('en-US')} more`] : []),
    ...(flags.size > 0 ? ['Flags that may help, if they say what the file means:'] : []),
    ...[...flags].map((text) => `  ${text}`),
  ].join('\n');
}
