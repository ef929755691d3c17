import type { Items } from '../../../model/allocation.ts';
import { canRun } from '../../../model/job.ts';
import { type FilterName, itemNamesOf, takesJobs, takesLeases } from '../../../model/provider.ts';
import { formatDuration } from '../../../model/time/durations.ts';
import { formatAmount, type Resources, UNIT } from '../../../model/values/amounts.ts';
import { defined } from '../../state/invariants.ts';
import { partOf } from '../../state/load.ts';
import type { Schedule } from '../../state/schedule.ts';
import type { Need } from './need.ts';

/**
 * A filter returns null to accept a provider. Otherwise it returns a function that gives the reason, so that
 * the text is built only when needed.
 */
export type Filter = (schedule: Schedule, need: Need) => (() => string) | null;

const kind: Filter = ({ provider }, { resources, work }) => {
  if (work && !canRun(provider, work)) return () => `it is labelled runs=${provider.labels.runs}`;
  return resources || provider.kind === 'host' ? null : () => 'it is a pool, and whole hosts were asked for';
};

const status: Filter = ({ provider }, { work }) => {
  if (work ? takesJobs(provider) : takesLeases(provider)) return null;
  return () =>
    provider.status === 'up'
      ? 'its driver reports it smaller, so it takes nothing new for now'
      : `it is ${provider.status}`;
};

const owner: Filter = ({ provider }, { access }) => {
  if (!access || provider.owner === null || provider.owner === access.owner) return null;
  if (provider.openWithinSeconds >= access.withinSeconds) return null;
  return () =>
    provider.openWithinSeconds === 0
      ? 'another project owns it, so only jobs can use it'
      : `another project owns it, so a lease must end within ${formatDuration(provider.openWithinSeconds)} of now`;
};

function shortfall({ shape }: Schedule, resources: Resources): string {
  const [name, amount] = defined(
    Object.entries(resources).find(([name, amount]) => !shape.covers({ [name]: amount })),
    'a class that the provider lacks',
  );
  if (amount <= shape.amountOf(name)) return `it gives out ${name} in whole items, or within one`;
  return `it has ${formatAmount(name, shape.amountOf(name))} ${name}, and a copy needs ${formatAmount(name, amount)}`;
}

const size: Filter = (schedule, { resources }) =>
  !resources || schedule.shape.covers(resources) ? null : () => shortfall(schedule, resources);

const numa: Filter = ({ shape }, need) => {
  if (!need.numa) return null;
  if (shape.cells.length === 0) return () => 'it declares no NUMA cells';
  const { cpu = 0, memory = 0 } = need.resources ?? {};
  const isLargeEnough =
    cpu <= UNIT * shape.cells.reduce((sum, cell) => sum + cell.cpus.length, 0) &&
    memory <= shape.cells.reduce((sum, cell) => sum + cell.memory, 0);
  return isLargeEnough ? null : () => 'its NUMA cells together are smaller than a copy';
};

/**
 * The filters that look at a provider and not at its bookings. They apply in this order, after the selector.
 */
export const PROVIDER_FILTERS = { kind, status, owner, size, numa } satisfies Partial<
  Record<FilterName, Filter>
>;

/** Returns the first of the named items that a provider lacks, or that is down. */
export function missingItem({ shape }: Schedule, items: Items | undefined): string | undefined {
  for (const className in items) {
    const name = itemNamesOf(items, className).find(
      (each) => shape.sizeOf(partOf.item(className, each)) === 0,
    );
    if (name !== undefined) return `${className} ${name}`;
  }
  return undefined;
}
