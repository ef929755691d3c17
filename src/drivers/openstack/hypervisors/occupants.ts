// Finds what is on a host, and decides which of it may stay.
import { groupBy, sortedBy } from '../../../model/values/lists.ts';
import { isOwnClass, type Placement } from '../nova/placement.ts';
import type { Server, Servers } from '../nova/servers.ts';
import type { Service } from '../rest/service.ts';
import type { Host } from './pool.ts';
import { sizeFor, type Tenancy } from './tenancies.ts';

/** Something that holds a part of a host. */
export interface Occupant {
  readonly id: string;
  readonly project: string;
  readonly className: string | undefined;
  /** A migration has none, and nor has an allocation that Nova has forgotten. */
  readonly server?: Server;
  /** For a migration, the id of the server that is moving away. */
  readonly moving?: string | undefined;
}

export function occupantOf(server: Server): Occupant {
  return { id: server.id, project: server.project, className: server.className, server };
}

/**
 * Returns a host's occupants by Placement's word. Nova's list of servers misses one that is still being scheduled,
 * and the place that an unconfirmed resize keeps on its old host.
 */
export async function readOccupants(
  { placement, servers, compute }: { placement: Placement; servers: Servers; compute: Service },
  host: Host,
  listed: readonly Server[],
): Promise<Occupant[]> {
  const consumers = new Set(await placement.consumersOf(host.uuid));
  const occupants: Occupant[] = [];
  for (const id of new Set([...consumers, ...listed.map((server) => server.id)])) {
    const server = await servers.reread(id);
    if (server && (consumers.has(id) || server.node === host.name)) occupants.push(occupantOf(server));
    const holding = server ? undefined : await placement.holdingOf(id);
    if (!holding) continue;
    type Migration = { uuid: string; instance_uuid: string };
    const migrations = await compute.list<Migration>('/os-migrations', 'migrations', {
      source_compute: host.serviceHost,
    });
    const moving = migrations.find(({ uuid }) => uuid === id)?.instance_uuid;
    occupants.push({ id, project: holding.project, className: holding.classes.find(isOwnClass), moving });
  }
  return occupants;
}

export interface Sorted {
  readonly staying: ReadonlyMap<Tenancy, readonly Occupant[]>;
  readonly leaving: ReadonlyMap<Tenancy, readonly Occupant[]>;
  /** The occupants that belong to no grant. */
  readonly strangers: readonly Occupant[];
}

/** Blazar's own flavors ask for such a class. After a move from Blazar, their servers stay for the rest of their lease. */
function isFromBlazar({ server }: Occupant): boolean {
  return Object.keys(server?.specs ?? {}).some((key) => key.startsWith('resources:CUSTOM_RESERVATION_'));
}

function thoseThatStay(
  tenancy: Tenancy,
  own: readonly Occupant[],
  isLeaving: (server: Server) => boolean,
): Occupant[] {
  const { kind, staying } = tenancy;
  if (kind === 'whole') return staying.length > 0 ? [...own] : [];
  const booked = sizeFor(staying);
  // A resize can shrink a lease's copies. A job's server keeps its size wherever it resumes.
  const fits = ({ server }: Occupant): boolean =>
    kind === 'job' ||
    !server ||
    (['vcpus', 'ram', 'disk'] as const).every((part) => server.size[part] <= booked[part]);
  const rank = ({ server }: Occupant): number[] => [
    server && !isLeaving(server) ? 0 : 1,
    server?.createdAt ?? 0,
  ];
  return sortedBy(own.filter(fits), rank).slice(0, staying.length);
}

/**
 * Gives each occupant to its tenancy, by its class or else by its project. Where a tenancy has more servers than
 * copies, the newest leave. `wasAdmitted` says whether a tenancy was ever let onto the host, since a lease that is
 * cancelled before its start has nothing there.
 */
export function sortOccupants(
  occupants: readonly Occupant[],
  tenancies: readonly Tenancy[],
  { wasAdmitted, isLeaving }: { wasAdmitted(tenancy: Tenancy): boolean; isLeaving(server: Server): boolean },
): Sorted {
  const present = sortedBy(
    tenancies.filter((each) => each.staying.length > 0 || wasAdmitted(each)),
    ({ staying }) => [-staying.length],
  );
  const tenancyOf = (occupant: Occupant): Tenancy | undefined =>
    tenancies.find(({ className }) => className === occupant.className) ??
    present.find(
      ({ kind, tenants }) =>
        tenants.includes(occupant.project) &&
        (kind === 'whole' || (kind === 'slices' && isFromBlazar(occupant))),
    );
  const groups = groupBy(occupants, tenancyOf);
  const [staying, leaving] = [new Map<Tenancy, Occupant[]>(), new Map<Tenancy, Occupant[]>()];
  for (const tenancy of tenancies) {
    const own = groups.get(tenancy) ?? [];
    const kept = thoseThatStay(tenancy, own, isLeaving);
    staying.set(tenancy, kept);
    leaving.set(
      tenancy,
      own.filter((each) => !kept.includes(each)),
    );
  }
  return { staying, leaving, strangers: groups.get(undefined) ?? [] };
}
