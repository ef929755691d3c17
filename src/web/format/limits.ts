import type { Limit } from '../../client/index.ts';
import { durationText } from './time.ts';

const LOW_SHARE = 0.15;

/** Whether a cap or a budget is nearly used up. */
export function isLow({ left, allowed }: { left: number; allowed: number }): boolean {
  return left <= allowed * LOW_SHARE;
}

/** A limit's rules on time, as sentences. */
export function rulesText({ maxDuration, maxAhead, releaseIfIdle, exemptWithin }: Limit): string {
  return [
    maxDuration && `A lease may last ${durationText(maxDuration)}.`,
    maxAhead && `A lease may start up to ${durationText(maxAhead)} ahead.`,
    releaseIfIdle && `A lease is released after ${durationText(releaseIfIdle)} idle.`,
    exemptWithin && `Waived for a lease that ends within ${durationText(exemptWithin)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
