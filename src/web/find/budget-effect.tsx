import type { VNode } from 'preact';
import { type Allocation, collect, type LimitStanding } from '../../client/index.ts';
import { sumBy } from '../../model/values/lists.ts';
import { amountIn } from '../format/amounts.ts';
import { hoursText } from '../format/refusal.ts';
import { durationText, HOUR } from '../format/time.ts';
import { client } from '../state/client.ts';
import { useLoad } from '../state/load.ts';
import type { Need } from './layouts.ts';
import { naming } from './stock.ts';

interface BudgetProps {
  readonly project: string;
  readonly need: Need;
  readonly allocations: readonly Allocation[];
}

type Effect = LimitStanding['budget'][number] & {
  readonly limit: LimitStanding['limit'];
  readonly hours: number;
};

/** A limit binds the providers that it selects, unless the project owns them. */
async function boundBy(
  { where }: LimitStanding['limit'],
  { project, allocations }: BudgetProps,
  signal: AbortSignal,
): Promise<Allocation[]> {
  const names = [...new Set(allocations.map(({ provider }) => provider))];
  const providers = await collect(client.providers.all({ where: naming(names, where) ?? where }, { signal }));
  const bound = new Set(providers.filter(({ owner }) => owner !== project).map(({ name }) => name));
  return allocations.filter(({ provider }) => bound.has(provider));
}

async function effectsOf(props: BudgetProps, signal: AbortSignal): Promise<Effect[]> {
  const { project, need } = props;
  const { items } = await client.projects.limits(project, {}, { signal });
  const effects: Effect[] = [];
  for (const { limit, budget } of items.filter((item) => item.budget.length > 0)) {
    const bound = await boundBy(limit, props, signal);
    for (const standing of budget) {
      const held = sumBy(bound, ({ resources }) =>
        standing.class === 'hosts' ? Number(need.kind === 'hosts') : amountIn(resources, standing.class),
      );
      if (held > 0) effects.push({ ...standing, limit, hours: (held * need.seconds) / HOUR });
    }
  }
  return effects;
}

function EffectBar({ class: className, allowed, left, hours, limit }: Effect): VNode {
  const percent = (part: number): string => `${(100 * part) / allowed}%`;
  const whose = limit.perUser ? 'your' : 'the project’s';
  return (
    <div class="budget-effect">
      <p>
        It takes <strong>{hoursText(className, hours)}</strong> of {whose} budget
        {hours <= left && `, and leaves ${hoursText(className, left - hours)} or more`}.
      </p>
      <div class="budget-effect-bar" aria-hidden="true">
        <span style={{ width: percent(allowed - left) }} />
        <span style={{ width: percent(Math.min(hours, left)) }} />
      </div>
      <p class="muted small">
        The budget is {hoursText(className, allowed)} in any {durationText(limit.budget?.per ?? 0)}.
      </p>
    </div>
  );
}

/** What a booking would take of each budget that binds it. */
export function BudgetEffect(props: BudgetProps): VNode {
  const { data = [] } = useLoad((signal) => effectsOf(props, signal), [JSON.stringify(props)]);
  return (
    <>
      {data.map((effect, index) => (
        <EffectBar key={index} {...effect} />
      ))}
    </>
  );
}
