import type { Allocation } from '../../../src/model/allocation.ts';
import type { Lease } from '../../../src/model/lease.ts';
import type { Limit } from '../../../src/model/limit.ts';
import { UNIT } from './hardware.ts';
import { allocationsOf, SELECTORS } from './uses.ts';
import type { World } from './world.ts';

/** What a lease held, or will hold, over a stretch of time. */
export interface Span {
  lease: Lease;
  start: number;
  end: number;
}

export function siteLimitsOf(world: World) {
  return (world.find('settings', 'limits')?.value ?? []) as readonly Limit[];
}

export function limitsOf(world: World, project: string | undefined) {
  return [...(world.find('projects', project)?.limits ?? []), ...siteLimitsOf(world)];
}

export function binds(world: World, { where }: Limit, project: string | undefined, name: string) {
  const provider = world.find('providers', name);
  return provider ? provider.owner !== project && (!where || SELECTORS[where]!(provider)) : !where;
}

export function boundIn(world: World, limit: Limit, lease: Lease) {
  return allocationsOf(lease).filter(({ provider }) => binds(world, limit, lease.project, provider));
}

export function amountIn(allocations: readonly Allocation[], name: string) {
  const amountOf = ({ whole, resources }: Allocation) =>
    name === 'hosts' ? (whole ? UNIT : 0) : (resources[name] ?? 0);
  return allocations.reduce((sum, each) => sum + amountOf(each), 0);
}

/** The amount-seconds of a class that these spans count against a limit, between any two times. */
export function meter(world: World, limit: Limit, name: string, spans: Span[]) {
  const rated = spans.map((span) => ({ ...span, rate: amountIn(boundIn(world, limit, span.lease), name) }));
  return (from: number, to: number) =>
    rated.reduce(
      (sum, { start, end, rate }) =>
        sum +
        rate *
          Math.max(0, Math.min(end, to, limit.until ?? Infinity) - Math.max(start, from, limit.from ?? 0)),
      0,
    );
}

/** The part of a lease that lies within a limit's dates. */
export function partOf({ from = 0, until = Infinity }: Limit, { start, end }: Lease) {
  return { start: Math.max(start, from), end: Math.min(end ?? Infinity, until) };
}

export function restOf(lease: Lease, now: number): Span {
  return { lease, start: Math.max(lease.start, now), end: lease.end ?? Infinity };
}

export function isExempt({ now }: World, { exemptWithinSeconds }: Limit, { end }: Lease) {
  return exemptWithinSeconds !== undefined && end !== null && end <= now + exemptWithinSeconds;
}

function holdsNow({ status }: Lease) {
  return status === 'starting' || status === 'active';
}

function placesOf(lease: Lease) {
  return JSON.stringify(
    allocationsOf(lease).map(({ provider, resources, whole }) => [provider, resources, whole]),
  );
}

/** What leases have held, from their revisions alone. */
export class Past {
  private readonly spans: (Span & { rememberedUntil: number })[] = [];
  private readonly since = new Map<string, number>();

  note(world: World, was: Lease | undefined, is: Lease) {
    if (!was || !holdsNow(was) || (holdsNow(is) && placesOf(was) === placesOf(is) && was.user === is.user))
      return;
    const end = Math.min(world.now, was.end ?? Infinity);
    const per = Math.max(0, ...limitsOf(world, was.project).map(({ budget }) => budget?.perSeconds ?? 0));
    this.spans.push({
      lease: was,
      start: this.since.get(was.id) ?? was.start,
      end,
      rememberedUntil: end + per,
    });
    this.since.set(was.id, world.now);
  }

  /** All that counts with a lease under a limit, but for its own future. A budget may have forgotten some of the past. */
  beside(world: World, limit: Limit, lease: Lease, past: 'remembered' | 'all'): Span[] {
    const live = world
      .all('leases')
      .filter(({ status }) => status !== 'ending')
      .map((each) => ({
        lease: each,
        start: this.since.get(each.id) ?? each.start,
        end: Math.min(each.end ?? Infinity, each.id === lease.id ? world.now : Infinity),
      }));
    return [
      ...live,
      ...this.spans.filter((span) => past === 'all' || span.rememberedUntil > world.now),
    ].filter(
      ({ lease: { project, user } }) => project === lease.project && (!limit.perUser || user === lease.user),
    );
  }
}
