import type { Allocation, Me } from '../../client/index.ts';
import { roleIn } from '../../model/people.ts';
import { requirementText, selectorIn } from '../format/selector.ts';
import { listed } from '../format/words.ts';

/** A lease, a series or a job. */
interface Holding {
  readonly id: string;
  readonly name: string | null;
  readonly project: string;
  readonly user: string | null;
}

export type Noun = 'Lease' | 'Series' | 'Job';

export function titleOf(noun: Noun, { id, name }: Pick<Holding, 'id' | 'name'>): string {
  return name ?? `${noun} ${id.slice(0, 8)}`;
}

export function mayChange(me: Me, { project, user }: Holding): boolean {
  const role = roleIn(me, project);
  return role === 'lead' || (role === 'member' && user === me.user);
}

export function holderText({ user, project }: Holding): string {
  return user === null ? project : `${user} in ${project}`;
}

type Placed = Pick<Allocation, 'provider'>;

export function providersOf(allocations: readonly Placed[]): string[] {
  return [...new Set(allocations.map(({ provider }) => provider))];
}

export function placesText(allocations: readonly Placed[]): string {
  return listed(providersOf(allocations), 2);
}

/** `model: H100, vram at least 40`. */
export function selectorText(where: string): string {
  return selectorIn(where)?.map(requirementText).join(', ') ?? where;
}
