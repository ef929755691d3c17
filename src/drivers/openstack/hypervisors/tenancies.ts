// Groups grants into tenancies. A tenancy is what gets one aggregate and, unless it has whole hosts, one flavor.
import type { Grant, GrantReport } from '../../../client/index.ts';
import { groupBy, sumBy } from '../../../model/values/lists.ts';
import { failed } from '../../loop/backend.ts';
import type { FlavorSize, WantedFlavor } from '../nova/flavors.ts';
import { classFor } from '../nova/placement.ts';
import { ownerOf, unmapped } from '../resource-kind.ts';

export interface Tenancy {
  /**
   * The id of its aggregate and flavor. That is the id of a reservation, or of a job whose holder boots the
   * servers. Each copy of a job with an image has the key `JOB.COPY`, so that its server goes to its own host.
   */
  readonly key: string;
  readonly kind: 'whole' | 'slices' | 'job';
  readonly className: string;
  readonly project: string;
  /** The Keystone projects that it lets in. */
  readonly tenants: readonly string[];
  /** The grants that may be there, one for each copy. */
  readonly staying: readonly Grant[];
  readonly ending: readonly Grant[];
}

/** An extra spec of a job whose server is of no use once it has left its host. */
export const DISPOSABLE_SPEC = 'leasehold:disposable';
/** A value of an aggregate's metadata has at most 255 characters. */
const MOST_TENANTS = 7;
const SIZE_CLASSES = ['cpu', 'memory', 'disk'];

/** The grant of a job that is over no longer says whether it had an image, so it stands for both keys. */
export function keysOf({ job, reservation, id, copy, image, want }: Grant): string[] {
  if (job === undefined) return [reservation ?? id];
  if (want === 'absent') return [job, `${job}.${copy}`];
  return [image === undefined ? job : `${job}.${copy}`];
}

export function tenanciesOf(grants: readonly Grant[], isEnding: (grant: Grant) => boolean): Tenancy[] {
  const keyed = grants.flatMap((grant) => keysOf(grant).map((key) => ({ key, grant })));
  return Array.from(groupBy(keyed, ({ key }) => key)).flatMap(([key, members]): Tenancy | [] => {
    const own = members.map(({ grant }) => grant);
    const staying = own.filter((grant) => !isEnding(grant));
    const first = staying[0] ?? own[0];
    if (!first) return [];
    return {
      key,
      kind: first.job !== undefined ? 'job' : first.whole ? 'whole' : 'slices',
      className: classFor(key),
      project: first.project,
      tenants: first.keystoneProjects?.slice(0, MOST_TENANTS) ?? [],
      staying,
      ending: own.filter(isEnding),
    };
  });
}

/** Returns the largest server that fits in every one of these grants. */
export function sizeFor(grants: readonly Grant[]): FlavorSize {
  const least = (name: string, unit: number): number =>
    Math.floor(
      grants.reduce((amount, { resources }) => Math.min(amount, resources[name] ?? 0), Infinity) / unit,
    );
  return { vcpus: least('cpu', 1), ram: least('memory', 2 ** 20), disk: least('disk', 2 ** 30) };
}

/** Returns the report on a grant that no host of the cloud could serve. */
export function flawOf(grant: Grant): GrantReport | undefined {
  if (ownerOf(grant) === undefined) return unmapped(grant);
  if (grant.whole && grant.job === undefined) return undefined;
  const { vcpus, ram, disk } = sizeFor([grant]);
  if (vcpus < 1 || ram < 1)
    return failed('a server needs at least one cpu and some memory; ask for both in resources', 'work');
  if (grant.image !== undefined && disk < 1)
    return failed('a server with an image needs a disk; ask for at least disk=1Gi in resources', 'work');
  const isPartial = Object.entries(grant.resources).some(
    ([name, amount]) => !SIZE_CLASSES.includes(name) && !Number.isInteger(amount),
  );
  return isPartial
    ? failed('OpenStack gives out only whole devices; ask for a whole number', 'work')
    : undefined;
}

/** Returns the flavor of a tenancy that has grants staying. It takes no memory from Placement, which has none on offer. */
export function flavorFor({ key, kind, className, tenants, staying }: Tenancy): WantedFlavor {
  const [{ resources = {}, image = undefined, onReclaim = undefined } = {}] = staying;
  const devices = Object.entries(resources)
    .filter(([name]) => !SIZE_CLASSES.includes(name))
    .map(([name, amount]) => [`resources:${name === 'gpu' ? 'VGPU' : name}`, String(amount)]);
  return {
    id: key,
    name: `${kind === 'job' ? 'job' : 'reservation'}:${key}`,
    ...sizeFor(staying),
    projects: tenants,
    extra_specs: {
      ...Object.fromEntries(devices),
      [`resources:${className}`]: '1',
      'resources:MEMORY_MB': '0',
      'aggregate_instance_extra_specs:reservation': key,
      ...(image !== undefined && onReclaim !== 'shelve' && { [DISPOSABLE_SPEC]: 'true' }),
    },
  };
}

/**
 * Returns how many servers a tenancy may have on a host, given all the tenancies there. The jobs that run inside a
 * lease of slices use up some of its copies.
 */
export function copiesFor(tenancy: Tenancy, onHost: readonly Tenancy[]): number {
  const { kind, staying } = tenancy;
  const [first] = staying;
  if (kind !== 'slices' || !first) return staying.length;
  const fits = ({ resources }: Grant, copy: Grant): boolean =>
    Object.entries(resources).every(([name, amount]) => amount <= (copy.resources[name] ?? 0));
  const isIn = (job: Grant): boolean =>
    job.inside === first.lease &&
    tenancy === onHost.find(({ staying: [copy] }) => copy && copy.lease === first.lease && fits(job, copy));
  const jobs = onHost.flatMap((each) => each.staying).filter(isIn);
  const used = Object.entries(first.resources).map(([name, amount]) =>
    Math.ceil(sumBy(jobs, (job) => job.resources[name] ?? 0) / amount),
  );
  return Math.max(0, staying.length - Math.max(...used));
}
