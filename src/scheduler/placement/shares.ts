import type { Allocation, Demand } from '../../model/allocation.ts';
import type { Schedule } from '../state/schedule.ts';

/** What one copy of a demand takes of a provider. */
export function shareOn(schedule: Schedule, demand: Demand, copy: number): Allocation {
  const provider = schedule.name;
  return demand.resources
    ? { provider, copy, resources: demand.resources }
    : { provider, copy, resources: schedule.shape.resources, whole: true };
}

/** How many copies an empty provider holds. */
export function copiesWhenEmpty(schedule: Schedule, { resources }: Demand): number {
  if (!resources) return schedule.provider.kind === 'host' ? 1 : 0;
  const fits = Object.entries(resources).map(
    ([name, amount]) => (schedule.shape.resources[name] ?? 0) / amount,
  );
  return Math.floor(Math.min(...fits));
}
