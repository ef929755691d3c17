// The Capacity tab, which shows what is leased, lent and idle, and the Usage tab for leads.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Capacity, Split } from '../../../client/index.ts';
import { HOSTS } from '../../../model/limit.ts';
import { GPU } from '../../../model/provider.ts';
import { SegmentedControl, SelectField } from '../../components/field.tsx';
import { Loaded, NoHosts } from '../../components/placeholders.tsx';
import { Pane } from '../../components/section.tsx';
import { type Column, PagedTable } from '../../components/table.tsx';
import { amountText, classTitle, inClassOrder, quantityText } from '../../format/amounts.ts';
import { capitalised } from '../../format/text.ts';
import { instantOf } from '../../format/time.ts';
import { client } from '../../state/client.ts';
import { useNow } from '../../state/clock.ts';
import { useEvents } from '../../state/event-stream.ts';
import { useLoad, usePoll, useSiteLabels } from '../../state/load.ts';
import { useZone } from '../../state/preferences.ts';
import { setQuery, useRoute } from '../../state/router.ts';
import { UsageByProject } from './by-project.tsx';
import { Chart } from './chart.tsx';
import {
  type Bucket,
  meanText,
  partsIn,
  percentText,
  SPANS,
  type Span,
  spanNamed,
  totalOf,
  withMaintenanceApart,
} from './chart-data.ts';

const DISPLAY_OPTIONS = [
  { value: 'chart', label: 'Chart' },
  { value: 'table', label: 'Table' },
];

const NOTHING = { leased: 0, lent: 0, idle: 0, maintenance: 0 };

function presentOf({ present, class: className }: Capacity): Split {
  return new Map(Object.entries(present)).get(className) ?? NOTHING;
}

function CurrentUsage({ capacity }: { capacity: Capacity }): VNode {
  const [className, split] = [capacity.class, presentOf(capacity)];
  const total = totalOf(split);
  return (
    <div class="split-tiles">
      {partsIn([split]).map((part) => (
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

function UsageHistory({ capacity, span }: { capacity: Capacity; span: Span }): VNode {
  const zone = useZone();
  const form = useRoute().query.get('as') === 'table' ? 'table' : 'chart';
  // On a new site the chart skips the empty buckets from before it had hosts.
  const first = capacity.buckets.findIndex((bucket) => totalOf(bucket) > 0 || bucket.end >= capacity.now);
  const buckets = capacity.buckets.slice(Math.max(0, first));
  const columns: Column<Bucket>[] = [
    { title: 'When', cell: ({ start, end }) => zone.window(start, end) },
    ...partsIn(buckets).map(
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
          options={DISPLAY_OPTIONS}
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

const REFRESH_MS = 10_000;

interface Choices {
  readonly className: string;
  readonly span: Span;
}

/** Lets the user pick a resource and a period, and renders `body` for them. */
function ResourceAndPeriodPicker({ body: Body }: { body: (choices: Choices) => VNode }): VNode {
  const { query } = useRoute();
  const labels = useSiteLabels();
  const span = spanNamed(query.get('span'));
  return (
    <Loaded load={labels}>
      {({ hosts, pools, classes }) => {
        if (hosts + pools === 0) return <NoHosts />;
        const names = inClassOrder([...(hosts > 0 ? [HOSTS] : []), ...classes.map(({ name }) => name)]);
        const className =
          [query.get('class'), GPU, ...names].find((name) => names.includes(name ?? '')) ?? HOSTS;
        const options = names.map((value) => ({ value, label: classTitle(value) }));
        return (
          <>
            <div class="site-filters">
              <SelectField
                label="Resource"
                options={options}
                value={className}
                onChange={(name) => setQuery({ class: name })}
              />
              <SegmentedControl
                label="Period"
                options={SPANS}
                value={span.value}
                onChange={(name) => setQuery({ span: name })}
              />
            </div>
            <Body className={className} span={span} />
          </>
        );
      }}
    </Loaded>
  );
}

/** Reloads at most once in `REFRESH_MS` after events, because the history is an expensive query. */
function useThrottledRefresh(reload: () => void): void {
  const [isStale, setStale] = useState(false);
  useEvents(['lease.*', 'job.*', 'provider.*'], () => setStale(true));
  usePoll(reload, 60);
  useEffect(() => {
    if (!isStale) return;
    const timer = setTimeout(() => {
      setStale(false);
      reload();
    }, REFRESH_MS);
    return () => clearTimeout(timer);
  }, [isStale, reload]);
}

function CapacityReport({ className, span }: Choices): VNode {
  const { seconds, stepSeconds } = span;
  const now = useNow(60);
  // Buckets begin on round local times.
  const edge = now - ((now + useZone().offsetSeconds(now)) % stepSeconds);
  const range = { from: instantOf(edge - seconds), to: instantOf(edge + seconds), step: `${stepSeconds}s` };
  const capacity = useLoad(
    (signal) => client.capacity({ class: className, ...range }, { signal }).then(withMaintenanceApart),
    [className, span, edge],
  );
  useThrottledRefresh(capacity.reload);
  return (
    <>
      <Loaded load={capacity}>
        {(data) => (
          <>
            <CurrentUsage capacity={data} />
            <UsageHistory capacity={data} span={span} />
          </>
        )}
      </Loaded>
      <UsageByProject className={className} span={span} />
    </>
  );
}

export function CapacityTab(): VNode {
  return <ResourceAndPeriodPicker body={CapacityReport} />;
}

/** A lead sees only the table of usage. */
export function ProjectUsage(): VNode {
  return <ResourceAndPeriodPicker body={UsageByProject} />;
}
