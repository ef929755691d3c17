import type { VNode } from 'preact';
import type { LimitStanding } from '../../client/index.ts';
import { ProgressBar } from '../components/indicators.tsx';
import { Loaded } from '../components/placeholders.tsx';
import { Section } from '../components/section.tsx';
import { amountText, quantityText } from '../format/amounts.ts';
import { hoursText, isLow, rulesText } from '../format/limits.ts';
import { selectorText } from '../format/selector.ts';
import { capitalised } from '../format/text.ts';
import { durationText } from '../format/time.ts';
import { client } from '../state/client.ts';
import { useLoad } from '../state/load.ts';

interface Gauge {
  readonly left: number;
  readonly allowed: number;
  readonly headline: string;
  readonly caption: string;
}

function gaugesOf({ limit, concurrent, budget }: LimitStanding): Gauge[] {
  return [
    ...budget.map(({ class: name, allowed, left }) => ({
      left,
      allowed,
      headline: `${hoursText(name, left)} left`,
      caption: `of ${quantityText(name, allowed)} in any ${durationText(limit.budget?.per ?? 0)}`,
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
  const { where, perUser } = usage.limit;
  const reach = [
    perUser ? 'for you' : 'for the whole project',
    where && `on some hosts (${selectorText(where)})`,
  ];
  return (
    <div class="stack tight">
      <h3 class="small muted">{capitalised(reach.filter(Boolean).join(', '))}</h3>
      {gaugesOf(usage).map(({ left, allowed, headline, caption }) => (
        <div key={headline + caption}>
          <p class="limits-left-line">
            <strong>{headline}</strong> <span class="muted small">{caption}</span>
          </p>
          <ProgressBar label={headline} isLow={isLow({ left, allowed })} max={allowed} value={left} />
        </div>
      ))}
      {rulesText(usage.limit) && <p class="small">{rulesText(usage.limit)}</p>}
    </div>
  );
}

/** Shows what is left of a project's budgets and caps. It renders nothing if the project has no limits. */
export function LimitsLeft({ project }: { project: string }): VNode | null {
  const load = useLoad((signal) => client.projects.limits(project, {}, { signal }), [project], ['lease.*']);
  if (load.error === undefined && !load.data?.items.length) return null;
  return (
    <Section title={`Limits of ${project}`}>
      <Loaded load={load}>
        {({ items }) => (
          <div class="limits-left">
            {items.map((usage, index) => (
              <LimitGauges key={index} usage={usage} />
            ))}
          </div>
        )}
      </Loaded>
    </Section>
  );
}
