// The refusal that a caller gets for going over a limit.
import type { Lease } from '../../../model/lease.ts';
import { Refusal } from '../../../model/refusal.ts';
import { formatDuration, isoDuration } from '../../../model/time/durations.ts';
import { formatInstant } from '../../../model/time/instants.ts';
import { formatAmount, plainAmount } from '../../../model/values/amounts.ts';
import type { LimitFinding } from '../../../model/wire/limits.ts';
import type { Breach } from '../../placement/request/limit-breach.ts';
import type { View } from '../../state/draft.ts';
import { idleLimitOn } from './check.ts';

function factsOf({ rule, className = '', allowed, used = 0, asked, window, allowance }: Breach): string {
  const amount = (value: number): string => formatAmount(className, Math.round(value));
  const span = (seconds: number): string => (seconds === Infinity ? 'no limit' : formatDuration(seconds));
  const from = formatInstant(window?.start ?? 0);
  switch (rule) {
    case 'maxDuration':
      return `a lease may last ${span(allowed)}, and this one ${asked === Infinity ? 'has no end' : `lasts ${span(asked)}`}`;
    case 'maxAhead':
      return `a lease may start up to ${span(allowed)} ahead, and this one starts in ${span(asked)}`;
    case 'releaseIfIdle':
      return `a lease is released once it has been idle for ${span(allowed)} at the most`;
    case 'concurrent':
      return `${amount(allowed)} ${className} may be held at once; other leases hold ${amount(used)} at ${from}, and this lease needs ${amount(asked)}`;
    case 'budget':
      return `${amount(allowed)} hours of ${className} may be held in any ${span(allowance.limit.budget?.perSeconds ?? 0)}; ${amount(used)} are used in the one from ${from}, and this lease adds ${amount(asked)}`;
  }
}

/** Returns a sentence that names the limit and says how much of it is used. */
export function describeBreach({ project }: Lease, breach: Breach): string {
  const { where, perUser, from, until } = breach.allowance.limit;
  const scope = [
    perUser && ' for each user',
    where && ` on ${where}`,
    from !== undefined && ` from ${formatInstant(from)}`,
    until !== undefined && ` until ${formatInstant(until)}`,
  ]
    .filter(Boolean)
    .join('');
  const whose = breach.allowance.isSiteLimit ? `that the site sets for ${project}` : `of ${project}`;
  return `This is over the ${breach.rule} limit ${whose}${scope}: ${factsOf(breach)}`;
}

/** Returns the breach as the API shows it. */
export function limitFindingOf({
  rule,
  className,
  allowed,
  used,
  asked,
  window,
  passesAt,
  allowance,
}: Breach): LimitFinding {
  const shown = (value: number): number | string | null =>
    value === Infinity
      ? null
      : className === undefined
        ? isoDuration(value)
        : plainAmount(className, Math.round(value));
  const instant = (time = Infinity): string | null => (time === Infinity ? null : formatInstant(time));
  return {
    index: allowance.index,
    site: allowance.isSiteLimit || undefined,
    rule,
    class: className,
    allowed: shown(allowed),
    used: used === undefined ? undefined : shown(used),
    asked: shown(asked),
    window: window && { start: formatInstant(window.start), end: instant(window.end) },
    passesAt: instant(passesAt),
  };
}

/** A refusal by a limit. It keeps its lease, so that the search for a time that passes can run outside the lock. */
export class LimitExceeded extends Refusal {
  readonly lease: Lease;
  readonly breach: Breach;
  readonly preface: string;

  constructor(lease: Lease, breach: Breach, preface = '', extras: Refusal['extras'] = {}) {
    super(
      'limit-exceeded',
      `${preface}${describeBreach(lease, breach)}; ask for less, or ask an administrator`,
      {
        limit: limitFindingOf(breach),
        ...extras,
      },
    );
    this.lease = lease;
    this.breach = breach;
    this.preface = preface;
  }
}

/** Refuses to lengthen or lift a `releaseIfIdle` past what a limit imposes. */
export function requireIdleLimit(view: View, stored: Lease, wanted: Lease): void {
  const asked = wanted.releaseIfIdleSeconds ?? Infinity;
  const allowance = asked > (stored.releaseIfIdleSeconds ?? Infinity) && idleLimitOn(view, wanted);
  if (!allowance) return;
  const allowed = allowance.limit.releaseIfIdleSeconds ?? Infinity;
  throw new LimitExceeded(wanted, {
    rule: 'releaseIfIdle',
    allowance,
    allowed,
    asked,
    retryAt: Infinity,
    holdsFrom: -Infinity,
  });
}
