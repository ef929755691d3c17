// Cinder's capacity. Each private volume type with the extra spec `leasehold:pool` is a pool of `storage`. A
// holder gets access to the type, and a quota of it as large as its leases. No volume is ever deleted.
import type { Grant, NamedProviderRequest } from '../../../client/index.ts';
import { forEachSettled, type Pass } from '../../loop/backend.ts';
import type { VolumeLimit } from '../flags.ts';
import { type CloudContext, type CloudPass, ownerOf, type ResourceKind, unmapped } from '../resource-kind.ts';
import { ignoring } from '../rest/service.ts';
import { CALLS_AT_ONCE, isHeld, SURVEY_EVERY_MS } from './shares.ts';

const GIB = 2 ** 30;
const POOL_SPEC = 'leasehold:pool';
const UNLIMITED = -1;

interface VolumeType {
  readonly id: string;
  readonly name: string;
  readonly is_public: boolean;
  readonly extra_specs?: Readonly<Record<string, string>>;
}

interface BackEnd {
  readonly name: string;
  /** A size may also be the text `infinite` or `unknown`. */
  readonly capabilities: {
    readonly volume_backend_name?: string;
    readonly total_capacity_gb?: number | string;
    readonly reserved_percentage?: number;
  };
}

/** One project's standing with one type. Sizes are in GiB, and count snapshots as Cinder's quota does. */
interface Account {
  readonly hasAccess: boolean;
  readonly limit: number;
  readonly used: number;
  /** The project's quota over all types. */
  readonly overallLimit: number;
}

type Accounts = ReadonlyMap<string, Account>;
/** GiB, by Keystone project. */
type Sizes = ReadonlyMap<string, number>;
type QuotaSet = Readonly<Record<string, { limit: number; in_use: number; reserved: number } | undefined>>;

/** A type's name may be any text, and a provider's may not. The prefix keeps it apart from hosts' names. */
function providerNameOf({ name }: VolumeType): string {
  return `volumes:${name.replace(/[^\p{L}\p{M}\p{N}_.:@+-]/gu, '_')}`;
}

function quotaKeyOf({ name }: VolumeType): string {
  return `gigabytes_${name}`;
}

/** Returns the GiB that back ends really have, with no thin provisioning. It is Infinity if one does not say. */
function sizeOf(backEnds: readonly BackEnd[]): number {
  const sizes = backEnds.map(({ capabilities: { total_capacity_gb, reserved_percentage = 0 } }) => {
    const total = Number(total_capacity_gb);
    return Number.isFinite(total) ? total * (1 - reserved_percentage / 100) : Infinity;
  });
  return Math.floor(sizes.reduce((sum, size) => sum + size, 0));
}

function leasedBy(grants: readonly Grant[]): Sizes {
  const bytes = new Map<string, number>();
  for (const grant of grants) {
    const project = ownerOf(grant);
    if (project) bytes.set(project, (bytes.get(project) ?? 0) + (grant.resources.storage ?? 0));
  }
  return new Map(Array.from(bytes, ([project, total]) => [project, Math.floor(total / GIB)]));
}

export class Volumes implements ResourceKind {
  readonly name = 'volume';
  private readonly context: CloudContext;
  /** The most GiB to lease of a type, by its name. */
  private readonly limits: ReadonlyMap<string, number>;
  /** By type, the accounts as they were last read. */
  private readonly surveys = new Map<string, { accounts: Accounts; readAt: number }>();
  /** By type, what was leased in the last pass. */
  private readonly leased = new Map<string, Sizes>();

  constructor(context: CloudContext, limits: readonly VolumeLimit[] = []) {
    this.context = context;
    this.limits = new Map(limits.map(([type, bytes]) => [type, Math.floor(bytes / GIB)]));
  }

  async inventory(): Promise<NamedProviderRequest[]> {
    const providers: NamedProviderRequest[] = [];
    for (const [type, backEnds] of await this.typesWithBackEnds()) {
      const size = this.leasableSize(type, backEnds);
      const problem = this.problemWith(type, backEnds);
      if (problem) this.context.warn(problem);
      const free = Number.isFinite(size) ? Math.max(0, size - (await this.unleasedUse(type))) : 0;
      providers.push({
        name: providerNameOf(type),
        kind: 'pool',
        status: problem || backEnds.length === 0 ? 'down' : 'up',
        resources: { storage: free * GIB },
        labels: { volume_type: type.name },
        // The pool shrinks whenever a lease leaves volumes, and a grace would close it each time. None is needed,
        // because a lease that loses its quota loses no volume.
        downGrace: '0s',
      });
    }
    return providers;
  }

