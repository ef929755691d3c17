import type { Allocation } from '../../../src/model/allocation.ts';
import type { Job } from '../../../src/model/job.ts';
import { UNIT } from './hardware.ts';
import { amountIn } from './limits.ts';
import type { World } from './world.ts';

/** The largest fraction of any class of the site that these allocations are. An item that is down is not on the site. */
export function shareOf(world: World, allocations: readonly Allocation[]) {
  const providers = world.all('providers');
  const siteHas = (name: string) =>
    providers.reduce((sum, { kind, resources, downItems }) => {
      if (name === 'hosts') return sum + (kind === 'host' ? UNIT : 0);
      return sum + (resources[name] ?? 0) - UNIT * (downItems[name]?.length ?? 0);
    }, 0);
  const classes = new Set(['hosts', ...allocations.flatMap(({ resources }) => Object.keys(resources))]);
  return Math.max(...[...classes].map((name) => amountIn(allocations, name) / (siteHas(name) || Infinity)));
}

/**
 * What the side of `job` has borrowed or claimed, when it is compared with `rival`: its person within one project,
 * and otherwise its project, without that project's own providers.
 */
export function heldBy(world: World, job: Job, rival: Job, except?: Job) {
  const isMate = job.project === rival.project;
  return world
    .all('jobs')
    .filter(({ id, lease, status }) => lease === null && status !== 'reclaiming' && id !== except?.id)
    .filter(({ project, user }) => project === job.project && (!isMate || user === job.user))
    .flatMap(({ run, claim }) => run?.allocations ?? claim ?? [])
    .filter(({ provider }) => isMate || world.find('providers', provider)!.owner !== job.project);
}

export function areRivals(a: Job, b: Job) {
  return a.project !== b.project || a.user !== b.user;
}

export function isForFairShare({ reason }: Job) {
  return reason?.includes('smaller share') === true;
}
