import { Option } from 'commander';
import type { LimitRequest } from '../../client/index.ts';
import { LIMIT_RULES } from '../../model/limit.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { duration, flag, mapFrom, once, resource, whereFlag, words } from '../../terminal/flags.ts';

export interface OverrideFlags {
  readonly overrideLimits?: boolean;
}

export function overrideFlag(): Option {
  return new Option('--override-limits', 'pay no heed to the project’s limits (administrators)');
}

type Amount = [className: string, amount: string];

export interface LimitFlags extends Omit<LimitRequest, 'concurrent' | 'budget'> {
  readonly concurrent?: Amount[];
  readonly budget?: Amount[];
  readonly per?: string;
}

function amounts(text: string, previous: Amount[] = []): Amount[] {
  return [...previous, ...words(text).map(resource)];
}

export function limitFlags(): Option[] {
  return [
    flag('--max-duration <duration>', 'the longest lease', once(duration)),
    flag('--max-ahead <duration>', 'how far ahead a lease may start', once(duration)),
    flag('--concurrent <class=amount>', 'the most held at once, such as hosts=4,gpu=16', amounts),
    flag('--budget <class=hours>', 'the most resource-hours in any --per, such as gpu=2000', amounts),
    flag('--per <duration>', 'the length of the budget’s window', once(duration)),
    flag('--release-if-idle <duration>', 'end a lease that has been idle for this long', once(duration)),
    whereFlag('providers'),
    new Option('--per-user', 'count each person apart'),
    flag('--exempt-within <duration>', 'waive it for a lease that ends this soon', once(duration)),
  ];
}

export function limitFrom({ concurrent, budget, per, ...rest }: LimitFlags): LimitRequest {
  const hours = mapFrom(budget);
  if (!hours !== !per)
    throw usageFailure('Give --budget and --per together, such as --budget gpu=2000 --per 30d.');
  const limit = {
    ...rest,
    concurrent: mapFrom(concurrent),
    budget: hours && per ? { per, hours } : undefined,
  };
  if (LIMIT_RULES.some((rule) => limit[rule] !== undefined)) return limit;
  throw usageFailure('Say what to limit, such as --max-duration 7d. --help lists the flags.');
}
