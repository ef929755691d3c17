// The table of resource-hours by project, and its CSV download.
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Usage, UsageItem } from '../../../client/index.ts';
import { USAGE_KEYS, USAGE_MEASURES } from '../../../model/usage.ts';
import { groupBy, sumBy } from '../../../model/values/lists.ts';
import { csvLines } from '../../../model/values/quoting.ts';
import { Button } from '../../components/button.tsx';
import { SelectField } from '../../components/field.tsx';
import { EmptyState, Loaded } from '../../components/placeholders.tsx';
import { Pane } from '../../components/section.tsx';
import { type Column, PagedTable } from '../../components/table.tsx';
import { classTitle } from '../../format/amounts.ts';
import { instantOf } from '../../format/time.ts';
import { client } from '../../state/client.ts';
import { now } from '../../state/clock.ts';
import { useLoad, usePoll } from '../../state/load.ts';
import { useZone } from '../../state/preferences.ts';
import { setQuery, useRoute } from '../../state/router.ts';
import { meanText, recentMonths, type Span } from './chart-data.ts';

type Row = readonly [project: string, items: readonly UsageItem[]];

/** Here `idle` is leased but not used. It is titled "Unused", because the chart's "idle" is not leased. */
const TITLES = { leased: 'Leased', used: 'Used', idle: 'Unused', borrowed: 'Borrowed' };

export function downloadCsv(
  name: string,
  columns: readonly (keyof UsageItem)[],
  items: readonly UsageItem[],
): void {
  const text = `${csvLines(columns, items).join('\r\n')}\r\n`;
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([text], { type: 'text/csv' }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

function download({ from, to, items }: Usage): void {
  downloadCsv(
    `usage-${from.slice(0, 10)}-to-${to.slice(0, 10)}.csv`,
    [...USAGE_KEYS, ...USAGE_MEASURES],
    items,
  );
}

function UsageTable({ items, className }: { items: readonly UsageItem[]; className: string }): VNode {
  const weight = ([, own]: Row): number => sumBy(own, ({ leased, borrowed }) => leased + borrowed);
  const rows = [
    ...groupBy(
      items.filter((item) => item.class === className),
      ({ project }) => project,
    ),
  ];
  const columns: Column<Row>[] = [
    { title: 'Project', cell: ([project]) => project },
    ...USAGE_MEASURES.map(
      (measure): Column<Row> => ({
        title: TITLES[measure],
        kind: 'number',
        cell: ([, own]) =>
          meanText(
            className,
            sumBy(own, (item) => item[measure]),
          ),
      }),
    ),
  ];
  if (rows.length === 0)
    return (
      <EmptyState icon="clock" title="None of this was leased or borrowed">
        Choose a longer period, or another resource.
      </EmptyState>
    );
  return (
    <PagedTable
      label="Usage by project"
      columns={columns}
      rows={rows.sort((a, b) => weight(b) - weight(a))}
      keyOf={([project]) => project}
    />
  );
}

export function UsageByProject({ className, span }: { className: string; span: Span }): VNode {
  const zone = useZone();
  const months = useMemo(() => recentMonths(zone, now()), [zone]);
  const asked = useRoute().query.get('month');
  const month = months.find(({ value }) => value === asked);
  const usage = useLoad(
    (signal) => {
      const { start, end } = month ?? { start: now() - span.seconds, end: Infinity };
      return client.usage(
        { from: instantOf(start), to: end <= now() ? instantOf(end) : undefined },
        { signal },
      );
    },
    [span, month],
  );
  usePoll(usage.reload, 60);
  const { data } = usage;
  return (
    <Pane
      title="Usage by project"
      lead={`${classTitle(className)} × hours in ${month?.label ?? `the last ${span.label}`}. The CSV has every person and resource.`}
      action={data?.items.length ? <Button onClick={() => download(data)}>Download CSV</Button> : undefined}
    >
      <div class="site-filters">
        <SelectField
          label="Month"
          options={[{ value: '', label: `None: the last ${span.label}` }, ...months]}
          value={month?.value ?? ''}
          onChange={(value) => setQuery({ month: value })}
        />
      </div>
      <Loaded load={usage}>{({ items }) => <UsageTable items={items} className={className} />}</Loaded>
    </Pane>
  );
}
