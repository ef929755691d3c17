import { DAY, HOUR, MINUTE } from '../../format/time.ts';
import type { Option } from '../../parts/field.tsx';

/** How far the chart reaches each way from now. */
export interface Span extends Option {
  readonly seconds: number;
  readonly stepSeconds: number;
  readonly tickSeconds: number;
}

const WEEK: Span = {
  value: '7d',
  label: '7 days',
  seconds: 7 * DAY,
  stepSeconds: 2 * HOUR,
  tickSeconds: 2 * DAY,
};

export const SPANS: readonly Span[] = [
  { value: '1d', label: '24 hours', seconds: DAY, stepSeconds: 15 * MINUTE, tickSeconds: 6 * HOUR },
  WEEK,
  { value: '30d', label: '30 days', seconds: 30 * DAY, stepSeconds: 12 * HOUR, tickSeconds: 7 * DAY },
  { value: '90d', label: '90 days', seconds: 90 * DAY, stepSeconds: DAY, tickSeconds: 21 * DAY },
];

export function spanNamed(name: string | null): Span {
  return SPANS.find(({ value }) => value === name) ?? WEEK;
}
