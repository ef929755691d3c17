import { DEFAULT_POLICY, type Policy } from '../../model/bounds.ts';
import { formatDuration, parseDuration } from '../../model/durations.ts';
import { ParseError } from '../../model/refusal.ts';
import { type Choice, type Environment, switchIn } from './environment.ts';

const MAX_CAP_SECONDS = 30 * 86_400;

type Rate = number | 'off';

/** A site's policy, under the names of its flags. */
export interface PolicyChoices {
  readonly openCalendar: boolean;
  readonly neverMove: boolean;
  /** In seconds, as is `maxMinRun`. */
  readonly maxNotice: number;
  readonly maxMinRun: number;
  readonly requestsPerMinute: Rate;
  readonly failedSignInsPerMinute: Rate;
}

function parseCap(text: string): number {
  const seconds = parseDuration(text);
  if (seconds <= MAX_CAP_SECONDS) return seconds;
  throw new ParseError(`give at most ${formatDuration(MAX_CAP_SECONDS)}`);
}

function parseRate(text: string): Rate {
  const rate = text.trim().toLowerCase();
  if (rate === 'off') return rate;
  if (/^[1-9]\d{0,7}$/.test(rate)) return Number(rate);
  throw new ParseError('give a whole number from 1 to 99999999, or "off"');
}

export const MAX_NOTICE: Choice<number> = {
  variable: 'LEASEHOLD_MAX_NOTICE',
  parse: parseCap,
  byDefault: DEFAULT_POLICY.maxNoticeSeconds,
};

export const MAX_MIN_RUN: Choice<number> = {
  variable: 'LEASEHOLD_MAX_MIN_RUN',
  parse: parseCap,
  byDefault: DEFAULT_POLICY.maxMinRunSeconds,
};

export const REQUESTS_PER_MINUTE: Choice<Rate> = {
  variable: 'LEASEHOLD_REQUESTS_PER_MINUTE',
  parse: parseRate,
  byDefault: DEFAULT_POLICY.requestsPerMinute ?? 'off',
};

export const FAILED_SIGN_INS_PER_MINUTE: Choice<Rate> = {
  variable: 'LEASEHOLD_FAILED_SIGN_INS_PER_MINUTE',
  parse: parseRate,
  byDefault: DEFAULT_POLICY.failedSignInsPerMinute ?? 'off',
};

export function switchesIn(env: Environment): Pick<PolicyChoices, 'openCalendar' | 'neverMove'> {
  return {
    openCalendar: switchIn(env, 'LEASEHOLD_OPEN_CALENDAR'),
    neverMove: switchIn(env, 'LEASEHOLD_NEVER_MOVE'),
  };
}

export function policyOf(choices: PolicyChoices): Policy {
  const orNull = (rate: Rate): number | null => (rate === 'off' ? null : rate);
  return {
    openCalendar: choices.openCalendar,
    makeRoom: !choices.neverMove,
    maxNoticeSeconds: choices.maxNotice,
    maxMinRunSeconds: choices.maxMinRun,
    requestsPerMinute: orNull(choices.requestsPerMinute),
    failedSignInsPerMinute: orNull(choices.failedSignInsPerMinute),
  };
}
