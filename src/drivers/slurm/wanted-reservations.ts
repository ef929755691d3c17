import type { Grant } from '../../client/index.ts';
import { DAY } from '../../model/time/durations.ts';
import { groupBy } from '../../model/values/lists.ts';
import { type Pass, secondsOf } from '../loop/backend.ts';
import { type Extent, everOverlaps, type Reservation } from './cluster.ts';

const OWN_NAME = /^leasehold-[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}-/;
/** Matches names that `scontrol` cannot misread as a list, an exclusion or another field. */
const PLAIN_NAME = /^\w[\w.@-]*$/;
/** An open-ended lease is always reserved this far ahead. */
const OPEN_END_DAYS = 365;
/** While a lease's end is in doubt, its reservation is kept ending one to two of these periods ahead. */
const EXTENSION_SECONDS = 300;

export type HolderKind = 'login' | 'account';

/** The Slurm reservation that should exist for one holder's part of a lease. */
export interface WantedReservation extends Extent {
  readonly name: string;
  readonly grants: readonly Grant[];
  /** Either `users` or `accounts` is empty. */
  readonly users: string;
  readonly accounts: string;
  readonly hasBegun: boolean;
  /**
   * True if it shares nodes with other leases, because it has slices or is extended into the next lease's
   * time.
   */
  readonly mayOverlap: boolean;
}

/** The facts that decide whether a grant can have a reservation. */
export interface ClusterState {
  readonly holderKind: HolderKind;
  readonly nodes: ReadonlySet<string>;
  readonly reservations: ReadonlyMap<string, Reservation>;
}

export function isOwn(name: string | undefined): name is string {
  return OWN_NAME.test(name ?? '');
}

export function namePrefixOf({ lease }: Grant): string {
  return `leasehold-${lease}-`;
}

/** Returns the login or account to reserve for. Slurm keeps accounts in lower case. */
function holderOf({ login, project }: Grant, kind: HolderKind): string {
  return kind === 'account' ? project.toLowerCase() : (login ?? '');
}

function nameOf(grant: Grant, kind: HolderKind): string {
  return namePrefixOf(grant) + holderOf(grant, kind);
}

/**
 * Returns a time some steps ahead. It is rounded, so that an end which rolls forward is not rewritten in
 * every pass.
 */
function stepsAfter(time: number, steps: number, stepSeconds: number): number {
  return (Math.floor(time / stepSeconds) + steps) * stepSeconds;
}

function windowOf(grant: Grant, { now, isCurrent }: Pass): Omit<Extent, 'nodes'> & { isExtended: boolean } {
  const start = Math.max(Math.floor(now), grant.want === 'present' ? 0 : secondsOf(grant.start));
  const end = grant.end ? secondsOf(grant.end) : stepsAfter(start, OPEN_END_DAYS, DAY);
  // Slurm ends a reservation's jobs with it, and only the server can say that the lease was not extended.
  const isInDoubt = isCurrent ? end <= now : start <= now;
  const extendedUntil = isInDoubt ? stepsAfter(now, 2, EXTENSION_SECONDS) : 0;
  return { start, end: Math.max(end, extendedUntil), isExtended: extendedUntil > end };
}

/** Returns the reason why a grant can have no reservation, written for its holder. */
export function obstacleTo(grant: Grant, { holderKind, nodes }: ClusterState): string | undefined {
  const { provider, user } = grant;
  const holder = holderOf(grant, holderKind);
  if (grant.job !== undefined)
    return `${provider} is a Slurm node, which runs Slurm’s jobs only; use sbatch, or select other hosts with runs!=sbatch`;
  if (!nodes.has(provider)) return `Slurm has no node called ${provider}`;
  if (holder === '' && user === null)
    return 'Slurm reserves nodes for a login, and this lease has no user; book it as a person, or assign it to one';
  if (holder === '')
    return `Slurm reserves nodes for a login, and ${user} has none; an administrator can set it`;
  return PLAIN_NAME.test(holder) ? undefined : `${JSON.stringify(holder)} cannot be a Slurm ${holderKind}`;
}

/**
 * Checks a node against reservations made in Slurm. Slurm's own check will not do: it refuses all of a
 * lease's nodes if one is taken, and none in the case of maintenance or a slice.
 */
export function clashOf(grant: Grant, foreign: readonly Reservation[], pass: Pass): string | undefined {
  const extent = { nodes: [grant.provider], ...windowOf(grant, pass) };
  const isTaken = foreign.some((other) => everOverlaps(other, extent));
  return isTaken ? `A reservation that was made in Slurm has ${grant.provider} in this window` : undefined;
}

export function isReserved(grant: Grant, { holderKind, reservations }: ClusterState): boolean {
  return reservations.get(nameOf(grant, holderKind))?.nodes.includes(grant.provider) ?? false;
}

export function wantedReservationsOf(
  grants: readonly Grant[],
  kind: HolderKind,
  pass: Pass,
): Map<string, WantedReservation> {
  const wantedByName = new Map<string, WantedReservation>();
  for (const [name, own] of groupBy(grants, (grant) => nameOf(grant, kind))) {
    const first = own.find(({ want }) => want === 'present') ?? (own[0] as Grant);
    const { start, end, isExtended } = windowOf(first, pass);
    wantedByName.set(name, {
      name,
      grants: own,
      nodes: [...new Set(own.map(({ provider }) => provider))].sort(),
      start,
      end,
      users: kind === 'login' ? holderOf(first, kind) : '',
      accounts: kind === 'account' ? holderOf(first, kind) : '',
      hasBegun: start <= pass.now,
      mayOverlap: isExtended || own.some(({ whole }) => !whole),
    });
  }
  return wantedByName;
}
