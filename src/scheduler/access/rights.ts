import type { Holding } from '../../model/holding.ts';
import { type Caller, roleIn } from '../../model/people.ts';
import type { Provider } from '../../model/provider.ts';
import { Refusal } from '../../model/refusal.ts';
import type { View } from '../state/draft.ts';
import { notFound } from './records.ts';

export function requireAdmin(caller: Caller, action: string): void {
  if (!caller.admin) throw new Refusal('forbidden', `Only an administrator may ${action}`);
}

export function requireDriver(caller: Caller, driver: string): void {
  if (caller.admin || caller.driver === driver) return;
  throw new Refusal(
    'forbidden',
    `Only the driver ${JSON.stringify(driver)}, or an administrator, may reach its grants`,
  );
}

/** A driver sees only its own providers, and everyone else all of them. */
export function seesProvider({ driver }: Caller, provider: Pick<Provider, 'driver'>): boolean {
  return driver === undefined || provider.driver === driver;
}

export function canSee(caller: Caller, holding: Pick<Holding, 'project'>): boolean {
  return roleIn(caller, holding.project) !== undefined;
}

/** Tells whether a caller may learn that a project owns a provider. */
export function ownersKnownTo(
  { policy }: Pick<View, 'policy'>,
  caller: Caller,
): (project: string) => boolean {
  return (project) => policy.openCalendar || caller.driver !== undefined || canSee(caller, { project });
}

export function canChange(caller: Caller, holding: Pick<Holding, 'project' | 'user' | 'byProgram'>): boolean {
  const role = roleIn(caller, holding.project);
  const isOwn = caller.user === null ? holding.byProgram : holding.user === caller.user;
  return role === 'lead' || (role === 'member' && isOwn);
}

/** The lease, series or job, if the caller may change it. Another project's is not found. */
export function changeable<T extends Pick<Holding, 'project' | 'user' | 'byProgram'>>(
  caller: Caller,
  noun: string,
  id: string,
  holding: T | undefined,
): T {
  if (!holding || !canSee(caller, holding)) throw notFound(noun, id);
  if (canChange(caller, holding)) return holding;
  throw new Refusal(
    'forbidden',
    `Only the member who made this ${noun}, or a lead of ${holding.project}, may change it`,
  );
}
