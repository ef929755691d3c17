// The Capacity tab for administrators, and the Usage tab for leads.

import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { HOSTS } from '../../../model/limit.ts';
import { GPU } from '../../../model/provider.ts';
import { SegmentedControl, SelectField } from '../../components/field.tsx';
import { Loaded, NoHosts } from '../../components/placeholders.tsx';
import { classTitle, inClassOrder } from '../../format/amounts.ts';
import { instantOf } from '../../format/time.ts';
import { client } from '../../state/client.ts';
import { useNow } from '../../state/clock.ts';
import { useEvents } from '../../state/event-stream.ts';
import { useLoad, usePoll } from '../../state/load.ts';
import { useZone } from '../../state/preferences.ts';
import { setQuery, useRoute } from '../../state/router.ts';
import { UsageByProject } from './by-project.tsx';
import { SPANS, type Span, spanNamed } from './chart-data.ts';
import { CurrentUsage, UsageHistory } from './history.tsx';

const REFRESH_MS = 10_000;

interface Choices {
  readonly className: string;
  readonly span: Span;
}

/** Lets the user pick a resource and a period, and renders `body` for them. */
function ResourceAndPeriodPicker({ body: Body }: { body: (choices: Choices) => VNode }): VNode {
  const { query } = useRoute();
  const labels = useLoad((signal) => client.labels({}, { signal }), [], ['provider.*']);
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
    (signal) => client.capacity({ class: className, ...range }, { signal }),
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

export function Capacity(): VNode {
  return <ResourceAndPeriodPicker body={CapacityReport} />;
}

/** A lead sees only the table of usage. */
export function ProjectUsage(): VNode {
  return <ResourceAndPeriodPicker body={UsageByProject} />;
}
