// Puts a project's limits into words.

import type { Limit, LimitFinding, LimitStanding } from '../../client/index.ts';
import type { Waiver } from '../../model/limit.ts';
import { amountText, quantityText } from './amounts.ts';
import { durationText } from './time.ts';
import type { Zone } from './zone.ts';

const LOW_SHARE = 0.15;

export const WAIVER_TITLES: Readonly<Record<Waiver, string>> = {
  admin: 'An administrator',
  lead: 'A lead or an administrator',
  nobody: 'Nobody',
};

/** Tells whether a cap or a budget is nearly used up. */
export function isLow({ left, allowed }: { left: number; allowed: number }): boolean {
  return left <= allowed * LOW_SHARE;
}

/** Returns a limit's rules about time, as sentences. */
export function rulesText(
  { maxDuration, maxAhead, releaseIfIdle, exemptWithin, from, until, waivableBy }: Limit,
  zone: Zone,
): string {
  const dates = [from && `from ${zone.dayAndTime(from)}`, until && `until ${zone.dayAndTime(until)}`];
  return [
    (from || until) && `It binds only the part of a lease ${dates.filter(Boolean).join(' ')}.`,
    maxDuration && `A lease may last ${durationText(maxDuration)}.`,
    maxAhead && `A lease may start up to ${durationText(maxAhead)} ahead.`,
    releaseIfIdle && `A lease is released after ${durationText(releaseIfIdle)} idle.`,
    exemptWithin && `Waived for a lease that ends within ${durationText(exemptWithin)}.`,
    waivableBy && `${WAIVER_TITLES[waivableBy]} may approve a request over it.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Formats resource-hours: `1,200 GPU-hours`. */
export function hoursText(className: string, hours: number): string {
  const unit = className === 'hosts' ? 'host' : className.replace(/^[cg]pu$/, (name) => name.toUpperCase());
  return `${quantityText(className, hours >= 100 ? Math.round(hours) : Math.round(hours * 10) / 10)} ${unit}-hours`;
}

/** Says which dates a budget's figures cover, and whether a later period has less left. */
export function budgetDatesText(
  { class: name, from, to, later }: LimitStanding['budget'][number],
  zone: Zone,
): string {
  const covered = `Counts ${zone.day(from)} to ${zone.day(to)}.`;
  if (!later) return covered;
  return `${covered} From ${zone.day(later.start)} to ${zone.day(later.end)}, ${hoursText(name, later.booked)} are booked, which leaves ${hoursText(name, later.left)}.`;
}

/** Explains which limit refuses a request, and by how much. */
export function limitText(
  { rule, class: className = '', allowed, used, asked, window }: LimitFinding,
  zone: Zone,
): string {
  const span = (value: typeof allowed): string => (value === null ? 'without end' : durationText(value));
  const amount = (value: typeof used): string => amountText(className, Number(value));
  const hours = (value: typeof used): string => hoursText(className, Number(value));
  switch (rule) {
    case 'maxDuration':
      return `A lease may last ${span(allowed)} at most, and this one would last ${span(asked)}.`;
    case 'maxAhead':
      return `A lease may start up to ${span(allowed)} ahead, and this one would start in ${span(asked)}.`;
    case 'releaseIfIdle':
      return `A lease must be released once it has been idle for ${span(allowed)}.`;
    case 'concurrent': {
      const others =
        used && window ? `, and other leases hold ${amount(used)} on ${zone.dayAndTime(window.start)}` : '';
      return `You may hold ${amount(allowed)} at once. This needs ${amount(asked)}${others}.`;
    }
    case 'budget':
      return `The budget is ${hours(allowed)}${used ? `, of which other leases take ${hours(used)}${window ? ` in ${zone.window(window.start, window.end)}` : ''}` : ''}. This ${asked === null ? 'has no end' : `needs ${hours(asked)}`}.`;
  }
}