  async enforce(pass: CloudPass): Promise<void> {
    if (pass.providers.length === 0) return;
    const types = (await this.types()).filter(({ is_public }) => !is_public);
    const names = new Set(types.map(providerNameOf));
    for (const grant of pass.grants)
      if (grant.want === 'absent' && !names.has(grant.provider)) pass.report(grant, { state: 'absent' });
    // A type that the server has not accepted yet has no grants that could be trusted.
    const known = types.filter((type) => pass.providers.some(({ name }) => name === providerNameOf(type)));
    await forEachSettled(known, CALLS_AT_ONCE, (type) => this.enforceOn(type, pass));
  }

  async check(): Promise<string[]> {
    const findings: string[] = [];
    const types = await this.typesWithBackEnds();
    const users = new Map<string, VolumeType>();
    for (const [type, backEnds] of types) {
      findings.push(...[this.problemWith(type, backEnds) ?? []].flat());
      for (const { name } of this.limits.has(type.name) ? [] : backEnds) {
        const other = users.get(name);
        if (other)
          findings.push(
            `The volume types ${other.name} and ${type.name} both lease all of ${name}; divide it with --volume-limit`,
          );
        users.set(name, type);
      }
    }
    for (const name of this.limits.keys())
      if (!types.some(([type]) => type.name === name))
        findings.push(
          `--volume-limit names ${name}, which is no volume type of the pool; give that type the property ${POOL_SPEC}=${this.context.pool}`,
        );
    return findings;
  }

  async undo(act: Pass['act']): Promise<string[]> {
    const types = (await this.types()).filter(({ is_public }) => !is_public);
    if (types.length === 0) return [];
    // Cinder cannot list the projects that have a quota of their own.
    const projects = await this.context.cloud.identity.list<{ id: string }>('/projects', 'projects');
    for (const type of types) {
      const accounts = await this.survey(
        type,
        projects.map(({ id }) => id),
      );
      await forEachSettled(accounts, CALLS_AT_ONCE, async ([project, account]) => {
        if (account.hasAccess) await this.setAccess(type, project, false, act);
        if (account.limit !== UNLIMITED) await this.setQuota(type, project, UNLIMITED, act);
      });
    }
    return [];
  }

  private async types(): Promise<VolumeType[]> {
    const { cloud, pool } = this.context;
    if (!(await cloud.has('volume'))) return [];
    const types = await cloud.volume.list<VolumeType>('/types', 'volume_types', { is_public: 'None' });
    return types.filter(({ extra_specs }) => extra_specs?.[POOL_SPEC] === pool);
  }

  /** Cinder can filter this list by type, but in Zed that fails on every back end that has a size. */
  private async typesWithBackEnds(): Promise<[VolumeType, BackEnd[]][]> {
    const types = await this.types();
    if (types.length === 0) return [];
    const all = await this.context.cloud.volume.list<BackEnd>('/scheduler-stats/get_pools', 'pools', {
      detail: true,
    });
    return types.map((type) => {
      const name =
        type.extra_specs?.volume_backend_name ?? type.extra_specs?.['capabilities:volume_backend_name'];
      return [type, all.filter(({ capabilities }) => !name || capabilities.volume_backend_name === name)];
    });
  }

  private leasableSize(type: VolumeType, backEnds: readonly BackEnd[]): number {
    return Math.min(sizeOf(backEnds), this.limits.get(type.name) ?? Infinity);
  }

  private problemWith(type: VolumeType, backEnds: readonly BackEnd[]): string | undefined {
    if (type.is_public)
      return `The volume type ${type.name} is public, so anyone can use it with no lease; make it private`;
    if (this.leasableSize(type, backEnds) === Infinity)
      return `Cinder knows no size for the volume type ${type.name}; give one, as in --volume-limit ${type.name}=10Ti`;
    return undefined;
  }

  /** Returns the GiB of volumes that have outlasted their leases. They are kept, so others cannot book that room. */
  private async unleasedUse(type: VolumeType): Promise<number> {
    if (type.is_public) return 0;
    const accounts = this.recentSurvey(type) ?? (await this.survey(type, []));
    const leased = this.leased.get(type.id);
    let total = 0;
    for (const [project, { hasAccess, limit, used }] of accounts) {
      // Until the first pass, the quota that an earlier run gave is the best sign of what is leased.
      const covered = leased ? (leased.get(project) ?? 0) : hasAccess ? Math.max(limit, 0) : 0;
      total += Math.max(0, used - covered);
    }
    return total;
  }

  private recentSurvey({ id }: VolumeType): Accounts | undefined {
    const known = this.surveys.get(id);
    return known && performance.now() < known.readAt + SURVEY_EVERY_MS ? known.accounts : undefined;
  }

  private async projectsWithAccess({ id }: VolumeType): Promise<Set<string>> {
    const path = `/types/${id}/os-volume-type-access`;
    const access = await this.context.cloud.volume.list<{ project_id: string }>(path, 'volume_type_access');
    return new Set(access.map(({ project_id }) => project_id));
  }

