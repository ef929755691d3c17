import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { HOSTS } from '../../../model/limit.ts';
import { GPU } from '../../../model/provider.ts';
import { classTitle, inClassOrder } from '../../format/amounts.ts';
import { instantOf } from '../../format/time.ts';
import { Choice, SelectField } from '../../parts/field.tsx';
import { NoHosts } from '../../parts/no-hosts.tsx';
import { Loaded } from '../../parts/states.tsx';
import { client } from '../../state/client.ts';
import { useEvents } from '../../state/live.ts';
import { useLoad } from '../../state/load.ts';
import { useNow } from '../../state/now.ts';
import { usePoll } from '../../state/poll.ts';
import { setQuery, useRoute } from '../../state/router.ts';
import { useZone } from '../../state/zone.ts';
import { UsageByProject } from './by-project.tsx';
import { History, Present } from './history.tsx';
import { SPANS, type Span, spanNamed } from './spans.ts';

const REFRESH_MS = 10_000;

interface Choices {
  readonly className: string;
  readonly span: Span;
}

/** The choice of a resource and a period, above what they choose. */
function Chooser({ body: Body }: { body: (choices: Choices) => VNode }): VNode {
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
              <Choice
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

/** The history is a heavy query, so on a busy site it follows events at a distance. */
function useRestedRefresh(reload: () => void): void {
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

function Splits({ className, span }: Choices): VNode {
  const { seconds, stepSeconds } = span;
  const now = useNow(60);
  // Buckets begin on round local times.
  const edge = now - ((now + useZone().offsetSeconds(now)) % stepSeconds);
  const range = { from: instantOf(edge - seconds), to: instantOf(edge + seconds), step: `${stepSeconds}s` };
  const capacity = useLoad(
    (signal) => client.capacity({ class: className, ...range }, { signal }),
    [className, span, edge],
  );
  useRestedRefresh(capacity.reload);
  return (
    <>
      <Loaded load={capacity}>
        {(data) => (
          <>
            <Present capacity={data} />
            <History capacity={data} span={span} />
          </>
        )}
      </Loaded>
      <UsageByProject className={className} span={span} />
    </>
  );
}

export function Capacity(): VNode {
  return <Chooser body={Splits} />;
}

/** What a lead may see of it. */
export function ProjectUsage(): VNode {
  return <Chooser body={UsageByProject} />;
}
