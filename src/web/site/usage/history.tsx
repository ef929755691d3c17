// Shows how much capacity is leased, lent and idle, both now and over time.

import type { VNode } from 'preact';
import type { Capacity, Split } from '../../../client/index.ts';
import { SegmentedControl } from '../../components/field.tsx';
import { Pane } from '../../components/section.tsx';
import { type Column, PagedTable } from '../../components/table.tsx';
import { amountText, quantityText } from '../../format/amounts.ts';
import { capitalised } from '../../format/text.ts';
import { useZone } from '../../state/preferences.ts';
import { setQuery, useRoute } from '../../state/router.ts';
import { Chart } from './chart.tsx';
import { type Bucket, meanText, PARTS, percentText, type Span, totalOf } from './chart-data.ts';

const FORMS = [
  { value: 'chart', label: 'Chart' },
  { value: 'table', label: 'Table' },
];

const NOTHING = { leased: 0, lent: 0, idle: 0 };

function presentOf({ present, class: className }: Capacity): Split {
  return new Map(Object.entries(present)).get(className) ?? NOTHING;
}

export function CurrentUsage({ capacity }: { capacity: Capacity }): VNode {
  const [className, split] = [capacity.class, presentOf(capacity)];
  const total = totalOf(split);
  return (
    <div class="split-tiles">
      {PARTS.map((part) => (
        <p key={part} class="card">
          <span class="small">
            <i class={`split-${part}`} /> {capitalised(part)} now
          </span>
          <strong>{percentText(split[part], total)}</strong>
          <span class="muted small">
            {quantityText(className, split[part])} of {amountText(className, total)}
          </span>
        </p>
      ))}
    </div>
  );
}

export function UsageHistory({ capacity, span }: { capacity: Capacity; span: Span }): VNode {
  const zone = useZone();
  const form = useRoute().query.get('as') === 'table' ? 'table' : 'chart';
  // On a new site the chart skips the empty buckets from before it had hosts.
  const first = capacity.buckets.findIndex((bucket) => totalOf(bucket) > 0 || bucket.end >= capacity.now);
  const buckets = capacity.buckets.slice(Math.max(0, first));
  const columns: Column<Bucket>[] = [
    { title: 'When', cell: ({ start, end }) => zone.window(start, end) },
    ...PARTS.map(
      (part): Column<Bucket> => ({
        title: capitalised(part),
        kind: 'number',
        cell: (bucket) => meanText(capacity.class, bucket[part]),
      }),
    ),
  ];
  return (
    <Pane
      title="Over time"
      lead={`The last ${span.label}, and what is booked for the next. Lent is what jobs borrow.`}
      action={
        <SegmentedControl
          label="Show as"
          isLabelHidden
          options={FORMS}
          value={form}
          onChange={(as) => setQuery({ as })}
        />
      }
    >
      {form === 'table' ? (
        <PagedTable
          label="Capacity over time"
          columns={columns}
          rows={buckets}
          keyOf={({ start }) => start}
          size={12}
        />
      ) : (
        <Chart
          className={capacity.class}
          buckets={buckets}
          now={capacity.now}
          present={presentOf(capacity)}
          tickSeconds={span.tickSeconds}
        />
      )}
    </Pane>
  );
}
