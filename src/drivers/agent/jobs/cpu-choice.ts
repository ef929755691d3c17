import type { Grant } from '../../../client/index.ts';
import { sumBy } from '../../../model/values/lists.ts';
import { isHeld } from '../access/tenancies.ts';
import type { Topology } from '../inventory.ts';

export function pinsOf(grants: readonly Grant[]): Set<number> {
  return new Set(grants.flatMap(({ numa }) => numa.flatMap(({ cpus }) => cpus)));
}

/** Whether others keep off a grant's pins. A shell inside a lease shares that lease's CPUs with its jobs. */
export function keepsItsCpus({ lease, shell, inside }: Grant): boolean {
  return lease !== undefined || (shell === true && inside === undefined);
}

function pinsAround(job: Grant, grants: readonly Grant[]): Record<'own' | 'held' | 'booked', Set<number>> {
  const isOwn = ({ lease }: Grant): boolean => lease !== undefined && lease === job.inside;
  const others = grants.filter((grant) => keepsItsCpus(grant) && !isOwn(grant));
  return {
    own: pinsOf(grants.filter(isOwn)),
    held: pinsOf(others.filter(isHeld)),
    booked: pinsOf(others),
  };
}

/** Counts the CPUs among these that are pinned to a running lease that the job is not inside. */
export function countCpusOfOtherLeases(
  job: Grant,
  cpus: readonly number[],
  grants: readonly Grant[],
): number {
  const { held: running } = pinsAround(job, grants);
  return cpus.filter((cpu) => running.has(cpu)).length;
}

/**
 * Chooses a job's CPUs, given those that other jobs have taken. The rules, the most important first:
 * 1. Avoid CPUs that are pinned to other running leases.
 * 2. Stay on the CPUs of the lease that the job runs inside.
 * 3. Avoid other jobs' CPUs.
 * 4. Avoid CPUs that are pinned to upcoming leases.
 * 5. Stay on the `earlier` CPUs.
 * 6. Stay within one NUMA cell.
 *
 * A job that asked for no cores shares all the CPUs that the first two rules leave.
 */
export function chooseCpus(
  job: Grant,
  grants: readonly Grant[],
  taken: readonly number[],
  { cpus, cells }: Topology,
  earlier: readonly number[] = [],
): number[] {
  const { own, held: running, booked } = pinsAround(job, grants);
  const rightsCost = (cpu: number): number => (running.has(cpu) ? 2 : 0) + (own.has(cpu) ? 0 : 1);
  const count = Math.ceil(job.resources.cpu ?? 0);
  if (job.whole) return cpus;
  if (count === 0) {
    const least = Math.min(...cpus.map(rightsCost));
    return cpus.filter((cpu) => rightsCost(cpu) === least);
  }
  const cost = (cpu: number): number =>
    1e6 * rightsCost(cpu) + 2 * taken.filter((each) => each === cpu).length + (booked.has(cpu) ? 1 : 0);
  const cheapest = (among: readonly number[]): number[] =>
    among.toSorted((a, b) => cost(a) - cost(b)).slice(0, count);
  const total = (choice: readonly number[]): number => sumBy(choice, cost);
  const anywhere = cheapest(cpus);
  const kept = cpus.filter((cpu) => earlier.includes(cpu));
  if (kept.length === anywhere.length && total(kept) === total(anywhere)) return kept;
  const inOneCell = cells
    .map((cell) => cheapest(cell.cpus))
    .find((choice) => choice.length === count && total(choice) === total(anywhere));
  return (inOneCell ?? anywhere).sort((a, b) => a - b);
}
