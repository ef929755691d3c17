import type { VNode } from 'preact';
import type { ColumnReport, Report } from '../../../importers/inventory/read-inventory.ts';
import { parseAmount, plainAmount } from '../../../model/values/amounts.ts';
import { amountsText } from '../../format/amounts.ts';
import { counted, listed } from '../../format/words.ts';
import { Badge, StatusBadge } from '../../parts/badge.tsx';
import { Notice } from '../../parts/notice.tsx';
import { PagedTable } from '../../parts/pages.tsx';
import { Pane } from '../../parts/section.tsx';
import { type Column, Table } from '../../parts/table.tsx';
import { inventoryText } from '../inventory/summary.ts';
import { countsText } from '../parts/counts.ts';
import { Tags } from '../parts/tags.tsx';
import { differenceText, isLoss } from './differences.ts';
import type { Adjusting } from './problems.tsx';
import { type Reading, withMapping } from './reading.ts';
import { roleText, targetsFor } from './targets.ts';

const MOST_SKIPPED = 5;
const LONGEST_EXAMPLE = 60;

type Item = Reading['items'][number];

function Added({ status = 'up', resources = {}, labels = {} }: Item): VNode {
  const amounts = Object.entries(resources).map(([name, amount]) => [
    name,
    plainAmount(name, parseAmount(name, amount)),
  ]);
  return (
    <div class="row">
      {status !== 'up' && <StatusBadge status={status} />}
      {amountsText(Object.fromEntries(amounts))}
      <Tags values={labels} most={3} />
    </div>
  );
}

function Changes({ plan, items }: Reading): VNode {
  const changed = new Map(plan.changed.map(({ name, differences }) => [name, differences]));
  const columns: Column<Item>[] = [
    { title: 'Name', cell: ({ name }) => name },
    {
      title: 'Will be',
      cell: ({ name }) =>
        changed.has(name) ? <Badge tone="warn">Changed</Badge> : <Badge tone="good">Added</Badge>,
    },
    {
      title: 'Details',
      cell: (item) => changed.get(item.name)?.map(differenceText).join('; ') ?? <Added {...item} />,
    },
  ];
  const rows = items.toSorted((a, b) => Number(changed.has(b.name)) - Number(changed.has(a.name)));
  return <PagedTable label="Changes" columns={columns} rows={rows} keyOf={({ name }) => name} size={10} />;
}

function Columns({ report: { columns: found }, source, onChange }: Adjusting & { report: Report }): VNode {
  const position = (column: ColumnReport): string => String(found.indexOf(column) + 1);
  const isTwin = (column: ColumnReport): boolean =>
    found.some((other) => other !== column && other.header.toLowerCase() === column.header.toLowerCase());
  const map = (column: ColumnReport, target: string): void =>
    onChange(withMapping(source, { column: isTwin(column) ? position(column) : column.header, target }));
  const columns: Column<ColumnReport>[] = [
    { title: 'Column', cell: ({ header }) => header },
    { title: 'Example', cell: ({ example }) => example?.slice(0, LONGEST_EXAMPLE) },
    {
      title: 'Read as',
      cell: (column) => (
        <select
          class="input"
          aria-label={`Read ${column.header} as`}
          value=""
          onChange={(event) => map(column, event.currentTarget.value)}
        >
          <option value="" disabled>
            {roleText(column)}
          </option>
          {targetsFor(column.header).map(({ value, label }) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      ),
    },
  ];
  return <Table label="Columns" columns={columns} rows={found} keyOf={position} />;
}

function planText({ created, changed, unchanged }: Reading['plan']): string {
  if (created.length + changed.length === 0) return 'The inventory has all of this already';
  return countsText({ 'to add': created.length, 'to change': changed.length, unchanged: unchanged.length });
}

export function Preview({ reading, ...adjusting }: Adjusting & { reading: Reading }): VNode {
  const { report, plan, totals, items } = reading;
  const manner = [report.format, report.encoding, ...(report.decimalMark === ',' ? ['decimal commas'] : [])];
  const losers = plan.changed.filter(({ differences }) => differences.some(isLoss)).map(({ name }) => name);
  const skipped = report.skipped.map(({ place, reason }) => `${place} (${reason})`);
  return (
    <>
      <Notice title={planText(plan)} isAlert>
        <p>
          {adjusting.source.name} lists {inventoryText(totals)}.
          {plan.unlisted.length > 0 && ' The rest of the inventory stays as it is.'}
          {skipped.length > 0 && ` Skipped: ${listed(skipped, MOST_SKIPPED)}.`}
        </p>
      </Notice>
      {losers.length > 0 && (
        <Notice tone="warn">
          <p>
            This takes capacity from {listed(losers, 3)}. Leases that no longer fit move, or are degraded.
          </p>
        </Notice>
      )}
      {items.length > 0 && <Changes {...reading} />}
      <Pane title="How it was read" lead={`${counted(report.rows, 'row')}: ${manner.join(', ')}.`}>
        <Columns report={report} {...adjusting} />
      </Pane>
    </>
  );
}
