import type { Allocation, Demand } from '../../../src/model/allocation.ts';
import type { Job } from '../../../src/model/job.ts';
import type { Lease } from '../../../src/model/lease.ts';
import type { Provider } from '../../../src/model/provider.ts';
import type { World } from './world.ts';

type Share = Pick<Allocation, 'resources' | 'whole'>;

/** A share of one provider over a window. */
export interface Use extends Allocation {
  start: number;
  end: number;
  lease?: Lease;
  job?: Job;
}

export function allocationsOf(lease: Lease) {
  return lease.reservations.flatMap(({ allocations }) => allocations);
}

/** When a lease is over if nobody touches it. */
export function lapsesAt(lease: Lease) {
  const unattended = lease.status === 'held' ? lease.holdUntil : lease.renewBy;
  return Math.min(lease.end ?? Infinity, unattended ?? Infinity);
}

/** When a running job has used up its duration. */
export function stopsAt(job: Job) {
  return job.run ? job.run.start + (job.durationSeconds ?? Infinity) - job.ranSeconds : Infinity;
}

/** The soonest that a running job may be made to leave. */
export function safeUntil(job: Job, now: number) {
  const { start, deadline } = job.run!;
  if (job.status === 'reclaiming') return deadline!;
  return Math.max(now + job.noticeSeconds, start + job.minRunSeconds);
}

export function leasesOn(world: World, { name }: Provider): Use[] {
  return world.all('leases').flatMap((lease) =>
    allocationsOf(lease)
      .filter(({ provider }) => provider === name)
      .map((allocation) => ({ ...allocation, start: lease.start, end: lease.end ?? Infinity, lease })),
  );
}

/** What a new lease must fit beside: the others with their cleaning time, and what is being cleaned. */
export function bookedOn(world: World, provider: Provider): Use[] {
  const cleanings = world.all('cleanings').filter(({ allocation }) => allocation.provider === provider.name);
  return [
    ...leasesOn(world, provider).map((use) => ({ ...use, end: use.end + provider.cleaningSeconds })),
    ...cleanings.map(({ allocation, start, end }) => ({ ...allocation, start, end })),
  ];
}

/** The jobs on a provider, each there until `until` says. */
export function jobsOn(world: World, { name }: Provider, until = (_: Job) => Infinity): Use[] {
  return world
    .all('jobs')
    .flatMap((job) =>
      (job.run?.allocations ?? [])
        .filter(({ provider }) => provider === name)
        .map((allocation) => ({ ...allocation, start: job.run!.start, end: until(job), job })),
    );
}

export function at(uses: Use[], time: number) {
  return uses.filter(({ start, end }) => start <= time && time < end);
}

/** Whether `shares` fit beside `others` at once. A class that `shares` leave alone may be over already. */
export function fit(provider: Provider, shares: Share[], others: Share[] = []) {
  const all = [...shares, ...others];
  if (shares.length === 0) return true;
  if (all.some(({ whole }) => whole)) return all.length === 1;
  const total = (name: string) => all.reduce((sum, { resources }) => sum + (resources[name] ?? 0), 0);
  return shares.every(({ resources }) =>
    Object.keys(resources).every((name) => total(name) <= (provider.resources[name] ?? 0)),
  );
}

/** Load rises only where a use starts, so these instants decide a window. */
export function peaksIn(uses: Use[], start: number, end: number) {
  return [start, ...uses.map((use) => use.start)].filter((time) => start <= time && time < end);
}

export function fitThroughout(
  provider: Provider,
  shares: Share[],
  others: Use[],
  start: number,
  end: number,
) {
  return peaksIn(others, start, end).every((time) => fit(provider, shares, at(others, time)));
}

/** The selectors that commands use, each with its meaning. */
export const SELECTORS: Record<string, (provider: Provider) => boolean> = {
  'rack=a': ({ labels }) => labels.rack === 'a',
  'rack!=a': ({ labels }) => labels.rack !== 'a',
  'cpu>=8': ({ resources }) => (resources.cpu ?? 0) >= 8000,
  'name in (h1,h2)': ({ name }) => name === 'h1' || name === 'h2',
};

export function accepts(provider: Provider, { resources, where }: Demand) {
  const matches = where === undefined || SELECTORS[where]!(provider);
  return provider.status === 'up' && matches && (resources !== undefined || provider.kind === 'host');
}

/** How many of a demand's copies find room, given what `fitsOn` says of some copies on one provider. */
export function copiesWithRoom(
  world: World,
  demand: Demand,
  fitsOn: (provider: Provider, shares: Share[]) => boolean,
) {
  const share: Share = demand.resources ? { resources: demand.resources } : { resources: {}, whole: true };
  let copies = 0;
  for (const provider of world.all('providers').filter((each) => accepts(each, demand))) {
    for (const shares = [share]; copies < demand.count && fitsOn(provider, shares); shares.push(share))
      copies++;
  }
  return copies;
}