  /** Reads the accounts of `others`, and of each project that has access to a type, or volumes of it. */
  private async survey(type: VolumeType, others: Iterable<string>): Promise<Accounts> {
    const { volume } = this.context.cloud;
    const readAt = performance.now();
    const admitted = await this.projectsWithAccess(type);
    const volumes = await volume.list<{ 'os-vol-tenant-attr:tenant_id': string }>(
      '/volumes/detail',
      'volumes',
      {
        all_tenants: true,
        volume_type_id: type.id,
      },
    );
    const owners = volumes.map((each) => each['os-vol-tenant-attr:tenant_id']);
    const limited = [...(this.surveys.get(type.id)?.accounts ?? [])].flatMap(([project, { limit }]) =>
      limit === UNLIMITED ? [] : project,
    );
    const accounts = new Map<string, Account>();
    await forEachSettled(
      new Set([...others, ...admitted, ...owners, ...limited]),
      CALLS_AT_ONCE,
      async (project) => {
        const { quota_set } = await volume.get<{ quota_set: QuotaSet }>(`/os-quota-sets/${project}`, {
          usage: true,
        });
        const { limit = UNLIMITED, in_use = 0, reserved = 0 } = quota_set[quotaKeyOf(type)] ?? {};
        const overallLimit = quota_set.gigabytes?.limit ?? UNLIMITED;
        accounts.set(project, {
          hasAccess: admitted.has(project),
          limit,
          used: in_use + reserved,
          overallLimit,
        });
      },
    );
    // The inventory and a pass may both be reading, and the later start knows more.
    if (readAt > (this.surveys.get(type.id)?.readAt ?? 0)) this.surveys.set(type.id, { accounts, readAt });
    return accounts;
  }

  private async enforceOn(type: VolumeType, pass: CloudPass): Promise<void> {
    const grants = pass.grants.filter(({ provider }) => provider === providerNameOf(type));
    const held = grants.filter((grant) => isHeld(grant, pass));
    const over = grants.filter(({ want }) => want === 'absent');
    const leased = leasedBy(held);
    /**
     * Cinder refuses a quota below the use. A project that has neither a lease nor volumes needs no quota,
     * because it has no access.
     */
    const limitFor = (project: string, { used }: Account): number =>
      leased.has(project) || used > 0 ? Math.max(leased.get(project) ?? 0, used) : UNLIMITED;
    const isRight = ([project, account]: [string, Account]): boolean =>
      account.hasAccess === leased.has(project) && account.limit === limitFor(project, account);

    const recent = this.recentSurvey(type);
    const admitted = await this.projectsWithAccess(type);
    const isSettled =
      recent !== undefined &&
      over.length === 0 &&
      [...recent].every(isRight) &&
      admitted.size === leased.size &&
      [...leased.keys()].every((project) => admitted.has(project) && recent.has(project));
    const holders = [...leased.keys(), ...leasedBy(over).keys()];
    const accounts = isSettled ? recent : await this.survey(type, holders);
    this.leased.set(type.id, leased);

    await forEachSettled(accounts, CALLS_AT_ONCE, async ([project, account]) => {
      // Access comes last and goes first, so that it is never there without a quota.
      const [isHolder, limit] = [leased.has(project), limitFor(project, account)];
      if (account.hasAccess && !isHolder) await this.setAccess(type, project, false, pass.act);
      if (account.limit !== limit) await this.setQuota(type, project, limit, pass.act);
      if (!account.hasAccess && isHolder) await this.setAccess(type, project, true, pass.act);
      if (isHolder && account.overallLimit !== UNLIMITED && account.overallLimit < limit)
        this.context.warn(
          `The project ${project} has leased ${limit} GiB, but its quota of gigabytes is ${account.overallLimit}; raise that`,
        );
      for (const grant of held.filter((each) => ownerOf(each) === project))
        pass.report(grant, { state: 'present', busy: account.used > 0 });
      for (const grant of over.filter((each) => ownerOf(each) === project))
        pass.report(grant, { state: 'absent' });
    });
    for (const grant of [...held, ...over].filter((each) => ownerOf(each) === undefined))
      pass.report(grant, grant.want === 'absent' ? { state: 'absent' } : unmapped(grant));
  }

  private async setAccess(
    type: VolumeType,
    project: string,
    isGiven: boolean,
    act: Pass['act'],
  ): Promise<void> {
    const action = { [isGiven ? 'addProjectAccess' : 'removeProjectAccess']: { project } };
    await act(`${isGiven ? 'open' : 'close'} the volume type ${type.name} to the project ${project}`, () =>
      this.context.cloud.volume.post(`/types/${type.id}/action`, action).catch(ignoring(isGiven ? 409 : 404)),
    );
  }

  private async setQuota(type: VolumeType, project: string, limit: number, act: Pass['act']): Promise<void> {
    const size = limit === UNLIMITED ? 'none' : `${limit} GiB`;
    await act(`set the quota of ${type.name} for the project ${project} to ${size}`, () =>
      this.context.cloud.volume.put(`/os-quota-sets/${project}`, {
        quota_set: { [quotaKeyOf(type)]: limit },
      }),
    );
  }
}
