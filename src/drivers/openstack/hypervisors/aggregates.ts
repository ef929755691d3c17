// Nova's host aggregates. The scheduler lets a project onto a host if any of the host's aggregates names it, so the
// pool names nobody, and each reservation or job has an aggregate that names its project.
import type { Pass } from '../../loop/backend.ts';
import { ignoring, type Service } from '../rest/service.ts';
import type { Tenancy } from './tenancies.ts';

export interface Aggregate {
  readonly id: number;
  readonly name: string;
  readonly hosts: readonly string[];
  readonly metadata: Readonly<Record<string, string>>;
}

export const TENANTS_KEY = 'filter_tenant_id';
export const BLAZAR_ZONE_PREFIX = 'blazar_';
export const OWNER_KEY = 'leasehold:pool';
const NOBODY = 'nobody';
/** Keeps what the operator had in the pool's `filter_tenant_id`, so that it can be put back. */
const FORMER_TENANTS_KEY = 'leasehold:former_tenants';

export function tenantsOf(aggregate: Aggregate | undefined): string[] {
  return aggregate?.metadata[TENANTS_KEY]?.split(',').map((id) => id.trim()) ?? [];
}

/** The aggregates of one pool. */
export class Aggregates {
  private readonly compute: Service;
  private readonly pool: string;
  private readonly hasBlazarFilter: boolean;

  constructor(compute: Service, pool: string, hasBlazarFilter: boolean) {
    this.compute = compute;
    this.pool = pool;
    this.hasBlazarFilter = hasBlazarFilter;
  }

  isOwn({ metadata }: Aggregate): boolean {
    return metadata[OWNER_KEY] === this.pool;
  }

  async closePool(act: Pass['act'], { id, metadata }: Aggregate): Promise<void> {
    const former = metadata[TENANTS_KEY];
    if (former === NOBODY) return;
    const changes = { [TENANTS_KEY]: NOBODY, ...(former && { [FORMER_TENANTS_KEY]: former }) };
    await act(`close the pool ${this.pool} to all projects`, () =>
      this.run(id, 'set_metadata', { metadata: changes }),
    );
  }

  async openPool(act: Pass['act'], { id, metadata }: Aggregate): Promise<void> {
    if (metadata[TENANTS_KEY] !== NOBODY) return;
    const former = metadata[FORMER_TENANTS_KEY];
    const changes = { [TENANTS_KEY]: former ?? null, ...(former && { [FORMER_TENANTS_KEY]: null }) };
    await act(`open the pool ${this.pool} again`, () => this.run(id, 'set_metadata', { metadata: changes }));
  }

  /** Creates or repairs a tenancy's aggregate, which is named by its key. Returns whether it had to add a host. */
  async ensure(
    act: Pass['act'],
    tenancy: Tenancy,
    hosts: readonly string[],
    found: Aggregate | undefined,
  ): Promise<boolean> {
    const name = tenancy.key;
    const owner = found?.metadata[OWNER_KEY] ?? this.pool;
    // Two drivers would otherwise take each other's hosts out of it in every pass.
    if (owner !== this.pool)
      throw new Error(
        `${name} also has hosts in the pool ${owner}; keep each reservation and job in one pool`,
      );
    const created = found
      ? undefined
      : await act(`create the aggregate ${name}`, () =>
          this.compute.post<{ aggregate: Aggregate }>('/os-aggregates', { aggregate: { name } }),
        );
    const id = (found ?? created?.aggregate)?.id ?? 0;
    const metadata = this.metadataFor(tenancy);
    if (Object.entries(metadata).some(([key, value]) => found?.metadata[key] !== value))
      await act(`keep the aggregate ${name} for ${tenancy.project}`, () =>
        this.run(id, 'set_metadata', { metadata }),
      );
    const listed = new Set(found?.hosts);
    const missing = hosts.filter((host) => !listed.has(host));
    for (const host of missing)
      await act(`add ${host} to the aggregate ${name}`, () =>
        this.run(id, 'add_host', { host }).catch(ignoring(409)),
      );
    return missing.length > 0;
  }

  /** Takes the hosts that `stays` does not accept out of an aggregate. With `mayDelete`, an empty one is deleted. */
  async shrink(
    act: Pass['act'],
    { id, name, hosts }: Aggregate,
    stays: (host: string) => boolean,
    mayDelete: boolean,
  ): Promise<void> {
    for (const host of hosts.filter((each) => !stays(each)))
      await act(`take ${host} out of the aggregate ${name}`, () =>
        this.run(id, 'remove_host', { host }).catch(ignoring(404)),
      );
    if (mayDelete && !hosts.some(stays))
      await act(`delete the aggregate ${name}`, () => this.compute.delete(`/os-aggregates/${id}`));
  }

  private metadataFor({ key, kind, tenants }: Tenancy): Record<string, string> {
    const common = { [OWNER_KEY]: this.pool, [TENANTS_KEY]: tenants.join(',') };
    // A flavor names its reservation to get past Blazar's filter, and the filter for extra specs then looks for it here.
    if (kind !== 'whole') return { ...common, reservation: key };
    return {
      ...common,
      // Nova ignores the hint `reservation`. This weight makes the holder's servers fill its own hosts first.
      ram_weight_multiplier: '1000',
      'blazar:owner': tenants[0] ?? NOBODY,
      ...Object.fromEntries(tenants.slice(1).map((id) => [id, 'blazar:tenant'])),
      // A host can have only one zone, so this is not set unless Blazar's filter needs it.
      ...(this.hasBlazarFilter && { availability_zone: BLAZAR_ZONE_PREFIX + key }),
    };
  }

  private async run(id: number, action: string, argument: object): Promise<void> {
    await this.compute.post(`/os-aggregates/${id}/action`, { [action]: argument });
  }
}
