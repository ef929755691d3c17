import './limits-left.css';
import type { VNode } from 'preact';
import type { LimitStanding } from '../../client/index.ts';
import { amountText, quantityText } from '../format/amounts.ts';
import { isLow, rulesText } from '../format/limits.ts';
import { hoursText } from '../format/refusal.ts';
import { durationText } from '../format/time.ts';
import { capitalised } from '../format/words.ts';
import { Bar } from '../parts/bar.tsx';
import { Section } from '../parts/section.tsx';
import { Loaded } from '../parts/states.tsx';
import { client } from '../state/client.ts';
import { useLoad } from '../state/load.ts';
import { selectorText } from './holding.ts';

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

function Standing({ standing }: { standing: LimitStanding }): VNode {
  const { where, perUser } = standing.limit;
  const reach = [
    perUser ? 'for you' : 'for the whole project',
    where && `on some hosts (${selectorText(where)})`,
  ];
  return (
    <div class="stack tight">
      <h3 class="small muted">{capitalised(reach.filter(Boolean).join(', '))}</h3>
      {gaugesOf(standing).map(({ left, allowed, headline, caption }) => (
        <div key={headline + caption}>
          <p class="limits-left-line">
            <strong>{headline}</strong> <span class="muted small">{caption}</span>
          </p>
          <Bar label={headline} isLow={isLow({ left, allowed })} max={allowed} value={left} />
        </div>
      ))}
      {rulesText(standing.limit) && <p class="small">{rulesText(standing.limit)}</p>}
    </div>
  );
}

/** What is left of a project's budgets and caps. Nothing if it has no limits. */
export function LimitsLeft({ project }: { project: string }): VNode | null {
  const load = useLoad((signal) => client.projects.limits(project, {}, { signal }), [project], ['lease.*']);
  if (load.error === undefined && !load.data?.items.length) return null;
  return (
    <Section title={`Limits of ${project}`}>
      <Loaded load={load}>
        {({ items }) => (
          <div class="limits-left">
            {items.map((standing, index) => (
              <Standing key={index} standing={standing} />
            ))}
          </div>
        )}
      </Loaded>
    </Section>
  );
}
