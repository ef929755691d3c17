// The settings that make a site's policy, with their variables and defaults.

import { DEFAULT_POLICY, type Policy } from '../../model/bounds.ts';
import { ParseError } from '../../model/refusal.ts';
import { DAY, formatDuration, parseDuration } from '../../model/time/durations.ts';
import { type Environment, readSwitch, type Setting } from './environment.ts';

const MAX_CAP_SECONDS = 30 * 86_400;

type CountOrOff = number | 'off';

/** A site's policy, under the names of its flags. */
export interface PolicySettings {
  readonly openCalendar: boolean;
  readonly neverMove: boolean;
  /** This, `maxMinRun` and `fairShareAfter` are in seconds. */
  readonly maxNotice: number;
  readonly maxMinRun: number;
  /** In seconds. */
  readonly keepAudit: number;
  readonly fairShareAfter: CountOrOff;
  readonly requestsPerMinute: CountOrOff;
  readonly failedSignInsPerMinute: CountOrOff;
  readonly maxLiveLeases: CountOrOff;
}

function parseCap(text: string): number {
  const seconds = parseDuration(text);
  if (seconds <= MAX_CAP_SECONDS) return seconds;
  throw new ParseError(`give at most ${formatDuration(MAX_CAP_SECONDS)}`);
}

function parseCountOrOff(text: string): CountOrOff {
  const count = text.trim().toLowerCase();
  if (count === 'off') return count;
  if (/^[1-9]\d{0,7}$/.test(count)) return Number(count);
  throw new ParseError('give a whole number from 1 to 99999999, or "off"');
}

export const MAX_NOTICE: Setting<number> = {
  variable: 'LEASEHOLD_MAX_NOTICE',
  parse: parseCap,
  byDefault: DEFAULT_POLICY.maxNoticeSeconds,
};

export const MAX_MIN_RUN: Setting<number> = {
  variable: 'LEASEHOLD_MAX_MIN_RUN',
  parse: parseCap,
  byDefault: DEFAULT_POLICY.maxMinRunSeconds,
};

export const KEEP_AUDIT: Setting<number> = {
  variable: 'LEASEHOLD_KEEP_AUDIT',
  parse(text) {
    const seconds = parseDuration(text);
    if (seconds >= DAY && seconds <= 36_500 * DAY) return seconds;
    throw new ParseError('give from 1d to 36500d');
  },
  byDefault: DEFAULT_POLICY.keepAuditSeconds,
};

export const FAIR_SHARE_AFTER: Setting<CountOrOff> = {
  variable: 'LEASEHOLD_FAIR_SHARE_AFTER',
  parse: (text) => (text.trim().toLowerCase() === 'off' ? 'off' : parseCap(text)),
  byDefault: DEFAULT_POLICY.fairShareAfterSeconds ?? 'off',
};

export const REQUESTS_PER_MINUTE: Setting<CountOrOff> = {
  variable: 'LEASEHOLD_REQUESTS_PER_MINUTE',
  parse: parseCountOrOff,
  byDefault: DEFAULT_POLICY.requestsPerMinute ?? 'off',
};

export const FAILED_SIGN_INS_PER_MINUTE: Setting<CountOrOff> = {
  variable: 'LEASEHOLD_FAILED_SIGN_INS_PER_MINUTE',
  parse: parseCountOrOff,
  byDefault: DEFAULT_POLICY.failedSignInsPerMinute ?? 'off',
};

export const MAX_LIVE_LEASES: Setting<CountOrOff> = {
  variable: 'LEASEHOLD_MAX_LIVE_LEASES',
  parse: parseCountOrOff,
  byDefault: DEFAULT_POLICY.maxLiveLeases ?? 'off',
};

export function switchesIn(env: Environment): Pick<PolicySettings, 'openCalendar' | 'neverMove'> {
  return {
    openCalendar: readSwitch(env, 'LEASEHOLD_OPEN_CALENDAR'),
    neverMove: readSwitch(env, 'LEASEHOLD_NEVER_MOVE'),
  };
}

export function policyOf(settings: PolicySettings, concurrency = DEFAULT_POLICY.concurrency): Policy {
  const orNull = (count: CountOrOff): number | null => (count === 'off' ? null : count);
  return {
    openCalendar: settings.openCalendar,
    makeRoom: !settings.neverMove,
    maxNoticeSeconds: settings.maxNotice,
    maxMinRunSeconds: settings.maxMinRun,
    keepAuditSeconds: settings.keepAudit,
    fairShareAfterSeconds: orNull(settings.fairShareAfter),
    requestsPerMinute: orNull(settings.requestsPerMinute),
    failedSignInsPerMinute: orNull(settings.failedSignInsPerMinute),
    maxLiveLeases: orNull(settings.maxLiveLeases),
    isMemoryFixed: false,
    concurrency,
  };
}
