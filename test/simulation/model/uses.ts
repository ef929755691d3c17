import type { Allocation, Demand } from '../../../src/model/allocation.ts';
import type { Job } from '../../../src/model/job.ts';
import type { Lease } from '../../../src/model/lease.ts';
import type { Provider } from '../../../src/model/provider.ts';
import { fit, type Share, withItems } from './hardware.ts';
import type { World } from './world.ts';

/** A share of one provider over a window. */
interface Use extends Allocation {
  start: number;
  end: number;
  lease?: Lease;
  job?: Job;
  lent?: boolean;
  isEarmark?: boolean;
}

export function allocationsOf(lease: Lease) {
  return lease.reservations.flatMap(({ allocations }) => allocations);
}

/** When a lease that has been warned for being idle is released. */
function releasedAt({
  status,
  idleSince,
  idleWarnedAt,
  releaseIfIdleSeconds: limit,
  warnBeforeSeconds,
}: Lease) {
  if (status !== 'active' || idleWarnedAt === null || limit === null) return Infinity;
  return Math.max(idleSince! + limit, idleWarnedAt + Math.min(warnBeforeSeconds, Math.floor(limit / 2)));
}

/** When a lease is over if nobody touches it. */
export function lapsesAt(lease: Lease) {
  const unattended = lease.status === 'held' ? lease.holdUntil : lease.renewBy;
  return Math.min(lease.end ?? Infinity, unattended ?? Infinity, releasedAt(lease));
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

const leaseUses = new WeakMap<Lease, Use[]>();

/** Judges ask many times a step, so each version of a lease is read once. */
function usesOf(lease: Lease) {
  const window = { start: lease.start, end: lease.end ?? Infinity, lease };
  if (!leaseUses.has(lease))
    leaseUses.set(
      lease,
      allocationsOf(lease).map((each) => ({ ...each, ...window })),
    );
  return leaseUses.get(lease)!;
}

export function leasesOn(world: World, { name }: Provider): Use[] {
  return world
    .all('leases')
    .flatMap(usesOf)
    .filter(({ provider }) => provider === name);
}

export function maintenanceOn(world: World, { name }: Provider): Use[] {
  return world
    .all('maintenance')
    .filter(({ providers }) => providers.includes(name))
    .map(({ start, end }) => ({ provider: name, copy: 0, resources: {}, whole: true, start, end }));
}

export function hasFailedOn({ failures }: Lease | Job, name: string) {
  return failures.some(({ provider }) => provider === name);
}

/** What a new lease must fit beside: the others with their cleaning time, what is being cleaned, and maintenance. */
export function bookedOn(world: World, provider: Provider): Use[] {
  const cleanings = world.all('cleanings').filter(({ allocation }) => allocation.provider === provider.name);
  return [
    ...leasesOn(world, provider).map((use) => ({ ...use, end: use.end + provider.cleaningSeconds })),
    ...cleanings.map(({ allocation, start, end, lent }) => ({ start, end, lent, ...allocation })),
    ...maintenanceOn(world, provider),
  ];
}

export function insidersOf(world: World, { id }: Lease) {
  return world.all('jobs').filter(({ lease }) => lease === id);
}

/** Until when a lease has guests. */
function lentUntil({ status, lendIdle, isBusy, lentUntil }: Lease) {
  if (status !== 'active') return -Infinity;
  return lendIdle && !isBusy ? Infinity : (lentUntil ?? -Infinity);
}

/** What jobs that borrow must fit beside: the bookings, but of a lease that lends only what its own jobs have. */
export function keptOn(world: World, provider: Provider): Use[] {
  const own = world.all('leases').flatMap((lease) =>
    insidersOf(world, lease).flatMap(({ run, earmark }) => {
      const { start = 0, allocations = [] } = run ?? earmark ?? {};
      const end = Math.min(lease.end ?? Infinity, lentUntil(lease));
      return allocations.map((allocation) => ({ ...allocation, start, end, isEarmark: !run }));
    }),
  );
  const booked = bookedOn(world, provider)
    .filter(({ lease, lent }) => lease?.status !== 'held' && !lent)
    .map((use) => (use.lease ? { ...use, start: Math.max(use.start, lentUntil(use.lease)) } : use));
  return [...booked, ...own.filter((use) => use.provider === provider.name)].filter(
    ({ start, end }) => start < end,
  );
}

/** The jobs that borrow a provider, each there until `until` says. */
export function jobsOn(world: World, { name }: Provider, until = (_: Job) => Infinity): Use[] {
  return world
    .all('jobs')
    .filter(({ lease }) => lease === null)
    .flatMap((job) =>
      (job.run?.allocations ?? [])
        .filter(({ provider }) => provider === name)
        .map((allocation) => ({ start: job.run!.start, end: until(job), job, ...allocation })),
    );
}

/** What a driver has yet to report gone, which may be never. */
export function unclearedOn({ machines }: World, { name }: Provider): Use[] {
  return machines.unclearedOn(name).map(({ grant }) => ({ ...grant.allocation, start: 0, end: Infinity }));
}

/** Nothing marks the end of a cleaning time while its lease is still `ending`, so that room may be seen late. */
export function isKeptByEnding(world: World, provider: Provider) {
  return (
    provider.cleaningSeconds > 0 && leasesOn(world, provider).some(({ lease }) => lease!.status === 'ending')
  );
}

export function at(uses: Use[], time: number) {
  return uses.filter(({ start, end }) => start <= time && time < end);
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

/** Whether a provider is down and past its grace. `judges/faltering.ts` checks the grace itself. */
export function isLost({ status, losses }: Provider) {
  return status === 'down' && losses.length === 0;
}

/** With `job`, a quarantined provider accepts the job that is its one trial. */
export function accepts(provider: Provider, { resources, where }: Demand, job?: Job) {
  const matches = where === undefined || SELECTORS[where]!(provider);
  const isTried =
    job &&
    provider.status === 'quarantined' &&
    provider.quarantine!.retryAt === null &&
    !provider.quarantine!.trialJob;
  const isOpen = (provider.status === 'up' || isTried) && provider.losses.length === 0;
  return isOpen && matches && (resources !== undefined || provider.kind === 'host');
}

/** Whether a project may lease a provider until `end`. */
export function isOpen({ now }: World, provider: Provider, project: string | undefined, end: number | null) {
  return [null, project].includes(provider.owner) || (end ?? Infinity) <= now + provider.openWithinSeconds;
}

/** What waiting jobs have claimed on a provider. */
export function claimsOn(world: World, { name }: Provider) {
  return world
    .all('jobs')
    .flatMap((job) =>
      (job.claim ?? []).filter(({ provider }) => provider === name).map((share) => ({ ...share, job })),
    );
}

/** How many of a demand's copies find room, given what `fitsOn` says of some copies on one provider. */
export function copiesWithRoom(
  world: World,
  demand: Demand,
  fitsOn: (provider: Provider, shares: Share[]) => boolean,
) {
  const { resources, count } = demand;
  let copies = 0;
  const able = world
    .all('providers')
    .filter(
      (each) => accepts(each, demand) && Object.keys(resources ?? {}).every((name) => each.resources[name]),
    );
  // Beside hosts an attached pool may be out of reach, so it is not plainly room.
  const hasHosts = able.some(({ kind }) => kind === 'host');
  for (const provider of able.filter(({ attachedTo }) => !hasHosts || attachedTo === null)) {
    const shares: Share[] = [];
    const hasRoom = (share: Share) => fitsOn(provider, [...shares, share]);
    for (; copies < count; copies++) {
      const share: Share | undefined = resources
        ? withItems(provider, { resources }, hasRoom)
        : { resources: {}, whole: true };
      if (!share || !hasRoom(share)) break;
      shares.push(share);
    }
  }
  return copies;
}
