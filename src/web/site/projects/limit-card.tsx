import type { ComponentChildren, VNode } from 'preact';
import type { Limit, LimitStanding } from '../../../client/index.ts';
import { ProgressBar } from '../../components/indicators.tsx';
import { amountText, quantityText } from '../../format/amounts.ts';
import { hoursText, isLow, rulesText } from '../../format/limits.ts';
import { requirementText, tryParseSelector } from '../../format/selector.ts';
import { listText } from '../../format/text.ts';
import { durationText } from '../../format/time.ts';

function scopeText({ where = '', perUser }: Limit): string {
  const filters = tryParseSelector(where)?.map(requirementText) ?? [];
  return `${perUser ? 'Each person' : 'The whole project'}, on ${filters.length > 0 ? `hosts with ${listText(filters)}` : 'all hosts'}`;
}

function Meter(props: { title: string; note: string; allowed: number; left: number }): VNode {
  const { title, note, allowed, left } = props;
  return (
    <div>
      <strong>{title}</strong>
      <ProgressBar label={title} max={allowed} value={allowed - left} isLow={isLow(props)} />
      <span class="muted small">{note}</span>
    </div>
  );
}

/** Describes a limit, and shows how much of it is used. `children` are its buttons. */
export function LimitCard({
  usage,
  children,
}: {
  usage: LimitStanding;
  children?: ComponentChildren;
}): VNode {
  const { limit, concurrent, budget } = usage;
  const rules = rulesText(limit);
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
