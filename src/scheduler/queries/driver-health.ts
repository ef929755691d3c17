import { type Grant, isUnanswered } from '../../model/grant.ts';
import type { Provider } from '../../model/provider.ts';
import { groupBy } from '../../model/values/lists.ts';
import type { View } from '../state/draft.ts';

interface DriverHealth {
  readonly name: string;
  /** How many of its tokens have not expired. */
  readonly tokens: number;
  readonly providers: Readonly<Record<Provider['status'], number>>;
  readonly grants: Readonly<Record<'listed' | 'waiting' | 'overdue' | 'failed', number>>;
}

/** Returns the names of all drivers that a provider or a token refers to. */
export function driverNames({ state: { records } }: View): Set<string> {
  const named = [...records.providers.values(), ...records.tokens.values()];
  return new Set(named.flatMap(({ driver }) => driver ?? []));
}

/**
 * Classifies a grant. An unanswered grant with no timer is overdue, as the timer stops when it makes the
 * provider unreachable.
 */
function problemOf(grant: Grant): keyof DriverHealth['grants'] | null {
  if (isUnanswered(grant)) return grant.answerBy === null ? 'overdue' : 'waiting';
  return grant.state === 'failed' ? 'failed' : null;
}

/** Counts a driver's providers by status, and its grants by what is wrong with them. */
export function healthOf({ state, now }: View, name: string): DriverHealth {
  const byDriver = state.inventory.memo('by driver', () =>
    groupBy(state.records.providers.values(), ({ driver }) => driver),
  );
  const providers = { up: 0, draining: 0, down: 0, unreachable: 0, quarantined: 0 };
  for (const { status } of byDriver.get(name) ?? []) providers[status]++;
  const listed = state.grants.ofDriver(name);
  const grants = { listed: listed.length, waiting: 0, overdue: 0, failed: 0 };
  for (const problem of listed.map(problemOf)) if (problem) grants[problem]++;
  const tokens = [...state.records.tokens.values()].filter(
    ({ driver, expiresAt }) => driver === name && (expiresAt ?? Infinity) > now,
  );
  return { name, tokens: tokens.length, providers, grants };
}
