// Shows what an import would add and change, and how each column was read.

import type { ComponentChildren, VNode } from 'preact';
import type { ColumnReport, Report } from '../../../importers/inventory/read-inventory.ts';
import type { Difference } from '../../../importers/plan.ts';
import { parseAmount, plainAmount } from '../../../model/values/amounts.ts';
import { Options } from '../../components/field.tsx';
import { Badge, StatusBadge, Tags } from '../../components/indicators.tsx';
import { Notice } from '../../components/messages.tsx';
import { Pane } from '../../components/section.tsx';
import { type Column, PagedTable, Table } from '../../components/table.tsx';
import { amountsText, classTitle, inventoryText, quantityText } from '../../format/amounts.ts';
import { countsText, countText, listText } from '../../format/text.ts';
import { durationText } from '../../format/time.ts';
import { roleText, targetsFor } from './column-targets.ts';
import { Warnings } from './problems.tsx';
import { type ImportPreview, type SourceProps, withMapping } from './source.ts';

const DURATIONS = new Map([
  ['cleaningTime', 'Cleaning time'],
  ['reclaimMargin', 'Reclaim margin'],
  ['openWithin', 'Open within'],
  ['confirmWithin', 'Confirm within'],
  ['downGrace', 'Down grace'],
]);

function classOfField(field: string): string | undefined {
  return /^resources\.(.+)$/.exec(field)?.[1];
}

/** Formats a changed field: `CPUs: 8 → 16`. */
function differenceText({ field, from, to }: Difference): string {
  const className = classOfField(field);
  const show = (value: Difference['to']): string => {
    if (value === null) return 'none';
    if (className) return quantityText(className, Number(value));
    return DURATIONS.has(field) ? durationText(String(value)) : String(value);
  };
  const title = className ? classTitle(className) : (DURATIONS.get(field) ?? field.replace(/^labels\./, ''));
  return `${title}: ${show(from)} → ${show(to)}`;
}

const MAX_SKIPPED = 5;
const LONGEST_EXAMPLE = 60;

type Item = ImportPreview['items'][number];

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

function Changes({ plan, items }: ImportPreview): VNode {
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

function Columns({ report: { columns: found }, source, onChange }: SourceProps & { report: Report }): VNode {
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
          <Options options={targetsFor(column.header)} />
        </select>
      ),
    },
  ];
  return <Table label="Columns" columns={columns} rows={found} keyOf={position} />;
}

function planText({ created, changed, unchanged }: ImportPreview['plan']): string {
  if (created.length + changed.length === 0) return 'The inventory has all of this already';
  return countsText({ 'to add': created.length, 'to change': changed.length, unchanged: unchanged.length });
}

export function Preview({
  preview,
  children,
  ...sourceProps
}: SourceProps & { preview: ImportPreview; children: ComponentChildren }): VNode {
  const { report, plan, totals, items } = preview;
  const manner = [report.format, report.encoding, ...(report.decimalMark === ',' ? ['decimal commas'] : [])];

  const skipped = report.skipped.map(({ place, reason }) => `${place} (${reason})`);
  return (
    <>
      <Notice title={planText(plan)} isAlert>
        <p>
          {sourceProps.source.name} lists {inventoryText(totals)}.
          {plan.unlisted.length > 0 && ' The rest of the inventory stays as it is.'}
          {plan.respelled[0] &&
            ` Names match whatever their case, so ${plan.respelled[0].name} is ${plan.respelled[0].stored}.`}
          {skipped.length > 0 && ` Skipped: ${listText(skipped, MAX_SKIPPED)}.`}
        </p>
      </Notice>
      <Warnings warnings={report.warnings} />
      {children}
      {items.length > 0 && <Changes {...preview} />}
      <Pane title="How it was read" lead={`${countText(report.rows, 'row')}: ${manner.join(', ')}.`}>
        <Columns report={report} {...sourceProps} />
      </Pane>
    </>
  );
}
