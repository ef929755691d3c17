// What was refused or had to wait, which tells an operator what to buy.
import type { VNode } from 'preact';
import type { DemandItem } from '../../../client/index.ts';
import { SegmentedControl } from '../../components/field.tsx';
import { EmptyState, Loaded } from '../../components/placeholders.tsx';
import { Pane } from '../../components/section.tsx';
import { type Column, PagedTable } from '../../components/table.tsx';
import { classTitle, inClassOrder } from '../../format/amounts.ts';
import { hoursText } from '../../format/limits.ts';
import { selectorText } from '../../format/selector.ts';
import { numberText } from '../../format/text.ts';
import { durationText, instantOf } from '../../format/time.ts';
import { client } from '../../state/client.ts';
import { now } from '../../state/clock.ts';
import { useLoad, usePoll } from '../../state/load.ts';
import { setQuery, useRoute } from '../../state/router.ts';
import { SPANS, spanNamed } from '../usage/chart-data.ts';

function waitText(wait: string | null): string {
  return wait === null ? 'No start found' : durationText(wait);
}

const COLUMNS: readonly Column<DemandItem>[] = [
  { title: 'Resource', cell: (item) => classTitle(item.class) },
  { title: 'Hosts', cell: ({ where }) => (where ? selectorText(where) : 'Any') },
  { title: 'People', kind: 'number', cell: ({ people }) => numberText(people) },
  { title: 'Refused', kind: 'number', cell: ({ refused }) => numberText(refused) },
  { title: 'Had to wait', kind: 'number', cell: ({ requests, refused }) => numberText(requests - refused) },
  { title: 'Met a limit', kind: 'number', cell: ({ limited }) => numberText(limited) },
  { title: 'Asked for', kind: 'number', cell: (item) => hoursText(item.class, item.hours) },
  { title: 'Median wait', kind: 'number', cell: ({ medianWait }) => waitText(medianWait) },
  { title: 'Longest wait', kind: 'number', cell: ({ longestWait }) => waitText(longestWait) },
];

export function UnmetDemand(): VNode {
  const span = spanNamed(useRoute().query.get('span') ?? '30d');
  const load = useLoad(
    (signal) => client.demand.get({ from: instantOf(now() - span.seconds) }, { signal }),
    [span],
  );
  usePoll(load.reload, 60);
  return (
    <Pane
      title="Unmet demand"
      lead="What was refused or had to wait. A wait is the time until it fitted, or would have. Retries count once."
      action={
        <SegmentedControl
          label="Period"
          isLabelHidden
          options={SPANS}
          value={span.value}
          onChange={(name) => setQuery({ span: name })}
        />
      }
    >
      <Loaded load={load}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyState icon="clock" title="Nothing was refused or had to wait">
              Every request of the last {span.label} was met at once.
            </EmptyState>
          ) : (
            <PagedTable
              label="Unmet demand"
              columns={COLUMNS}
              rows={inClassOrder(items.map((item) => item.class)).flatMap((name) =>
                items.filter((item) => item.class === name),
              )}
              keyOf={(item) => `${item.class} ${item.where}`}
            />
          )
        }
      </Loaded>
    </Pane>
  );
}
