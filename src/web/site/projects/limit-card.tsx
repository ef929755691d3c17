import './limit-card.css';
import type { ComponentChildren, VNode } from 'preact';
import type { Limit, LimitStanding } from '../../../client/index.ts';
import { amountText, quantityText } from '../../format/amounts.ts';
import { hoursText } from '../../format/refusal.ts';
import { requirementText, selectorIn } from '../../format/selector.ts';
import { durationText } from '../../format/time.ts';
import { listed } from '../../format/words.ts';

function scopeText({ where = '', perUser }: Limit): string {
  const filters = selectorIn(where)?.map(requirementText) ?? [];
  return `${perUser ? 'Each person' : 'The whole project'}, on ${filters.length > 0 ? `hosts with ${listed(filters)}` : 'all hosts'}`;
}

function rulesOf({ maxDuration, maxAhead, releaseIfIdle, exemptWithin }: Limit): string[] {
  return [
    maxDuration && `A lease lasts at most ${durationText(maxDuration)}.`,
    maxAhead && `A lease starts at most ${durationText(maxAhead)} ahead.`,
    releaseIfIdle && `A lease that is idle for ${durationText(releaseIfIdle)} is released.`,
    exemptWithin && `A lease that ends within ${durationText(exemptWithin)} is exempt.`,
  ].flatMap((rule) => rule ?? []);
}

function Meter(props: { title: string; note: string; allowed: number; left: number }): VNode {
  const { title, note, allowed, left } = props;
  return (
    <div class="limit-meter">
      <strong>{title}</strong>
      <meter aria-label={title} max={allowed} value={allowed - left} data-full={left <= 0} />
      <span class="muted small">{note}</span>
    </div>
  );
}

/** A limit in words, and how much of it is taken. The children are its buttons. */
export function LimitCard({
  standing,
  children,
}: {
  standing: LimitStanding;
  children?: ComponentChildren;
}): VNode {
  const { limit, concurrent, budget } = standing;
  const rules = rulesOf(limit).join(' ');
  return (
    <div class="card stack">
      <div class="row spread">
        <h3>{scopeText(limit)}</h3>
        <div class="row">{children}</div>
      </div>
      {rules && <p>{rules}</p>}
      {concurrent.length + budget.length > 0 && (
        <div class="columns">
          {concurrent.map(({ class: name, held, ...rest }) => (
            <Meter
              key={name}
              title={`${amountText(name, rest.allowed)} at once`}
              note={`${quantityText(name, held)} held now, ${quantityText(name, rest.left)} left`}
              {...rest}
            />
          ))}
          {budget.map(({ class: name, spent, booked, ...rest }) => {
            const hours = (amount: number): string => quantityText(name, Math.round(amount * 10) / 10);
            return (
              <Meter
                key={`${name} hours`}
                title={`${hoursText(name, rest.allowed)} in any ${durationText(limit.budget?.per ?? 0)}`}
                note={`${hours(spent)} spent, ${hours(booked)} booked, ${hours(rest.left)} left`}
                {...rest}
              />
            );
          })}
        </div>
      )}
    </div>
  );
}
