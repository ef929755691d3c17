import { allocationsOf, endOf, type Lease } from '../../../model/lease.ts';
import { amountHeld, HOSTS, type ProviderShare } from '../../../model/limit.ts';
import { totalOf } from '../../../model/usage.ts';
import { sumBy } from '../../../model/values/lists.ts';
import { type Excess, growthOf, type LimitCase } from '../../placement/request/limit-breach.ts';

/** Whether it would hold more than it was granted. Trading one whole host for a larger one is not more. */
function isEnlarged({ allowance, allocations }: LimitCase, granted: Lease): boolean {
  const [has, had] = [allowance.applicableOf(allocations), allowance.applicableOf(allocationsOf(granted))];
  const sum = (shares: readonly ProviderShare[], name: string): number =>
    sumBy(shares, (share) => amountHeld(share, name));
  const slices = (shares: readonly ProviderShare[]): ProviderShare[] => shares.filter(({ whole }) => !whole);
  const rises = (name: string): boolean =>
    sum(has, name) > sum(had, name) && (name === HOSTS || sum(slices(has), name) > sum(slices(had), name));
  return Object.keys(totalOf(has)).some(rises);
}

/** One that is too long already may keep what it has, but not move it later: it may have been exempt for ending soon. */
function keepsItsLength(subject: LimitCase, granted: Lease, allowed: number): boolean {
  const { lease, use } = subject;
  const isNoLonger =
    endOf(lease) <= endOf(granted) && endOf(lease) - lease.start <= endOf(granted) - granted.start;
  return isNoLonger && (use.end - use.start <= allowed || !isEnlarged(subject, granted));
}

export function overDuration(subject: LimitCase): Excess | null {
  const { allowance, lease, granted } = subject;
  const { maxDurationSeconds: allowed = Infinity } = allowance.limit;
  const asked = endOf(lease) - lease.start;
  if (asked <= allowed || (granted && keepsItsLength(subject, granted.lease, allowed))) return null;
  return { rule: 'maxDuration', allowed, asked, retryAt: Infinity, holdsFrom: -Infinity };
}

export function overAhead(subject: LimitCase): Excess | null {
  const { allowance, lease, granted, now } = subject;
  const { maxAheadSeconds: allowed = Infinity } = allowance.limit;
  const asked = lease.start - now;
  if (asked <= allowed) return null;
  if (granted && lease.start <= granted.lease.start && !isEnlarged(subject, granted.lease)) return null;
  return {
    rule: 'maxAhead',
    allowed,
    asked,
    retryAt: Infinity,
    holdsFrom: now + allowed + 1,
    passesAt: lease.start - allowed,
  };
}

/** The most that others may hold of one class beside the lease, as a limit for the account's tree. */
export function roomBeside({ allowance, use }: LimitCase, column: number): number[] {
  const caps = allowance.limit.concurrent ?? {};
  return allowance.classes.map((name, at) =>
    at === column && Object.hasOwn(caps, name) && use.row[at] !== 0
      ? (caps[name] as number) - (use.row[at] as number)
      : Infinity,
  );
}

/** The account must hold only the other leases. */
export function overConcurrent(subject: LimitCase, column: number): Excess | null {
  const { allowance, lease, use } = subject;
  const room = roomBeside(subject, column);
  if (room[column] === Infinity) return null;
  const { held } = allowance.accountOf(lease.user);
  const time = Math.min(
    ...growthOf(subject, column).map(({ start, end }) => held.firstOver(start, end, room)),
  );
  if (time === Infinity) return null;
  const asked = use.row[column] as number;
  return {
    rule: 'concurrent',
    className: allowance.classes[column] as string,
    allowed: (room[column] as number) + asked,
    used: held.peak(time, time + 1)[column] as number,
    asked,
    window: { start: time, end: held.firstWithin(time, Infinity, room) },
    retryAt: held.firstFit(use.start, use.end - use.start, room),
    holdsFrom: (room[column] as number) < 0 ? -Infinity : use.start,
  };
}
