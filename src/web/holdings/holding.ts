// A holding is a lease, a series or a job. This file names one, and tells who may change it.
import type { Allocation, Me } from '../../client/index.ts';
import { roleIn } from '../../model/people.ts';
import { listText } from '../format/text.ts';

/** The fields that leases, series and jobs share. */
interface Holding {
  readonly id: string;
  readonly name: string | null;
  readonly project: string;
  readonly user: string | null;
}

export type HoldingKind = 'Lease' | 'Series' | 'Job';

export function titleOf(noun: HoldingKind | 'Request', { id, name }: Pick<Holding, 'id' | 'name'>): string {
  return name ?? `${noun} ${id.slice(0, 8)}`;
}

/** A lead may change every holding of the project, and a member only their own. */
export function mayChange(me: Me, { project, user }: Holding): boolean {
  const role = roleIn(me, project);
  return role === 'lead' || (role === 'member' && user === me.user);
}

export function holderText({ user, project }: Pick<Holding, 'user' | 'project'>): string {
  return user === null ? project : `${user} in ${project}`;
}

type Placed = Pick<Allocation, 'provider'>;

export function providersOf(allocations: readonly Placed[]): string[] {
  return [...new Set(allocations.map(({ provider }) => provider))];
}

/** Names the providers of some allocations: `h1, h2 and 5 more`. */
export function providersText(allocations: readonly Placed[]): string {
  return listText(providersOf(allocations), 2);
}
