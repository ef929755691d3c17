import type { Allocation } from '../../../model/allocation.ts';
import { shareOn } from '../../placement/candidates/shares.ts';
import type { Breach } from '../../placement/request/limit-breach.ts';
import { canAvoidLimit } from '../../placement/request/limit-steering.ts';
import { type PlacementRequest, requestCopies } from '../../placement/request/request.ts';
import type { Trial } from '../../placement/request/trial.ts';
import type { Allowance } from '../../state/allowance.ts';
import type { Request } from '../request.ts';
import { allowancesOn, breachUnder } from './check.ts';

/** Copies that count for no more under a limit than the ask's would, wherever they went. */
function cheapest(ask: PlacementRequest, count: number, allowance: Allowance): Allocation[] {
  if (canAvoidLimit(ask, allowance)) return [];
  const shares = ask.candidates.all.map((schedule) => shareOn(schedule, ask.reservation, { copy: 0 }));
  const [first] = shares;
  if (!first) return [];
  const leastOf = (name: string): number =>
    shares.reduce(
      (least, { resources }) =>
        Math.min(least, Object.hasOwn(resources, name) ? (resources[name] as number) : 0),
      Infinity,
    );
  const resources = Object.fromEntries(Object.keys(first.resources).map((name) => [name, leastOf(name)]));
  return Array.from({ length: count }, (_, copy) => ({ ...first, copy, resources }));
}

/**
 * For a new lease that found no room, a limit that would refuse it on any provider, at this start and every later
 * one. That is the better answer, because waiting for room would not help.
 */
export function certainBreach(trial: Trial, { lease, least }: Request): Breach | undefined {
  const { view } = trial;
  if (view.state.records.leases.has(lease.id)) return undefined;
  for (const allowance of allowancesOn(view, lease)) {
    const copies = least.flatMap((count, index) =>
      cheapest(requestCopies(trial, lease, index, []), count, allowance),
    );
    const breach = breachUnder(view, allowance, lease, copies);
    if (breach?.retryAt === Infinity) return breach;
  }
  return undefined;
}
