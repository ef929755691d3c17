import { DEFAULT_POLICY, type Policy } from '../../model/bounds.ts';
import { ParseError } from '../../model/refusal.ts';
import { formatDuration, parseDuration } from '../../model/time/durations.ts';
import { type Choice, type Environment, switchIn } from './environment.ts';

const MAX_CAP_SECONDS = 30 * 86_400;

type Most = number | 'off';

/** A site's policy, under the names of its flags. */
export interface PolicyChoices {
  readonly openCalendar: boolean;
  readonly neverMove: boolean;
  /** In seconds, as is `maxMinRun`. */
  readonly maxNotice: number;
  readonly maxMinRun: number;
  readonly requestsPerMinute: Most;
  readonly failedSignInsPerMinute: Most;
  readonly maxLiveLeases: Most;
}

function parseCap(text: string): number {
  const seconds = parseDuration(text);
  if (seconds <= MAX_CAP_SECONDS) return seconds;
  throw new ParseError(`give at most ${formatDuration(MAX_CAP_SECONDS)}`);
}

function parseMost(text: string): Most {
  const most = text.trim().toLowerCase();
  if (most === 'off') return most;
  if (/^[1-9]\d{0,7}$/.test(most)) return Number(most);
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

export const REQUESTS_PER_MINUTE: Choice<Most> = {
  variable: 'LEASEHOLD_REQUESTS_PER_MINUTE',
  parse: parseMost,
  byDefault: DEFAULT_POLICY.requestsPerMinute ?? 'off',
};

export const FAILED_SIGN_INS_PER_MINUTE: Choice<Most> = {
  variable: 'LEASEHOLD_FAILED_SIGN_INS_PER_MINUTE',
  parse: parseMost,
  byDefault: DEFAULT_POLICY.failedSignInsPerMinute ?? 'off',
};

export const MAX_LIVE_LEASES: Choice<Most> = {
  variable: 'LEASEHOLD_MAX_LIVE_LEASES',
  parse: parseMost,
  byDefault: DEFAULT_POLICY.maxLiveLeases ?? 'off',
};

export function switchesIn(env: Environment): Pick<PolicyChoices, 'openCalendar' | 'neverMove'> {
  return {
    openCalendar: switchIn(env, 'LEASEHOLD_OPEN_CALENDAR'),
    neverMove: switchIn(env, 'LEASEHOLD_NEVER_MOVE'),
  };
}

export function policyOf(choices: PolicyChoices, concurrency = DEFAULT_POLICY.concurrency): Policy {
  const orNull = (most: Most): number | null => (most === 'off' ? null : most);
  return {
    openCalendar: choices.openCalendar,
    makeRoom: !choices.neverMove,
    maxNoticeSeconds: choices.maxNotice,
    maxMinRunSeconds: choices.maxMinRun,
    requestsPerMinute: orNull(choices.requestsPerMinute),
    failedSignInsPerMinute: orNull(choices.failedSignInsPerMinute),
    maxLiveLeases: orNull(choices.maxLiveLeases),
    concurrency,
  };
}
