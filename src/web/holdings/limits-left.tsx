import type { VNode } from 'preact';
import type { LimitStanding } from '../../client/index.ts';
import { ProgressBar } from '../components/indicators.tsx';
import { Loaded } from '../components/placeholders.tsx';
import { Section } from '../components/section.tsx';
import { amountText, quantityText } from '../format/amounts.ts';
import { budgetDatesText, hoursText, isLow, rulesText } from '../format/limits.ts';
import { selectorText } from '../format/selector.ts';
import { capitalised } from '../format/text.ts';
import { durationText, secondsOf } from '../format/time.ts';
import type { Zone } from '../format/zone.ts';
import { client } from '../state/client.ts';
import { useNow } from '../state/clock.ts';
import { useLoad } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';

interface Gauge {
  readonly left: number;
  readonly allowed: number;
  readonly headline: string;
  readonly caption: string;
  readonly note?: string;
}

function gaugesOf({ limit, concurrent, budget }: LimitStanding, zone: Zone): Gauge[] {
  return [
    ...budget.map((each) => ({
      ...each,
      headline: `${hoursText(each.class, each.left)} left`,
      caption: `of ${quantityText(each.class, each.allowed)} in any ${durationText(limit.budget?.per ?? 0)}`,
      note: budgetDatesText(each, zone),
    })),
    ...concurrent.map(({ class: name, allowed, left }) => ({
      left,
      allowed,
      headline: `${amountText(name, left)} left`,
      caption: `of ${quantityText(name, allowed)} at a time`,
    })),
  ];
}

function LimitGauges({ usage }: { usage: LimitStanding }): VNode {
  const zone = useZone();
  const { where, perUser } = usage.limit;
  const reach = [
    perUser ? 'for you' : 'for the whole project',
    where && `on some hosts (${selectorText(where)})`,
    usage.site && 'set by the site',
  ];
  return (
    <div class="stack tight">
      <h3 class="small muted">{capitalised(reach.filter(Boolean).join(', '))}</h3>
      {gaugesOf(usage, zone).map(({ left, allowed, headline, caption, note }) => (
        <div key={headline + caption}>
          <p class="limits-left-line">
            <strong>{headline}</strong> <span class="muted small">{caption}</span>
          </p>
          <ProgressBar label={headline} isLow={isLow({ left, allowed })} max={allowed} value={left} />
          {note && <p class="muted small">{note}</p>}
        </div>
      ))}
      {rulesText(usage.limit, zone) && <p class="small">{rulesText(usage.limit, zone)}</p>}
    </div>
  );
}

/** Shows what is left of a project's budgets and caps. It renders nothing if the project has no limits. */
export function LimitsLeft({ project }: { project: string }): VNode | null {
  const load = useLoad((signal) => client.projects.limits(project, {}, { signal }), [project], ['lease.*']);
  const now = useNow();
  const inForce = load.data?.items.filter(({ limit: { until } }) => !until || secondsOf(until) > now) ?? [];
  if (load.error === undefined && inForce.length === 0) return null;
  return (
    <Section title={`Limits of ${project}`}>
      <Loaded load={load}>
        {() => (
          <div class="limits-left">
            {inForce.map((usage, index) => (
              <LimitGauges key={index} usage={usage} />
            ))}
          </div>
        )}
      </Loaded>
    </Section>
  );
}
