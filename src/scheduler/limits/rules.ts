import { endOf } from '../../model/lease.ts';
import { type Case, type Excess, growthOf } from './breach.ts';

export function overDuration({ allowance, lease, granted }: Case): Excess | null {
  const { maxDurationSeconds: allowed = Infinity } = allowance.limit;
  const asked = endOf(lease) - lease.start;
  // Otherwise a lease that was exempt for ending soon could be moved to any time.
  const isGranted =
    granted && endOf(lease) <= endOf(granted.lease) && asked <= endOf(granted.lease) - granted.lease.start;
  if (asked <= allowed || isGranted) return null;
  return { rule: 'maxDuration', allowed, asked, retryAt: Infinity, holdsFrom: -Infinity };
}

export function overAhead({ allowance, lease, granted, now }: Case): Excess | null {
  const { maxAheadSeconds: allowed = Infinity } = allowance.limit;
  const asked = lease.start - now;
  if (asked <= allowed || (granted && lease.start <= granted.lease.start)) return null;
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
export function roomBeside({ allowance, use }: Case, column: number): number[] {
  const caps = allowance.limit.concurrent ?? {};
  return allowance.classes.map((name, at) =>
    at === column && Object.hasOwn(caps, name) && use.row[at] !== 0
      ? (caps[name] as number) - (use.row[at] as number)
      : Infinity,
  );
}

/** The account must hold only the other leases. */
export function overConcurrent(subject: Case, column: number): Excess | null {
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
